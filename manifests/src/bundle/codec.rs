//! Turns plain bytes into frames and back.

use std::io;
use std::ops::Range;

use super::compression::{self, Compression};
use super::frame::{Encoded, Frame};
use super::index::Entry;
use crate::error::Cause;
use crate::hash::{Hash, Hasher};

/// How content is stored. Builds, patches and installs all encode and decode through one of these.
///
/// The compression matters only for encoding: any codec decodes what any other wrote. The default compresses with
/// [`Compression::FAST`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Codec {
    compression: Compression,
}

/// A frame that has passed every check.
pub struct Decoded<'a> {
    /// Its content.
    pub plain: &'a [u8],
    /// Its stored form, ready to be written to another bundle.
    pub encoded: Encoded<'a>,
}

impl Default for Codec {
    fn default() -> Self {
        Self::new(Compression::FAST)
    }
}

impl Codec {
    /// A codec that encodes with `compression`.
    pub const fn new(compression: Compression) -> Self {
        Self { compression }
    }

    /// Identifies the bytes that this codec writes. It includes zstd's version, since they depend on it.
    pub fn encoding(&self) -> String {
        self.compression.encoding()
    }

    /// Makes one frame from at most [`MAX_FRAME`](crate::format::MAX_FRAME) bytes.
    pub fn encode<'a>(&self, plain: &'a [u8]) -> io::Result<Encoded<'a>> {
        self.compression.encode(plain)
    }

    /// Decodes a frame, and checks its checksum, its length and, if it is one of several, its chunk hash.
    ///
    /// `buffer` is scratch space. The hash of the whole content is left to the caller.
    pub fn decode<'a>(&self, frame: &Frame, stored: &'a [u8], buffer: &'a mut Vec<u8>) -> Result<Decoded<'a>, Cause> {
        let encoded = frame.check(stored)?;
        let mut plain = stored;
        if !frame.is_plain() {
            buffer.clear();
            self.decode_unchecked(frame, stored, buffer)?;
            plain = buffer;
        }
        frame.chunk_hash.map_or(Ok(()), |hash| hash.check(Hash::of(plain)))?;
        Ok(Decoded { plain, encoded })
    }

    /// Appends a frame's plain bytes to `out`, and checks only their length.
    ///
    /// This is for a reader that hashes the content anyway, which catches all that the other checks would.
    pub fn decode_unchecked(&self, frame: &Frame, stored: &[u8], out: &mut Vec<u8>) -> Result<(), Cause> {
        let (start, plain_len) = (out.len(), frame.plain_len as usize);
        if frame.is_plain() {
            out.extend_from_slice(stored);
        } else {
            compression::decompress(stored, plain_len, out)?;
        }
        Cause::unless(out.len() == start + plain_len, "a frame has the wrong length")
    }

    /// Decodes each frame of an entry as [`decode`](Self::decode) does, then checks that the content has `hash`.
    ///
    /// `read` gives a range of the bundle, and `take` gets the plain bytes in order.
    pub fn decode_entry<B: AsRef<[u8]>>(
        &self,
        entry: Entry<'_>,
        hash: Hash,
        mut read: impl FnMut(Range<u64>) -> io::Result<B>,
        mut take: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<(), Cause> {
        let (mut hasher, mut buffer) = (Hasher::default(), Vec::new());
        for frame in entry.frames() {
            let stored = read(frame.range())?;
            let plain = self.decode(frame, stored.as_ref(), &mut buffer)?.plain;
            hasher.update(plain);
            take(plain)?;
        }
        hash.check(hasher.finish())
    }

    /// Whether an entry's stored bytes are its content, so that a reader can lend them without a copy.
    pub fn stores_plain(&self, entry: Entry<'_>) -> bool {
        entry.range().end - entry.range().start == entry.size()
    }

    /// Encodes bytes of any length at a zstd `level`, as a difference from `base`, which may be empty.
    ///
    /// Patches and a site's manifests are stored like this.
    pub fn encode_delta(&self, plain: &[u8], base: &[u8], level: i32) -> io::Result<Vec<u8>> {
        compression::compress_against(plain, base, level)
    }

    /// Undoes [`encode_delta`](Self::encode_delta), in no more memory than `size`, the plain length.
    pub fn decode_delta(&self, stored: &[u8], base: &[u8], size: u64) -> Result<Vec<u8>, Cause> {
        compression::decompress_against(stored, base, size)
    }
}
