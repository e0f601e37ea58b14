//! WGSL's `#import`, as Bevy reads it, and WESL's `import`.

use crate::scan::formats::Format;
use crate::scan::read::{Dialect, Kind, Text, Tokens};
use crate::scan::scanned::Id;
use crate::scan::{Findings, Reference, ScanError};

pub const FORMAT: Format = Format { extensions: "wgsl wesl", scan };

const MAX_SEGMENTS: usize = 32;

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    let (mut tokens, mut is_directive) = (Tokens::new(&text, Dialect::C), false);
    while let Some(token) = tokens.next() {
        let line = || text.line_of(token.text);
        if token.is("define_import_path") {
            let mut module = String::new();
            read_tree(&mut tokens, &mut |segments| module = segments.join("::"));
            findings.declare(Id::Module(&module));
        } else if token.is("import") && tokens.peek().kind == Kind::String {
            findings.add(Reference::from_above(tokens.peek().text).at_line(line()));
        } else if token.is("import") {
            // An import does not show where the module's name ends and an item's begins, so each start is tried.
            read_tree(&mut tokens, &mut |segments| match is_directive {
                true => findings.add(Reference::id(Id::Module(&segments.join("::"))).optional().at_line(line())),
                false => add_wesl_module(segments, line(), findings),
            });
        }
        is_directive = token.is("#");
    }
    Ok(())
}

/// Reads `a::{b::c, d as e}`, and calls `visit` with `a`, `a::b`, `a::b::c` and `a::d`.
fn read_tree<'a>(tokens: &mut Tokens<'a>, visit: &mut dyn FnMut(&[&'a str])) {
    let (mut segments, mut open, mut wants_name) = (Vec::new(), Vec::new(), true);
    loop {
        let token = tokens.peek();
        match token.text {
            _ if segments.len().max(open.len()) > MAX_SEGMENTS => return,
            ":" => wants_name = true,
            "{" if wants_name => open.push(segments.len()),
            "," => {
                segments.truncate(open.last().copied().unwrap_or(0));
                wants_name = true;
            }
            "}" if open.pop().is_some() => wants_name = false,
            _ if token.kind != Kind::Word => return,
            name if std::mem::take(&mut wants_name) => {
                segments.push(name);
                visit(&segments);
            }
            // A directive has no mark at its end.
            _ if open.is_empty() => return,
            _ => {}
        }
        tokens.next();
    }
}

/// A file is a module of its folder, so the first `super` is that folder. Other packages are not in the project.
fn add_wesl_module(segments: &[&str], line: u32, findings: &mut Findings) {
    let Some((&root @ ("super" | "package"), rest @ [_, ..])) = segments.split_first() else { return };
    let module = rest.iter().map(|&name| if name == "super" { ".." } else { name }).collect::<Vec<_>>().join("/");
    for extension in ["wesl", "wgsl"] {
        let path = format!("{module}.{extension}");
        let reference = if root == "super" { Reference::new(&path) } else { Reference::from_above(&path) };
        findings.add(reference.optional().at_line(line));
    }
}
