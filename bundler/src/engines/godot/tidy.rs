//! The changes that Baler makes to what Godot exported. None changes what the game does.

use baler_manifest::godot::{
    SETTINGS_FILE, read_settings, read_uids, setting_text, text_setting, uid_text, write_settings,
};
use bytes::Bytes;

/// No script comes near this.
const MAX_SCRIPT: u32 = 64 << 20;
const AUTOLOAD: &str = "autoload/Baler";

/// `uids` is the export's uid cache.
pub(super) fn tidy(path: &str, bytes: &Bytes, uids: &[u8]) -> Option<Vec<u8>> {
    match path {
        SETTINGS_FILE => with_plain_autoloads(bytes, uids),
        _ if path.ends_with(".gdc") => uncompressed_tokens(bytes),
        _ => None,
    }
}

/// The engine turns an autoload's uid into a path only before any release is mounted, so that is done here.
///
/// Without the extension, the add-on's autoload mounts the packs, so it must come before those that need them.
fn with_plain_autoloads(bytes: &[u8], uids: &[u8]) -> Option<Vec<u8>> {
    let by_path = |value: &[u8]| {
        let text = setting_text(value)?;
        let (star, uid) = text.split_at(text.find("uid://")?);
        let (_, path) = read_uids(uids).find(|&(id, _)| uid_text(id) == uid)?;
        Some(text_setting(&format!("{star}{}", str::from_utf8(path).ok()?)))
    };
    let is_autoload = |name: &str| name.starts_with("autoload/");
    let settings = read_settings(bytes).ok()?;
    let paths = Vec::from_iter(settings.iter().map(|&(name, value)| is_autoload(name).then(|| by_path(value))?));
    let mut settings =
        Vec::from_iter(settings.iter().zip(&paths).map(|(it, path)| (it.0, path.as_deref().unwrap_or(it.1))));
    let first = settings.iter().position(|(name, _)| is_autoload(name))?;
    let own = settings.iter().position(|(name, _)| *name == AUTOLOAD)?;
    settings[first..=own].rotate_right(1);
    Some(write_settings(&settings))
}

/// A small edit changes all of a compressed script, and so costs a patch many times as much.
fn uncompressed_tokens(bytes: &[u8]) -> Option<Vec<u8>> {
    let (head, rest) = bytes.split_first_chunk::<8>().filter(|(head, _)| head.starts_with(b"GDSC"))?;
    let (size, frame) = rest.split_first_chunk()?;
    let size = Some(u32::from_le_bytes(*size)).filter(|size| (1..=MAX_SCRIPT).contains(size))?;
    Some([&head[..], &[0; 4], &zstd::bulk::decompress(frame, size as usize).ok()?].concat())
}
