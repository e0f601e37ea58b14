//! MaterialX: images, and included documents.

use super::tiled;
use crate::scan::formats::Format;
use crate::scan::read::{Text, parse_xml};
use crate::scan::{Findings, Reference, ScanError};

pub const FORMAT: Format = Format { extensions: "mtlx", scan };

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    // The `fileprefix` of the nearest element that has one holds, with that element's depth.
    let mut prefixes: Vec<(usize, String)> = Vec::new();
    parse_xml(&Text::decode(bytes), &["materialx"], |element, line| {
        prefixes.truncate(prefixes.partition_point(|(depth, _)| *depth < element.depth));
        if let prefix @ [_, ..] = element.attribute("fileprefix").as_bytes() {
            prefixes.push((element.depth, String::from_utf8_lossy(&prefix[..prefix.len().min(4096)]).into_owned()));
        }
        if element.name == "include" {
            // The standard libraries lie on a search path.
            findings.add(Reference::new(element.attribute("href")).optional().at_line(line));
        } else if element.attribute("type") == "filename" && !element.attribute("value").is_empty() {
            let prefix = prefixes.last().map_or("", |(_, prefix)| prefix);
            findings.add(tiled(&[prefix, element.attribute("value")].concat()).at_line(line));
        }
    })
}
