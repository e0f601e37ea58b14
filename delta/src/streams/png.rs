//! A PNG's pixels are one zlib stream, cut into `IDAT` chunks that each have a checksum.

use super::MOST_PACKED;
use crate::Malformed;
use crate::bytes::{Input, put_number};

const CHUNK_TYPE: &[u8; 4] = b"IDAT";

/// Whether a chunk's type and data are those of one that starts with zlib's header.
pub(super) fn is_first_chunk(chunk: &[u8]) -> bool {
    let is_zlib = |header: u16| header & 0x8f20 == 0x0800 && header.is_multiple_of(31);
    chunk.strip_prefix(CHUNK_TYPE).and_then(<[u8]>::first_chunk).is_some_and(|&it| is_zlib(u16::from_be_bytes(it)))
}

/// The chunks that `packed` starts with.
pub(super) struct Chunks {
    /// Their data, joined.
    zlib: Vec<u8>,
    sizes: Vec<usize>,
    /// How many bytes they take.
    pub len: usize,
}

impl Chunks {
    pub fn read(packed: &[u8]) -> Result<Self, Malformed> {
        let (mut input, mut zlib, mut sizes) = (Input(packed), Vec::new(), Vec::new());
        while input.0.get(4..8) == Some(CHUNK_TYPE) {
            let size = input.big_endian()?;
            let body = input.take(size.saturating_add(4))?;
            Malformed::unless(input.array()? == crc32fast::hash(body).to_be_bytes())?;
            zlib.extend_from_slice(&body[4..]);
            sizes.push(size);
        }
        Malformed::unless(zlib.len() > 6).map(|()| Self { zlib, sizes, len: packed.len() - input.0.len() })
    }

    /// What lies between zlib's header and its checksum.
    pub fn deflated(&self) -> &[u8] {
        &self.zlib[2..self.zlib.len() - 4]
    }

    pub fn has_checksum_of(&self, plain: &[u8]) -> bool {
        self.zlib.ends_with(&adler2::adler32_slice(plain).to_be_bytes())
    }

    /// zlib's header, and the sizes of all chunks but the last, as runs that end in a count of 0.
    pub fn write_recipe(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.zlib[..2]);
        for same in self.sizes[..self.sizes.len() - 1].chunk_by(|a, b| a == b) {
            [same.len(), same[0]].into_iter().for_each(|number| put_number(out, number as u64));
        }
        out.push(0);
    }
}

/// `deflate` is given the rest of the recipe.
pub(super) fn pack(
    plain: &[u8],
    mut recipe: Input<'_>,
    deflate: impl FnOnce(Input<'_>) -> Result<Vec<u8>, Malformed>,
) -> Result<Vec<u8>, Malformed> {
    let (header, mut runs) = (recipe.array::<2>()?, Vec::new());
    while let count @ 1.. = recipe.at_most(MOST_PACKED)? {
        runs.push((count as u32, recipe.at_most(MOST_PACKED)? as u32));
    }
    let mut zlib = deflate(recipe)?;
    zlib.splice(..0, header);
    zlib.extend(adler2::adler32_slice(plain).to_be_bytes());

    let (mut input, mut out) = (Input(&zlib), Vec::new());
    let sizes = runs.into_iter().flat_map(|(count, size)| (0..count).map(move |_| Some(size as usize)));
    for size in sizes.chain([None]) {
        let (data, start) = (input.take(size.unwrap_or(input.0.len()))?, out.len());
        [&(data.len() as u32).to_be_bytes(), CHUNK_TYPE, data].iter().for_each(|bytes| out.extend_from_slice(bytes));
        out.extend(crc32fast::hash(&out[start + 4..]).to_be_bytes());
        Malformed::unless(out.len() <= MOST_PACKED)?;
    }
    Ok(out)
}
