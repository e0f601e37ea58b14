//! One frame: a zstd frame, or the plain bytes where zstd gains too little.

use std::borrow::Cow;
use std::ops::Range;

use crate::checksum::crc32;
use crate::error::Cause;
use crate::hash::Hash;

/// A frame that is ready to be written.
pub struct Encoded<'a> {
    pub(crate) stored: Cow<'a, [u8]>,
    pub(crate) plain_len: u32,
    pub(crate) crc: u32,
}

impl<'a> Encoded<'a> {
    /// Takes bytes that are already a zstd frame or, if there are `plain_len` of them, plain.
    pub fn new(stored: Cow<'a, [u8]>, plain_len: u32) -> Self {
        Self { crc: crc32(&stored), stored, plain_len }
    }
}

/// Where a frame lies in its bundle, and what it holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Frame {
    /// From the start of the bundle.
    pub offset: u64,
    /// Its length in the bundle.
    pub stored_len: u32,
    /// From the start of its entry's content.
    pub plain_offset: u64,
    /// Its length when decoded.
    pub plain_len: u32,
    /// The hash of its plain bytes, if it is one of several. An only frame has its asset's hash.
    pub chunk_hash: Option<Hash>,
    pub(crate) crc: u32,
}

impl Frame {
    /// Its bytes in the bundle.
    pub fn range(&self) -> Range<u64> {
        self.offset..self.offset + u64::from(self.stored_len)
    }

    /// Whether the stored bytes are the plain ones, in a bundle that is not encrypted.
    pub fn is_plain(&self) -> bool {
        self.stored_len == self.plain_len
    }

    /// Checks the stored bytes without decoding them, and readies them for another bundle.
    pub fn check<'a>(&self, stored: &'a [u8]) -> Result<Encoded<'a>, Cause> {
        let frame = Encoded::new(stored.into(), self.plain_len);
        let whole = stored.len() == self.stored_len as usize && frame.crc == self.crc;
        Cause::unless(whole, "a frame does not match its checksum")?;
        Ok(frame)
    }
}

/// One content in a bundle: one frame or more, which follow each other in the file.
#[derive(Debug, Clone, Copy)]
pub struct Entry<'a>(pub(crate) &'a [Frame]);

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
