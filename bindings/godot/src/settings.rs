//! The project settings that an update changes, such as its autoloads and its main scene.

use std::collections::HashMap;

use baler_loader::manifest::godot::{SETTINGS_FILE, read_settings};
use baler_loader::{Build, Bytes};

use crate::Failure;

/// These decide whom the game trusts and where its files are, so only a new executable changes them.
const FIXED: [&str; 5] = [
    "baler/",
    "_custom_features",
    "application/config/name",
    "application/config/use_custom_user_dir",
    "application/config/custom_user_dir_name",
];

/// Each setting to set, in order, with its encoded value in hexadecimal, or `None` to remove it.
pub(crate) fn changes(shipped: &Build, running: &Build) -> Result<Vec<(String, Option<String>)>, Failure> {
    if shipped.manifest().hash() == running.manifest().hash() {
        return Ok(Vec::new());
    }
    let (old, new) = (read(shipped)?, read(running)?);
    let (old, new) = (read_settings(&old)?, read_settings(&new)?);
    let (before, after): (HashMap<_, _>, HashMap<_, _>) =
        (old.iter().copied().collect(), new.iter().copied().collect());
    // Autoloads start in the order in which they were set, so all are set anew.
    let is_autoload = |name: &str| name.starts_with("autoload/");
    let removed = old.iter().filter(|(name, _)| is_autoload(name) || !after.contains_key(name));
    let set = new.iter().filter(|(name, value)| is_autoload(name) || before.get(name) != Some(value));
    let hex = |value: &[u8]| value.iter().map(|byte| format!("{byte:02x}")).collect();
    let all = removed.map(|&(name, _)| (name, None)).chain(set.map(|&(name, value)| (name, Some(hex(value)))));
    let free = all.filter(|(name, _)| !FIXED.iter().any(|fixed| name.starts_with(fixed)));
    Ok(free.map(|(name, value)| (name.to_owned(), value)).collect())
}

fn read(build: &Build) -> Result<Bytes, Failure> {
    let asset = build.manifest().exact_asset(SETTINGS_FILE).ok_or("the release is no export of a Godot game")?;
    Ok(build.open_bundle(asset.bundle())?.read(asset)?)
}
