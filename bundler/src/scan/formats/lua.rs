//! The modules that Lua scripts `require`.

use super::Format;
use crate::scan::findings::Written;
use crate::scan::read::Text;
use crate::scan::{Findings, Reference, ScanError};

pub const FORMAT: Format = Format { extensions: "lua script gui_script render_script", scan };

/// A call's argument is read up to this many bytes.
const MAX_ARGUMENT: usize = 256;

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    if !text.contains("require") {
        return Ok(());
    }
    let code = text.without_comments(".lua");
    for (at, word) in code.match_indices("require") {
        let rest = &code[at + word.len()..];
        let is_own_word = !code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
        if let Some(module) = module(&rest[..rest.floor_char_boundary(MAX_ARGUMENT)]).filter(|_| is_own_word) {
            // It may come with the engine, or be written in C.
            findings.add(Reference::to(Written::Module(&module)).optional().at_line(code.line_at(at)));
        }
    }
    Ok(())
}

/// The path, without an extension, that the text after `require` names. It starts with `./` where a library puts its
/// own name first, as in `require(folder .. ".util")`.
fn module(call: &str) -> Option<String> {
    // The comma is that of `pcall(require, "name")`.
    let argument = call.trim_start().strip_prefix(['(', ',']).unwrap_or(call).trim_start();
    let (before, rest) = argument.split_once(['"', '\''])?;
    let (name, after) = rest.split_once(['"', '\''])?;
    let is_relative = call.trim_start().starts_with('(') && before.trim_end().ends_with("..") && !before.contains('\n');
    let is_whole = (before.is_empty() || is_relative) && !after.trim_start().starts_with("..");
    let path = name.replace('.', "/");
    let path = path.trim_start_matches('/');
    (is_whole && !path.is_empty()).then(|| format!("{}{path}", if is_relative { "./" } else { "" }))
}
