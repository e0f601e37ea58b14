//! Scenes and animation graphs in RON.

use crate::scan::formats::Format;
use crate::scan::read::{Dialect, Kind, Text, Token, Tokens};
use crate::scan::{Findings, Reference, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "ron", scan };

/// What an asset's path stands in.
const VARIANTS: [&str; 3] = ["Path", "AssetPath", "Clip"];

fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    if !["scn", "animgraph"].iter().any(|kind| paths::has_extension(paths::without_extension(path), kind)) {
        return Ok(());
    }
    let text = Text::decode(bytes);
    let mut before = [Token::default(); 2];
    for token in Tokens::new(&text, Dialect::C) {
        if token.kind == Kind::String {
            let value = token.unescaped();
            // A label after `#` names a part of the file.
            let file = value.split('#').next().unwrap_or_default();
            let reference = Reference::from_above(file).at_line(text.line_of(token.text));
            if before[1].is("(") && VARIANTS.iter().any(|variant| before[0].is(variant)) {
                findings.add(reference);
            } else if !paths::extension(file).is_empty() {
                // A game's own component may hold a path as a plain string.
                findings.add(reference.optional());
            }
        }
        before = [before[1], token];
    }
    Ok(())
}
