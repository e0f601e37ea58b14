//! `uid_cache.bin`: a count, and then each resource's id with its counted path.

/// Where an export has it.
pub const UID_CACHE: &str = ".godot/uid_cache.bin";

/// Each id with its `res://` path, as far as they can be read.
pub fn read_uids(cache: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    let mut rest = cache.get(4..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (id, after) = rest.split_first_chunk()?;
        let (len, after) = after.split_first_chunk()?;
        let path;
        (path, rest) = after.split_at_checked(u32::from_le_bytes(*len) as usize)?;
        Some((u64::from_le_bytes(*id), path))
    })
}

/// Undoes [`read_uids`].
pub fn write_uids(uids: &[(u64, &[u8])]) -> Vec<u8> {
    let entry = |&(id, path): &(u64, &[u8])| [&id.to_le_bytes()[..], &(path.len() as u32).to_le_bytes(), path].concat();
    (uids.len() as u32).to_le_bytes().into_iter().chain(uids.iter().flat_map(entry)).collect()
}

/// An id as Godot writes it. Its digits leave out `z` and `9`.
pub fn uid_text(uid: u64) -> String {
    const DIGITS: &[u8; 34] = b"abcdefghijklmnopqrstuvwxy012345678";
    let rests: Vec<u64> = std::iter::successors(Some(uid), |rest| Some(rest / 34).filter(|&rest| rest > 0)).collect();
    "uid://".chars().chain(rests.iter().rev().map(|rest| char::from(DIGITS[(rest % 34) as usize]))).collect()
}
