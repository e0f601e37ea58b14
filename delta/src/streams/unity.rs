//! Lists the blocks of a Unity bundle. They have no signatures, so the bundle's own table is read.

use std::io::Read;
use std::ops::Range;

use lzma_rust2::LzmaReader;

use super::{Format, Found, MOST_PACKED};
use crate::bytes::Input;

const SIGNATURE: &[u8] = b"UnityFS\0";
const COMPRESSION: usize = 0x3f;
const LZMA: usize = 1;
const LZ4: std::ops::RangeInclusive<usize> = 2..=3;
const TABLE_IS_LAST: usize = 0x80;
const BLOCKS_ARE_ALIGNED: usize = 0x200;

struct Block {
    range: Range<u64>,
    plain: usize,
    compression: usize,
}

/// The LZ4 blocks. `None` if the file of `size` bytes, whose ranges `read` gives, is no such bundle.
pub fn unity_blocks(size: u64, read: impl FnMut(Range<u64>) -> Option<Vec<u8>>) -> Option<Vec<Found>> {
    let is_lz4 = |it: &Block| LZ4.contains(&it.compression) && it.range.end - it.range.start <= MOST_PACKED as u64;
    Some(
        blocks(size, read)?
            .into_iter()
            .filter(is_lz4)
            .map(|it| Found { format: Format::Lz4, range: it.range })
            .collect(),
    )
}

/// Whether the file is a Unity bundle that is compressed with LZMA, which no patch can look into.
pub fn is_unity_lzma(size: u64, read: impl FnMut(Range<u64>) -> Option<Vec<u8>>) -> bool {
    blocks(size, read).is_some_and(|blocks| blocks.iter().any(|block| block.compression == LZMA))
}

/// The plain bytes of all the files in a bundle. `None` if it is malformed, or if they are more than `limit`.
pub fn unity_content(bundle: &[u8], limit: usize) -> Option<Vec<u8>> {
    let part = |range: Range<u64>| bundle.get(range.start as usize..range.end as usize);
    let mut content = Vec::new();
    for Block { range, plain, compression } in blocks(bundle.len() as u64, |it| part(it).map(<[u8]>::to_vec))? {
        let plain = Some(plain).filter(|&plain| plain <= limit.saturating_sub(content.len()))?;
        content.extend(decompress(part(range)?, plain, compression).filter(|block| block.len() == plain)?);
    }
    Some(content)
}

fn decompress(stored: &[u8], plain: usize, compression: usize) -> Option<Vec<u8>> {
    match compression {
        0 => Some(stored.to_vec()),
        LZMA => {
            // The dictionary's size follows the properties. One as large as the content always does.
            let (&[properties, ..], stream) = stored.split_first_chunk::<5>()?;
            let (dictionary, mut bytes) = (u32::try_from(plain).ok()?.max(4096), Vec::new());
            let mut reader = LzmaReader::new_with_props(stream, plain as u64, properties, dictionary, None).ok()?;
            reader.read_to_end(&mut bytes).ok().map(|_| bytes)
        }
        _ if LZ4.contains(&compression) => lz4::block::decompress(stored, Some(plain.try_into().ok()?)).ok(),
        _ => None,
    }
}

fn blocks(size: u64, mut read: impl FnMut(Range<u64>) -> Option<Vec<u8>>) -> Option<Vec<Block>> {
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
    let table = decompress(&read(table..table + stored as u64)?, plain, flags & COMPRESSION)?;

    // It starts with a hash.
    let (mut table, mut found) = (Input(table.get(16..)?), Vec::new());
    let mut at = table_end.next_multiple_of(if flags & BLOCKS_ARE_ALIGNED == 0 { 1 } else { 16 });
    for _ in 0..table.big_endian().ok()? {
        let (plain, stored, [_, flags]) = (table.big_endian().ok()?, table.big_endian().ok()?, table.array().ok()?);
        let range = at..at + stored as u64;
        at = Some(range.end).filter(|&end| end <= size)?;
        found.push(Block { range, plain, compression: usize::from(flags) & COMPRESSION });
    }
    Some(found)
}
