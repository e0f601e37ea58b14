//! Tiled's maps, tilesets and templates in XML.

use super::tiled_path;
use crate::scan::formats::Format;
use crate::scan::read::{Text, parse_xml};
use crate::scan::{Findings, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "tmx tsx tx", scan };

const ROOTS: [&str; 3] = ["map", "tileset", "template"];

fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    // A `.tsx` may be TypeScript, and a `.tx` a large texture.
    let start = Text::decode(&bytes[..bytes.len().min(1024)]);
    let first_tag = start.trim_start().strip_prefix('<').unwrap_or_default();
    let is_xml = ["?xml", "!"].iter().chain(&ROOTS).any(|name| first_tag.starts_with(name));
    if !is_xml && !paths::has_extension(path, "tmx") {
        return Ok(());
    }
    parse_xml(&Text::decode(bytes), &ROOTS, |element, line| {
        let attribute = |name| tiled_path(element.attribute(name)).at_line(line);
        match element.name {
            "tileset" | "image" => findings.add(attribute("source")),
            "object" => findings.add(attribute("template")),
            "property" | "item" if element.attribute("type") == "file" => findings.add(attribute("value").weak()),
            "property" | "item" if matches!(element.attribute("type"), "" | "string") => {
                findings.add_untyped(element.attribute("value"), line);
                findings.add_untyped(&element.text(), line);
            }
            _ => {}
        }
    })
}
