//! USD as text, whose asset paths stand between `@` signs.

use super::tiled;
use crate::scan::formats::{Format, head};
use crate::scan::read::{Dialect, Text, Tokens};
use crate::scan::{Findings, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "usda usd", scan };

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    if !head(bytes).trim_start().starts_with("#usda") {
        return Ok(());
    }
    let text = Text::decode(bytes);
    let mut rest = &*text;
    // Its comments and strings are written as GDScript's are.
    while let Some(at) = Tokens::new(rest, Dialect::GdScript).find(|token| token.is("@")) {
        let quoted = &text[text.offset_of(at.text)..];
        let quote = if quoted.starts_with("@@@") { "@@@" } else { "@" };
        let unclosed = || ScanError::new("an asset path has no closing `@`").at_line(text.line_of(quoted));
        let (path, after) = quoted[quote.len()..].split_once(quote).ok_or_else(unclosed)?;
        // Brackets name a file in a package, and arguments may follow a path.
        let file = path.split('[').next().and_then(|it| it.split(":SDF_FORMAT_ARGS:").next()).unwrap_or_default();
        let reference = tiled(file).at_line(text.line_of(path));
        // Shaders come with the renderer, and expressions and clip templates are filled in at load.
        let is_unknown = paths::has_extension(file, "mdl") || file.contains(['`', '#']);
        findings.add(if is_unknown { reference.optional() } else { reference });
        rest = after;
    }
    Ok(())
}
