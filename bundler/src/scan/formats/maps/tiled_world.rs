//! Tiled's worlds, which list their maps or match them by name.

use regex::RegexBuilder;

use super::tiled_json::read_properties;
use crate::scan::findings::Written;
use crate::scan::formats::Format;
use crate::scan::read::{Json, Text, parse_json};
use crate::scan::{Findings, Reference, ScanError};

pub const FORMAT: Format = Format { extensions: "world", scan };

/// Each pattern is tried on each file of the folder, in each build.
const MAX_PATTERNS: usize = 256;
/// A world's patterns share this equally, as one as short as `\w{200}` compiles to megabytes.
const MAX_COMPILED_BYTES: usize = 10 << 20;

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    // Other programs have `.world` files too.
    if text.trim_start().starts_with('{') { read(parse_json(&text)?.root(), findings) } else { Ok(()) }
}

pub fn read(world: Json, findings: &mut Findings) -> Result<(), ScanError> {
    for map in world.get("maps").items() {
        findings.add(map.get("fileName").reference().weak());
    }
    read_properties(world, findings);
    let patterns = world.get("patterns").items();
    let count = patterns.clone().count();
    if count > MAX_PATTERNS {
        return Err(ScanError::new(format_args!("it has more than {MAX_PATTERNS} patterns"))
            .with_hint("list the maps under `maps` instead"));
    }
    for pattern in patterns.map(|pattern| pattern.get("regexp")).filter(|regexp| !regexp.as_str().is_empty()) {
        let (regexp, line) = (pattern.as_str(), pattern.line());
        if let Err(error) = RegexBuilder::new(regexp).size_limit(MAX_COMPILED_BYTES / count).build() {
            let (fault, remedy) = match error {
                regex::Error::CompiledTooBig(_) => ("too large", "use fewer patterns, or `[a-z0-9_]` for `\\w`"),
                _ => ("invalid, or not supported", "write it without look-around and back-references"),
            };
            return Err(ScanError::new(format_args!("the pattern `{regexp}` is {fault}"))
                .at_line(line)
                .with_hint(format!("{remedy}, or list the maps under `maps`")));
        }
        findings.add(Reference::to(Written::Siblings(regexp)).weak().at_line(line));
    }
    Ok(())
}
