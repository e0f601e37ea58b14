//! Unity: the rules of its projects, and readers of the folders that it builds.

mod addressables;
mod advice;
mod asset_bundles;
mod catalog;
mod files;
mod manifest_file;
mod output;

pub use output::read_index;

use super::engine::{Engine, Exists};
use crate::paths::file_name;

/// `export unity` writes this plan, and its script puts a copy beside the bundles that it builds.
const PLAN: &str = "BalerPlan.json";

pub(super) const ENGINE: Engine = Engine {
    scratch_folders: &["Library", "Temp", "Logs", "obj", "UserSettings"],
    sidecars: &[".meta"],
    weightless: &["cs", "dll"],
    atlases: &["spriteatlas", "spriteatlasv2"],
    loads_by_itself,
    export_markers: &[PLAN],
    is_export,
    recognise_output: output::recognise,
    is_catalog: |path| path.starts_with("catalog") && path.ends_with(".hash"),
    entry: Some(("*.unity", "Unity scenes")),
    ..Engine::new("ProjectSettings")
};

fn loads_by_itself(path: &str, exists: Exists<'_>) -> bool {
    let is_in = |wanted: &str| path.split('/').rev().skip(1).any(|folder| folder.eq_ignore_ascii_case(wanted));
    (is_in("StreamingAssets") || is_in("Resources") && !is_in("Editor")) && exists(&format!("{path}.meta"))
}

/// Unity writes a `.manifest` beside each bundle.
fn is_export(path: &str, exists: Exists<'_>) -> bool {
    [PLAN, "BalerBundles.cs"].contains(&file_name(path))
        || path.ends_with(".manifest")
        || exists(&format!("{path}.manifest"))
}
