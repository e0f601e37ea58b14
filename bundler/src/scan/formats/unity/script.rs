//! The literal paths that C# gives to `Resources.Load`, `LoadAsync` and `LoadAll`.

use crate::scan::findings::Written;
use crate::scan::formats::Format;
use crate::scan::read::{Dialect, Kind, Text, Tokens};
use crate::scan::{Findings, Reference, ScanError};

pub const FORMAT: Format = Format { extensions: "cs", scan };

/// More tokens than this are no type argument.
const LONGEST_TYPE: usize = 16;

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    if !text.contains("Resources.Load") {
        return Ok(());
    }
    let mut tokens = Tokens::new(&text, Dialect::C);
    while tokens.any(|token| token.is("Resources")) {
        let mut call = tokens.clone();
        if call.next().is_some_and(|dot| dot.is("."))
            && call.next().is_some_and(|method| ["Load", "LoadAsync", "LoadAll"].contains(&method.text))
            && call.by_ref().take(LONGEST_TYPE).any(|token| token.is("("))
            && let Some(path) = call.next().filter(|path| path.kind == Kind::String)
            // `"Icons/" + name` may be any file in that folder.
            && (!call.peek().is("+") || path.text.ends_with('/'))
        {
            findings
                .add(Reference::to(Written::Resource(path.text)).weak().optional().at_line(text.line_of(path.text)));
        }
    }
    Ok(())
}
