//! The header and directory of Godot's pack file, as `core/io/file_access_pack.cpp` reads them. The files follow.
//!
//! Godot 3 reads format 1. Godot 4 reads format 2, also in the releases that write a later one.

use std::borrow::Cow;

/// One file in a pack's directory.
pub struct PackEntry<'a> {
    /// Godot ignores zeros at its end.
    pub path: Cow<'a, str>,
    /// Where the file starts, counted from the pack's base.
    pub offset: u64,
    /// The file's length.
    pub size: u64,
    /// Godot checks it only if the pack is encrypted.
    pub md5: [u8; 16],
}

/// Writes the start of a pack for Godot 3 or 4, whose files are counted from `base`. Its length does not depend on `base`.
pub fn write_directory(major_version: u32, base: u64, entries: &[PackEntry<'_>]) -> Vec<u8> {
    let is_godot4 = major_version >= 4;
    let flags: &[u8] = if is_godot4 { &[0; 4] } else { &[] };
    let mut head = b"GDPC".to_vec();
    // The engine refuses a pack of a later release than itself, so this claims the first: 3.0.0 or 4.0.0.
    head.extend([1 + u32::from(is_godot4), major_version, 0, 0].into_iter().flat_map(u32::to_le_bytes));
    head.extend(flags);
    head.extend(is_godot4.then_some(base.to_le_bytes()).into_iter().flatten());
    head.extend([0; 64]); // reserved
    head.extend((entries.len() as u32).to_le_bytes());
    for PackEntry { path, offset, size, md5 } in entries {
        head.extend((path.len() as u32).to_le_bytes());
        head.extend(path.as_bytes());
        head.extend(if is_godot4 { *offset } else { base + offset }.to_le_bytes());
        head.extend(size.to_le_bytes());
        head.extend(md5.iter().chain(flags));
    }
    head
}
