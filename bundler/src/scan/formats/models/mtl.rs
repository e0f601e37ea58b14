//! Wavefront MTL: texture maps, with their options.

use super::{unquoted, without_comment};
use crate::scan::formats::Format;
use crate::scan::read::Text;
use crate::scan::{Findings, Reference, ScanError};

pub const FORMAT: Format = Format { extensions: "mtl", scan };

/// A statement that names a texture.
pub struct Map<'a> {
    /// In lower case.
    pub keyword: String,
    pub name: &'a str,
    line: &'a str,
}

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    maps(&text).for_each(|map| findings.add(Reference::new(map.name).at_line(text.line_of(map.line))));
    Ok(())
}

pub fn maps<'a>(text: &'a Text<'_>) -> impl Iterator<Item = Map<'a>> {
    text.filled_lines().filter_map(|line| {
        let (keyword, arguments) = first_word(line);
        let keyword = Some(keyword.to_ascii_lowercase()).filter(|it| is_map(it))?;
        let name = before_options(without_comment(after_options(arguments)));
        // Blender writes a dot for an image that has no file.
        (name != ".").then(|| Map { keyword, name: unquoted(name), line })
    })
}

fn is_map(keyword: &str) -> bool {
    // `map_aat on` is a switch.
    (keyword.starts_with("map_") && keyword != "map_aat")
        || matches!(keyword, "bump" | "disp" | "decal" | "refl" | "norm")
}

/// The most values that an option takes. Those after the first are numbers, and may be left out.
fn most_values(option: &str) -> Option<usize> {
    match option {
        "-o" | "-s" | "-t" => Some(3),
        "-mm" => Some(2),
        "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-clamp" | "-colorspace" | "-imfchan" | "-texres"
        | "-type" => Some(1),
        _ => None,
    }
}

fn after_options(mut arguments: &str) -> &str {
    while let Some(most) = most_values(first_word(arguments).0) {
        arguments = first_word(first_word(arguments).1).1;
        for _ in 1..most {
            match first_word(arguments) {
                (value, rest) if value.parse::<f32>().is_ok() && !rest.is_empty() => arguments = rest,
                _ => break,
            }
        }
    }
    arguments
}

/// Some exporters write options after the name.
fn before_options(arguments: &str) -> &str {
    let mut rest = arguments;
    while !rest.is_empty() && most_values(first_word(rest).0).is_none() {
        rest = first_word(rest).1;
    }
    &arguments[..arguments.len() - rest.len()]
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}
