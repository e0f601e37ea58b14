//! Why a file that a reference names is on the disk, but not in the build.

use std::path::Path;

use crate::scan::paths;
use crate::settings;

/// What leaves out the file at `path`, if there is such a file.
pub(super) fn cause(root: &Path, settings: &settings::Build, path: &str) -> Option<String> {
    if !root.join(path).is_file() {
        return None;
    }
    let is_ignored = |folder: &&str| !folder.is_empty() && root.join(folder).join(".gdignore").exists();
    Some(if let Some(pattern) = settings.exclude.first_match(path) {
        format!("`{pattern}` in `exclude`")
    } else if let Some(folder) = paths::ancestors(path).find(is_ignored) {
        format!("`{folder}/.gdignore`")
    } else if paths::is_hidden(path) {
        "the rule for names that start with a dot".into()
    } else {
        "the rule for its folder or its link".into()
    })
}
