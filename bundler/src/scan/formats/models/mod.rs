//! 3D models.

pub mod collada;
pub mod fbx;
pub mod gltf;
pub mod materialx;
pub mod mtl;
pub mod obj;
pub mod usd;

use crate::scan::findings::Written;
use crate::scan::{Findings, Reference, paths};

/// A path in which `<UDIM>` may stand for the numbers of a texture's tiles.
fn tiled(path: &str) -> Reference<'_> {
    if path.contains("<UDIM>") { Reference::to(Written::Tiles(path)) } else { Reference::new(path) }
}

/// An exchange format keeps the path that a texture had on the artist's machine, and importers also look for its name
/// beside the model. The texture may be embedded, or be replaced in the engine, so a missing one is no warning.
fn add_exported_texture(path: &str, line: u32, findings: &mut Findings) {
    let path = path.replace('\\', "/");
    let name = paths::file_name(&path);
    let guesses = [name.to_owned(), format!("textures/{name}")];
    let is_foreign = paths::is_absolute(&path) || path.starts_with("../..");
    for path in guesses.iter().take(if is_foreign { 2 } else { 1 }).chain([&path]) {
        findings.add(Reference::new(path).optional().at_line(line));
    }
}

/// A Wavefront statement without a comment at its end. A `#` may also be part of a name, as in `wood #2.png`.
fn without_comment(statement: &str) -> &str {
    let comment = statement.match_indices('#').map(|(at, _)| &statement[..at]).find(|code| {
        code.ends_with(char::is_whitespace)
            && code.split_whitespace().next_back().is_some_and(|word| word.contains('.'))
    });
    comment.map_or(statement, str::trim_end)
}

/// Some exporters put names in quotes, though the format has none.
fn unquoted(name: &str) -> &str {
    name.trim().trim_matches('"')
}
