//! Why a file that a reference names is on the disk, but not in the build.

use std::path::Path;

use crate::{engines, paths, settings};

/// What leaves out the file at `path`, if there is such a file.
pub(super) fn cause(root: &Path, settings: &settings::Build, path: &str) -> Option<String> {
    if !root.join(path).is_file() {
        return None;
    }
    let folders = paths::ancestors(path).filter(|folder| !folder.is_empty());
    let mut ignore_files =
        folders.flat_map(|folder| engines::all(|it| it.ignore_files).map(move |name| format!("{folder}/{name}")));
    Some(if let Some(pattern) = settings.exclude.first_match(path) {
        format!("`{pattern}` in `exclude`")
    } else if let Some(file) = ignore_files.find(|file| root.join(file).exists()) {
        format!("`{file}`")
    } else if paths::is_hidden(path) {
        "the rule for names that start with a dot".into()
    } else {
        "the rule for its folder or its link".into()
    })
}
