//! Reads a bundle's index.

use std::io;
use std::ops::Range;

use zerocopy::FromBytes;

use super::layout::{Footer, FrameRecord, header};
use crate::checksum::crc32;
use crate::codec::{Codec, Entry, Frame, MAX_FRAME};
use crate::content_key::Purpose;
use crate::header::Header;
use crate::{Cause, Hash};

const BROKEN: &str = "it is truncated, or its index is altered";

/// Where each entry of a bundle lies.
#[derive(Debug)]
pub struct BundleIndex {
    content_hash: Hash,
    /// Of all that follows the frames.
    crc: u32,
    frames: Vec<Frame>,
    /// Each entry's first frame, and then the number of frames.
    starts: Vec<u32>,
}

impl BundleIndex {
    /// Reads and checks the header, footer and index of a bundle of `len` bytes. `read` gives a range of it.
    pub fn read<B: AsRef<[u8]>>(
        codec: &Codec,
        len: u64,
        mut read: impl FnMut(Range<u64>) -> io::Result<B>,
    ) -> Result<Self, Cause> {
        let head = read(0..len.min(Header::LEN as u64))?;
        header(codec).strip(head.as_ref())?;
        Cause::unless(header(codec).starts(head.as_ref()), "it is not encrypted, as its manifest is")?;
        let mut last = |count: u64| read(len.checked_sub(count).ok_or_else(broken)?..len).map_err(Cause::Io);
        let Some(key) = codec.key() else {
            let footer = Footer::read_from_bytes(last(size_of::<Footer>() as u64)?.as_ref()).map_err(|_| broken())?;
            let records_len = u64::from(footer.frames.get()) * size_of::<FrameRecord>() as u64;
            let tail = last(records_len + u64::from(footer.chunks.get()) * 16 + size_of::<Footer>() as u64)?;
            return Self::parse(codec, len, tail.as_ref(), tail.as_ref());
        };
        let stored_len = u32::from_le_bytes(*last(4)?.as_ref().first_chunk().ok_or_else(broken)?);
        let (tail, mut plain) = (last(u64::from(stored_len) + 4)?, Vec::new());
        key.decrypt(Purpose::Index, tail.as_ref().split_last_chunk::<4>().ok_or_else(broken)?.0, &mut plain)?;
        Self::parse(codec, len, tail.as_ref(), &plain)
    }

    /// `tail` is all that follows the frames, and `plain` is the index and footer that it holds.
    fn parse(codec: &Codec, len: u64, tail: &[u8], plain: &[u8]) -> Result<Self, Cause> {
        let (index, footer) = Footer::read_from_suffix(plain).map_err(|_| broken())?;
        Cause::unless(crc32(&plain[..plain.len() - 4]) == footer.crc.get(), BROKEN)?;
        let (records, rest) =
            <[FrameRecord]>::ref_from_prefix_with_elems(index, footer.frames.get() as usize).map_err(|_| broken())?;
        let mut chunk_hashes = rest.as_chunks::<16>().0.iter().take(footer.chunks.get() as usize);

        let mut frames: Vec<Frame> = Vec::with_capacity(records.len());
        let mut starts = Vec::with_capacity(records.len() + 1);
        let mut offset = Header::LEN as u64;
        for record in records {
            let (stored_len, bits) = (record.stored_len.get(), record.plain_len.get());
            let plain_len = bits & !(FrameRecord::CHUNK | FrameRecord::CONTINUES);
            Cause::unless(
                plain_len as usize <= MAX_FRAME && stored_len <= plain_len + codec.overhead() as u32,
                "a frame is too long",
            )?;
            let chunk_hash = match bits & FrameRecord::CHUNK {
                0 => None,
                _ => Some(Hash::from_bytes(*chunk_hashes.next().ok_or_else(broken)?)),
            };
            let plain_offset = if bits & FrameRecord::CONTINUES == 0 {
                starts.push(frames.len() as u32);
                0
            } else {
                let before = frames.last().filter(|before| before.chunk_hash.and(chunk_hash).is_some());
                before.map(|before| before.plain_offset + u64::from(before.plain_len)).ok_or_else(broken)?
            };
            frames.push(Frame { offset, stored_len, plain_offset, plain_len, chunk_hash, crc: record.crc.get() });
            offset += u64::from(stored_len);
        }
        Cause::unless(offset + tail.len() as u64 == len, BROKEN)?;
        starts.push(frames.len() as u32);
        Ok(Self { content_hash: Hash::from_bytes(footer.content_hash), crc: checksum(tail), frames, starts })
    }

    /// Refuses a bundle that is whole, but not the one with the manifest's [`Bundle::hash`](crate::Bundle::hash).
    pub fn expect(self, content_hash: Hash) -> Result<Self, Cause> {
        Cause::unless(self.content_hash == content_hash, "it is not the bundle that the manifest names")?;
        Ok(self)
    }

    /// The entry in `slot`, which the manifest says has `size` bytes.
    pub fn entry(&self, slot: u32, size: u64) -> Result<Entry<'_>, Cause> {
        let bounds = self.starts.get(slot as usize..).and_then(<[u32]>::first_chunk);
        let entry = bounds.map(|&[start, end]| Entry(&self.frames[start as usize..end as usize]));
        entry.filter(|entry| entry.size() == size).ok_or(Cause::Damaged("it lacks an entry that the manifest names"))
    }

    pub(super) fn entry_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether `tail`, the end of a bundle from [`frames_end`](Self::frames_end), is what this was read from.
    pub(super) fn is_stored_as(&self, tail: &[u8]) -> bool {
        checksum(tail) == self.crc
    }

    /// Where the frames end and the index starts.
    pub fn frames_end(&self) -> u64 {
        self.frames.last().map_or(Header::LEN as u64, |frame| frame.range().end)
    }
}

fn broken() -> Cause {
    Cause::Damaged(BROKEN)
}

/// The CRC of bytes that end in their own CRC is always the same, so the end is added another way.
fn checksum(tail: &[u8]) -> u32 {
    let (body, end) = tail.split_last_chunk().unwrap_or((tail, &[0; 4]));
    crc32(body).rotate_left(1) ^ u32::from_le_bytes(*end)
}
