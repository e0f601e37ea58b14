//! Which files travel with another: sidecars, and what Godot made when it imported a file.

use super::{File, Index};
use crate::scan::scanned::Target;
use crate::{engines, paths};

/// The paths of the imported files that `.import` sidecars name in dot folders, where no walk of the project goes.
pub(crate) fn imported_files(files: &[File]) -> Vec<String> {
    let mut imported = Vec::new();
    for_each_imported(&Index::new(files), |_, path| imported.push(path.to_owned()));
    imported.sort_unstable();
    imported.dedup();
    imported
}

/// The file or folder that `path` describes, if that is a sidecar's.
pub fn subject(path: &str) -> Option<&str> {
    engines::all(|engine| engine.sidecars).find_map(|suffix| path.strip_suffix(suffix))
}

/// Whether `owner` is a sidecar that was left behind when its file was moved, deleted or excluded.
pub fn is_stray(index: &Index, owner: u32) -> bool {
    subject(index.path(owner)).is_some_and(|subject| index.below(subject).next().is_none())
}

/// Each file's final owner, which for most is the file itself.
pub fn owners(index: &Index) -> Vec<u32> {
    let mut owners: Vec<u32> = Vec::with_capacity(index.files.len());
    for (number, file) in (0u32..).zip(index.files) {
        // An owner sorts before its sidecars, and mostly just before.
        let owner = subject(file.path).and_then(|stem| {
            number.checked_sub(1).filter(|&previous| index.path(previous) == stem).or_else(|| index.exact(stem))
        });
        owners.push(owner.and_then(|owner| owners.get(owner as usize).copied()).unwrap_or(number));
    }
    for_each_imported(index, |sidecar, path| {
        if let Some(imported) = index.exact(path).filter(|&imported| owners[imported as usize] == imported) {
            owners[imported as usize] = owners[sidecar as usize];
        }
    });
    // An imported file may have had a sidecar of its own.
    for file in 0..owners.len() {
        owners[file] = owners[owners[file] as usize];
    }
    owners
}

/// Only files outside dot folders import, and only files inside them are imported, so ownership has no cycles.
fn for_each_imported(index: &Index, mut visit: impl FnMut(u32, &str)) {
    let mut buffer = String::new();
    for (number, file) in (0..).zip(index.files) {
        let Some(scanned) = file.scanned else { continue };
        if !paths::has_extension(file.path, "import") || paths::is_hidden(file.path) {
            continue;
        }
        let folder = index.godot_folder(file.path);
        for mention in &scanned.mentions {
            if let Target::Imported(path) = mention.target
                && let Some(path) = paths::join(folder, scanned.string(path), &mut buffer)
                && is_in_import_folder(path)
            {
                visit(number, path);
            }
        }
    }
}

/// Godot 4's folder and Godot 3's. A sidecar cannot ship what other dot folders hold, such as `.git`.
pub fn is_in_import_folder(path: &str) -> bool {
    let folder = paths::folder(path);
    match paths::file_name(folder) {
        "imported" => paths::file_name(paths::folder(folder)) == ".godot",
        name => name == ".import",
    }
}
