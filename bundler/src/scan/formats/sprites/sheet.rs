//! The JSON sprite sheets of TexturePacker, Aseprite and DragonBones.

use crate::scan::Findings;
use crate::scan::read::Json;

/// Reads a JSON document if it is a sprite sheet.
pub fn read(document: Json, findings: &mut Findings) {
    if document.has("frames") {
        let meta = document.get("meta");
        findings.add(meta.get("image").reference());
        // PixiJS loads the other sheets of a multipack with the first.
        meta.get("related_multi_packs").items().for_each(|sheet| findings.add(sheet.reference()));
    }
    if document.has("SubTexture") {
        findings.add(document.get("imagePath").reference());
    }
    // The forms for Phaser and Godot hold several sheets.
    for sheet in document.get("textures").items().filter(|sheet| sheet.has("frames") || sheet.has("sprites")) {
        findings.add(sheet.get("image").reference());
        findings.add(sheet.get("normalMap").reference());
    }
}
