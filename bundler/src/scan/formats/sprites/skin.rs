//! libGDX's skins. Their JSON needs no quotes, so it is not parsed.

use crate::scan::read::{Text, file_names};
use crate::scan::{Findings, Reference, paths};

const CLASSES: [&str; 2] = ["com.badlogic.gdx.", "BitmapFont"];

pub fn recognises(path: &str, text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(4096)];
    paths::has_extension(path, "json") && CLASSES.iter().any(|class| start.contains(class)) && text.contains("Style")
}

/// A skin loads the atlas of its own name, and its fonts.
pub fn read(path: &str, text: &Text, findings: &mut Findings) {
    let atlas = format!("{}.atlas", paths::without_extension(paths::file_name(path)));
    findings.add(Reference::new(&atlas).optional());
    for font in file_names(text).filter(|name| ["fnt", "ttf", "otf"].iter().any(|it| paths::has_extension(name, it))) {
        // It is looked for beside the skin, and then in the game's assets. libGDX has a font of its own.
        let reference = Reference::from_above(font).at_line(text.line_of(font));
        findings.add(if font.starts_with("com/badlogic/") { reference.optional() } else { reference });
    }
}
