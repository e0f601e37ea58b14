//! Godot 3 and 4.

pub mod binary;
pub mod csharp;
pub mod script;
pub mod text;
pub mod uid;

use crate::scan::findings::Written;
use crate::scan::{Findings, Reference};

/// A string that the game may load later. It may as well be a folder, a template or a file yet to be written.
pub fn path_string(string: &str) -> Option<Reference<'_>> {
    is_path(string).then(|| Reference::new(string).weak().optional())
}

/// Adds the paths in any string: the whole of it, or those in text markup such as `[img]res://a.png[/img]`.
fn add_path_strings(string: &str, line: u32, findings: &mut Findings) {
    if let Some(reference) = path_string(string) {
        return findings.add(reference.at_line(line));
    }
    for start in ["res://", "uid://"]
        .into_iter()
        .flat_map(|scheme| string.match_indices(scheme))
        .map(|it| it.0)
        .filter(|&at| string[..at].ends_with([']', '=']))
    {
        let ends =
            if string[..start].ends_with('=') { &['[', ']', '"', '\n', ' '][..] } else { &['[', ']', '"', '\n'] };
        let path = string[start..].split(ends).next().unwrap_or_default().trim_end();
        findings.add(Reference::new(path).weak().optional().at_line(line));
    }
}

fn is_path(string: &str) -> bool {
    string.starts_with("res://") || string.starts_with("uid://")
}

/// An external resource: the file with its uid if there is one, else the file at its path.
fn external(uid: Option<u64>, path: &str) -> Reference<'_> {
    uid.map_or_else(|| Reference::new(path), |uid| Reference::to(Written::UidOr(uid, path)))
}
