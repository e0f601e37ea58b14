//! Lists the LZ4 blocks of a Unity bundle. They have no signatures, so the bundle's own table is read.

use std::ops::Range;

use super::{Format, Found, MOST_PACKED};
use crate::bytes::Input;

const SIGNATURE: &[u8] = b"UnityFS\0";
const COMPRESSION: usize = 0x3f;
const LZ4: std::ops::RangeInclusive<usize> = 2..=3;
const TABLE_IS_LAST: usize = 0x80;
const BLOCKS_ARE_ALIGNED: usize = 0x200;

/// `None` if the file of `size` bytes, whose ranges `read` gives, is no such bundle.
pub fn unity_blocks(size: u64, mut read: impl FnMut(Range<u64>) -> Option<Vec<u8>>) -> Option<Vec<Found>> {
    let start = read(0..size.min(256))?;
    let mut header = Input(start.strip_prefix(SIGNATURE)?);
    let version = header.big_endian().ok()?;
    // Two names of Unity's version, and the file's size.
    for _ in 0..2 {
        header.take(header.0.iter().position(|&byte| byte == 0)? + 1).ok()?;
    }
    header.take(8).ok()?;
    let (stored, plain, flags) = (header.big_endian().ok()?, header.big_endian().ok()?, header.big_endian().ok()?);
    let header_end = ((start.len() - header.0.len()) as u64).next_multiple_of(if version >= 7 { 16 } else { 1 });
    let (table_start, table_end) = match flags & TABLE_IS_LAST {
        0 => (header_end, header_end + stored as u64),
        _ => (size.checked_sub(stored as u64)?, header_end),
    };
    let table = (stored.max(plain) <= MOST_PACKED && table_start + stored as u64 <= size).then_some(table_start)?;
    let mut table = read(table..table + stored as u64)?;
    if LZ4.contains(&(flags & COMPRESSION)) {
        table = lz4::block::decompress(&table, Some(plain as i32)).ok()?;
    }

    // It starts with a hash.
    let (mut table, mut found) = (Input(table.get(16..)?), Vec::new());
    let mut at = table_end.next_multiple_of(if flags & BLOCKS_ARE_ALIGNED == 0 { 1 } else { 16 });
    for _ in 0..table.big_endian().ok()? {
        let (_, stored, [_, flags]) = (table.big_endian().ok()?, table.big_endian().ok()?, table.array().ok()?);
        let range = at..at + stored as u64;
        at = Some(range.end).filter(|&end| end <= size)?;
        if LZ4.contains(&(usize::from(flags) & COMPRESSION)) && stored <= MOST_PACKED {
            found.push(Found { format: Format::Lz4, range });
        }
    }
    Some(found)
}
