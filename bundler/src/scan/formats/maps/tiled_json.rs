//! Tiled's maps, tilesets and templates in JSON.

use super::tiled_path;
use crate::scan::formats::Format;
use crate::scan::read::{Json, Text, parse_json};
use crate::scan::{Findings, Reference, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "tmj tsj tj", scan };

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    read(parse_json(&text)?.root(), findings);
    Ok(())
}

/// Before Tiled 1.0, files did not state their type.
pub fn recognises(document: Json) -> bool {
    let has_any = |keys: &[&str]| keys.iter().any(|key| document.has(key));
    match document.get("type").as_str() {
        "map" => has_any(&["tilesets", "tilewidth", "tiledversion"]),
        "tileset" => has_any(&["image", "tiles", "tilewidth"]),
        "template" => document.has("object"),
        _ => has_any(&["tilewidth", "tiledversion"]) && has_any(&["tilesets", "image", "tiles"]),
    }
}

pub fn read(document: Json, findings: &mut Findings) {
    document.walk(&mut |key, value| {
        if matches!(key, "source" | "image" | "template") {
            findings.add(tiled_path(value.as_str()).at_line(value.line()));
        }
        read_properties(value, findings);
        !matches!(key, "properties" | "propertytypes" | "tileproperties" | "tilepropertytypes")
    });
}

/// Adds the file properties of a map, layer, object, tile or world.
pub fn read_properties(owner: Json, findings: &mut Findings) {
    let properties = owner.get("properties");
    // The items of a list property have the same form as properties.
    properties.walk(&mut |_, property| {
        match property.get("type").as_str() {
            "file" => findings.add(file_property(property.get("value"))),
            "class" => read_members(property.get("value"), findings),
            "string" => findings.add_untyped(property.get("value").as_str(), property.line()),
            _ => {}
        }
        true
    });
    // Before Tiled 1.2, values and types were two objects.
    let types = owner.get("propertytypes").members();
    let files: foldhash::HashSet<&str> =
        types.filter(|(_, kind)| kind.as_str() == "file").map(|(name, _)| name).collect();
    for (name, value) in properties.members() {
        if files.contains(name) {
            findings.add(file_property(value));
        } else {
            findings.add_untyped(value.as_str(), value.line());
        }
    }
}

/// A map stores no types for a class's members, so each string that names a file counts as one.
fn read_members(class: Json, findings: &mut Findings) {
    class.walk(&mut |_, member| {
        if !paths::extension(member.as_str()).is_empty() {
            findings.add(file_property(member).optional());
        }
        true
    });
}

fn file_property<'a>(path: Json<'a>) -> Reference<'a> {
    tiled_path(path.as_str()).weak().at_line(path.line())
}
