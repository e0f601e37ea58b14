//! Files named `.json`, which only their content tells apart. Each is parsed once.

use super::maps::{ldtk, tiled_json, tiled_world};
use super::sprites::{bmfont, live2d, phaser, sheet, skin};
use super::{Format, godot};
use crate::scan::read::{Text, parse_json};
use crate::scan::scanned::Id;
use crate::scan::{Findings, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "json jsonc tpsheet", scan };

/// What shows that a file which does not parse has references: the keys of known formats, and Godot's paths.
const SIGNS: [&str; 7] =
    ["\"tilesets\"", "\"tilewidth\"", "\"frames\"", "\"__header__\"", "\"lineHeight\"", "res://", "uid://"];

fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    if skin::recognises(path, &text) {
        skin::read(path, &text, findings);
        return Ok(());
    }
    let parsed = match parse_json(&text) {
        Ok(parsed) => parsed,
        Err(error) if error.is_eof() || SIGNS.iter().any(|sign| text.contains(sign)) => return Err(error.into()),
        // A game's own dialect is not ours to judge, as long as it holds nothing that would be a reference.
        Err(_) => return Ok(()),
    };
    let document = parsed.root();
    if tiled_json::recognises(document) {
        tiled_json::read(document, findings);
    } else if document.get("type").as_str() == "world" {
        tiled_world::read(document, findings)?;
    } else if ldtk::recognises(document) {
        ldtk::read(document, findings);
    } else if paths::file_name(path) == "package.json" {
        findings.declare(Id::Package(document.get("name").as_str()));
    } else {
        sheet::read(document, findings);
        live2d::read(document, findings);
        phaser::read(document, findings);
        bmfont::read_json(document, findings);
        document.walk(&mut |_, value| {
            if let Some(reference) = godot::path_string(value.as_str()) {
                findings.add(reference.at_line(value.line()));
            }
            true
        });
    }
    Ok(())
}
