//! What an engine loads without any file referring to it. Builds and `check` count these as roots.

use crate::scan::paths::{file_name, has_extension};

/// `exists` says whether the project has a file.
pub(crate) fn loads_by_itself(path: &str, exists: impl Fn(&str) -> bool) -> bool {
    let folders = || path.split('/').rev().skip(1);
    let is_in = |wanted: &str| folders().any(|folder| folder.eq_ignore_ascii_case(wanted));
    let is_unitys = is_in("StreamingAssets") || is_in("Resources") && !is_in("Editor");
    // Godot looks for these two beside its project file.
    let name = file_name(path);
    let is_godots = ["default_bus_layout.tres", "override.cfg"].contains(&name);

    has_extension(path, "gdextension")
        || is_unitys && exists(&format!("{path}.meta"))
        || is_godots && exists(&format!("{}project.godot", &path[..path.len() - name.len()]))
}

/// Unity builds such a file into the player, so its bytes do not count towards a bundle's size.
pub(crate) fn is_unity_code(path: &str) -> bool {
    let path = path.strip_suffix(".meta").unwrap_or(path);
    has_extension(path, "cs") || has_extension(path, "dll")
}

/// Unity draws a sprite from the atlas that packs it, although only the atlas refers to the sprite.
pub(crate) fn is_atlas(path: &str) -> bool {
    has_extension(path, "spriteatlas") || has_extension(path, "spriteatlasv2")
}
