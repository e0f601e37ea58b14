//! Files named `.xml` or `.plist`, which only their content tells apart.

use super::sprites::bmfont;
use super::{Format, head};
use crate::scan::read::{Text, parse_xml};
use crate::scan::{Findings, Reference, ScanError};

pub const FORMAT: Format = Format { extensions: "xml plist", scan };

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let start = head(bytes);
    if start.contains("<TextureAtlas") {
        // Starling's and Sparrow's atlases, and those of DragonBones.
        parse_xml(&Text::decode(bytes), &["TextureAtlas"], |element, line| {
            findings.add(Reference::new(element.attribute("imagePath")).at_line(line));
        })
    } else if start.contains("<font") && start.contains("<common") {
        bmfont::read_xml(&Text::decode(bytes), findings)
    } else if start.contains("<plist") {
        read_plist(&Text::decode(bytes), findings)
    } else {
        Ok(())
    }
}

/// Cocos's atlases and particle systems.
fn read_plist(text: &Text, findings: &mut Findings) -> Result<(), ScanError> {
    if !text.contains("textureFileName") {
        return Ok(());
    }
    let (is_embedded, mut is_texture) = (text.contains("textureImageData"), false);
    parse_xml(text, &["plist"], |element, line| {
        if is_texture && element.name == "string" {
            let path = element.text();
            let reference = Reference::new(&path).at_line(line);
            findings.add(if is_embedded { reference.optional() } else { reference });
        }
        is_texture = element.name == "key" && element.text() == "textureFileName";
    })
}
