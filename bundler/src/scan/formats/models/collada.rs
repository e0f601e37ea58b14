//! Collada's images.

use percent_encoding::percent_decode_str;

use super::add_exported_texture;
use crate::scan::formats::Format;
use crate::scan::read::{Text, parse_xml};
use crate::scan::{Findings, ScanError};

pub const FORMAT: Format = Format { extensions: "dae", scan };

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    if !text.contains("<image") {
        return Ok(());
    }
    // A surface has an `init_from` too, which holds an image's id.
    let mut is_in_image = false;
    parse_xml(&text, &["COLLADA"], |element, line| match element.name {
        "image" => is_in_image = true,
        "surface" => is_in_image = false,
        // Version 1.5 puts the path in a `ref`.
        "init_from" | "ref" if is_in_image && !element.text().is_empty() => {
            add_exported_texture(&percent_decode_str(&element.text()).decode_utf8_lossy(), line, findings);
        }
        _ => {}
    })
}
