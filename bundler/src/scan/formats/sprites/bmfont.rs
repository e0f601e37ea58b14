//! BMFont, as text, XML, JSON or binary: the image of each page.

use std::io;

use crate::scan::findings::Written;
use crate::scan::formats::Format;
use crate::scan::read::{Binary, Json, Text, parse_json, parse_xml};
use crate::scan::{Findings, Reference, ScanError};

pub const FORMAT: Format = Format { extensions: "fnt", scan };

const PAGES_BLOCK: u8 = 3;

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    if let Some(blocks) = bytes.strip_prefix(b"BMF\x03") {
        return read_binary(blocks, findings).map_err(|error| ScanError::damaged("binary font", &error));
    }
    let text = Text::decode(bytes);
    let start = text.trim_start();
    if ["<?xml", "<!", "<font"].iter().any(|tag| start.starts_with(tag)) {
        return read_xml(&text, findings);
    }
    if start.starts_with('{') {
        read_json(parse_json(&text)?.root(), findings);
    }
    // Windows' own `.fnt` files have no such lines.
    for page in text.statements("page") {
        findings.add(Reference::to(Written::Page(file_of(page).unwrap_or_default())).at_line(text.line_of(page)));
    }
    Ok(())
}

pub fn read_xml(text: &Text, findings: &mut Findings) -> Result<(), ScanError> {
    parse_xml(text, &["font"], |element, line| {
        if element.name == "page" {
            findings.add(Reference::new(element.attribute("file")).at_line(line));
        }
    })
}

/// The name in `id=0 file="name"`.
fn file_of(page: &str) -> Option<&str> {
    let value = page.split_once("file")?.1.trim_start().strip_prefix('=')?.trim_start();
    match value.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => value.split_whitespace().next(),
    }
}

/// Reads a JSON document if it is a font.
pub fn read_json(document: Json, findings: &mut Findings) {
    if document.has("chars") && document.has("common") {
        document.get("pages").items().for_each(|page| findings.add(page.reference()));
    }
}

fn read_binary(blocks: &[u8], findings: &mut Findings) -> io::Result<()> {
    let mut file = Binary::new(blocks);
    while file.u8()? != PAGES_BLOCK {
        file.skip_list(1)?;
    }
    for name in String::from_utf8_lossy(&file.counted_bytes()?).split('\0') {
        findings.add(Reference::new(name));
    }
    Ok(())
}
