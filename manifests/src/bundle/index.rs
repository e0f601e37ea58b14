//! Reads a bundle's index.

use std::io;
use std::ops::Range;

use zerocopy::FromBytes;

use super::chunk::MAX_FRAME;
use super::frame::Frame;
use super::layout::{Footer, FrameRecord, HEADER};
use crate::header::Header;
use crate::{Cause, Hash};

/// Where each entry of a bundle lies.
#[derive(Debug)]
pub struct BundleIndex {
    content_hash: Hash,
    crc: u32,
    frames: Vec<Frame>,
    /// Each entry's first frame, and then the number of frames.
    starts: Vec<u32>,
}

/// One content in a bundle: one frame or more, which follow each other in the file.
#[derive(Debug, Clone, Copy)]
pub struct Entry<'a>(&'a [Frame]);

impl BundleIndex {
    /// Reads and checks the header, footer and index of a bundle of `len` bytes. `read` gives a range of it.
    pub fn read<B: AsRef<[u8]>>(len: u64, mut read: impl FnMut(Range<u64>) -> io::Result<B>) -> Result<Self, Cause> {
        const BROKEN: &str = "it is truncated, or its index is altered";
        let broken = || Cause::Damaged(BROKEN);
        HEADER.strip(read(0..len.min(Header::LEN as u64))?.as_ref())?;
        let footer_start = len.checked_sub(size_of::<Footer>() as u64).ok_or_else(broken)?;
        let footer = Footer::read_from_bytes(read(footer_start..len)?.as_ref()).map_err(|_| broken())?;
        let records_len = u64::from(footer.frames.get()) * size_of::<FrameRecord>() as u64;
        let index_start =
            footer_start.checked_sub(records_len + u64::from(footer.chunks.get()) * 16).ok_or_else(broken)?;

        let index = read(index_start..len - 4)?;
        Cause::unless(crc32fast::hash(index.as_ref()) == footer.crc.get(), BROKEN)?;
        let (records, rest) = <[FrameRecord]>::ref_from_prefix_with_elems(index.as_ref(), footer.frames.get() as usize)
            .map_err(|_| broken())?;
        let mut chunk_hashes = rest.as_chunks::<16>().0.iter().take(footer.chunks.get() as usize);

        let mut frames: Vec<Frame> = Vec::with_capacity(records.len());
        let mut starts = Vec::with_capacity(records.len() + 1);
        let mut offset = Header::LEN as u64;
        for record in records {
            let (stored_len, bits) = (record.stored_len.get(), record.plain_len.get());
            let plain_len = bits & !(FrameRecord::CHUNK | FrameRecord::CONTINUES);
            Cause::unless(plain_len as usize <= MAX_FRAME && stored_len <= plain_len, "a frame is too long")?;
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
        Cause::unless(offset == index_start, BROKEN)?;
        starts.push(frames.len() as u32);
        Ok(Self { content_hash: Hash::from_bytes(footer.content_hash), crc: footer.crc.get(), frames, starts })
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
        tail.strip_suffix(&self.crc.to_le_bytes()).is_some_and(|covered| crc32fast::hash(covered) == self.crc)
    }

    /// Where the frames end and the index starts.
    pub fn frames_end(&self) -> u64 {
        self.frames.last().map_or(Header::LEN as u64, |frame| frame.range().end)
    }
}

impl<'a> Entry<'a> {
    /// Its frames, in order. There is at least one.
    pub fn frames(self) -> &'a [Frame] {
        self.0
    }

    /// Its length when decoded.
    pub fn size(self) -> u64 {
        self.last().plain_offset + u64::from(self.last().plain_len)
    }

    /// Its bytes in the bundle.
    pub fn range(self) -> Range<u64> {
        self.0[0].offset..self.last().range().end
    }

    fn last(self) -> &'a Frame {
        &self.0[self.0.len() - 1]
    }
}
