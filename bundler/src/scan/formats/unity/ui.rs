//! UI Toolkit's documents and style sheets, which name files by URL.

use percent_encoding::percent_decode_str;

use super::{add, keyed_guids};
use crate::scan::findings::Written;
use crate::scan::formats::Format;
use crate::scan::read::{Text, parse_xml};
use crate::scan::{Findings, Reference, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "uxml uss tss", scan };

/// How a path from the Unity project's folder may start.
const FROM_PROJECT: [&str; 3] = ["project://database/", "project:/", "/"];

fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    if !paths::has_extension(path, "uxml") {
        read_style(&text, &|part| text.line_of(part), findings);
        return Ok(());
    }
    parse_xml(&text, &["UXML"], |element, line| {
        for (name, value) in &element.attributes {
            if *name == "src" || value.starts_with("project:/") {
                add_url(value, line, findings);
            } else if *name == "style" {
                read_style(value, &|_| line, findings);
            }
        }
    })
}

fn read_style(style: &str, line_of: &dyn Fn(&str) -> u32, findings: &mut Findings) {
    let imports = arguments(style, "@import").filter(|url| !url.starts_with("url("));
    arguments(style, "url(").chain(imports).for_each(|url| add_url(url, line_of(url), findings));
    for name in arguments(style, "resource(") {
        // The editor's own icons are named so too, and may have an extension.
        let resource = Written::Resource(paths::without_extension(name));
        findings.add(Reference::to(resource).optional().at_line(line_of(name)));
    }
}

/// The string that follows each `opener` outside comments.
fn arguments<'a>(style: &'a str, opener: &'a str) -> impl Iterator<Item = &'a str> {
    let mut pieces = style.split("/*");
    let code = pieces.next().into_iter().chain(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1)));
    code.flat_map(move |code| code.split(opener).skip(1)).filter_map(|argument| {
        let argument = argument.trim_start();
        match argument.chars().next()? {
            quote @ ('"' | '\'') => argument[1..].split(quote).next(),
            _ => argument.split(')').next().map(str::trim_end),
        }
    })
}

/// UI Builder writes a GUID after the path, and that wins. People write the path alone.
fn add_url(url: &str, line: u32, findings: &mut Findings) {
    if let Some(found) = keyed_guids(url, "guid").next() {
        return add(Reference::id(found.id).at_line(line), found.id, findings);
    }
    let path = percent_decode_str(url.split(['?', '#']).next().unwrap_or_default()).decode_utf8_lossy();
    let rooted = FROM_PROJECT.iter().find_map(|start| path.strip_prefix(start));
    let reference = match rooted.map(|path| path.trim_start_matches('/')) {
        Some(path) if path.starts_with("Packages/") => Reference::to(Written::Include(path)).optional(),
        Some(path) => Reference::to(Written::Include(path)),
        None => Reference::new(&path),
    };
    findings.add(reference.at_line(line));
}
