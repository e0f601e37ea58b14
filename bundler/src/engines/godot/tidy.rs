//! The two changes that Baler makes to what Godot exported. Neither changes what the game does.

use baler_manifest::godot::{SETTINGS_FILE, read_settings, write_settings};
use bytes::Bytes;

/// No script comes near this.
const MAX_SCRIPT: u32 = 64 << 20;
const AUTOLOAD: &str = "autoload/Baler";

pub(super) fn tidy(path: &str, bytes: &Bytes) -> Option<Vec<u8>> {
    match path {
        SETTINGS_FILE => with_baler_first(bytes),
        _ if path.ends_with(".gdc") => uncompressed_tokens(bytes),
        _ => None,
    }
}

/// Without the extension, the add-on's autoload mounts the packs, so it must come before those that need them.
fn with_baler_first(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut settings = read_settings(bytes).ok()?;
    let first = settings.iter().position(|(name, _)| name.starts_with("autoload/"))?;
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
