//! What a Godot 4 game stores: bundles that the engine can mount, and its project settings.
//!
//! **Internal:** Baler's crates share this module. Unlike the bytes that it handles, it may change in any release.

mod directory;
pub(crate) mod pack;
mod settings;
mod uids;

pub use directory::{PackEntry, write_directory};
pub use pack::write_pack;
pub use settings::{is_fixed_setting, read_settings, setting_text, text_setting, write_settings};
pub use uids::{UID_CACHE, read_uids, uid_text, write_uids};

/// The project's settings. A build that has this asset was made from Godot's own export.
pub const SETTINGS_FILE: &str = "project.binary";
/// The label of all that ships with the game, as against what a player may download later.
pub const GAME_LABEL: &str = "game";
/// The folder beside the executable that holds the build that shipped.
pub const SHIPPED_FOLDER: &str = "baler_packs";
