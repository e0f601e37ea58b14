//! The shaders that a ShaderLab file uses by name.

use crate::scan::formats::Format;
use crate::scan::read::{Dialect, Kind, Text, Tokens};
use crate::scan::scanned::Id;
use crate::scan::{Findings, Reference, ScanError};

pub const FORMAT: Format = Format { extensions: "shader", scan };

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    let (mut tokens, mut command) = (Tokens::new(&text, Dialect::C), "");
    while let Some(token) = tokens.next() {
        let follows = |name: &str| token.kind == Kind::String && command.eq_ignore_ascii_case(name);
        // Most names are those of Unity's own shaders.
        let shader = |name| Reference::id(Id::Shader(name)).optional();
        if follows("Shader") {
            findings.declare(Id::Shader(token.text));
        } else if follows("Fallback") {
            findings.add(shader(token.text));
        } else if follows("UsePass") {
            findings.add(shader(token.text.rsplit_once('/').map_or("", |(name, _pass)| name)));
        } else if follows("Dependency") {
            // `Dependency "BaseMapShader" = "Name"`.
            let name = tokens.clone().nth(1).filter(|name| tokens.peek().is("=") && name.kind == Kind::String);
            name.into_iter().for_each(|name| findings.add(shader(name.text)));
        }
        command = if token.kind == Kind::Word { token.text } else { "" };
    }
    Ok(())
}
