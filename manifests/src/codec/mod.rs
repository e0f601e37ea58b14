//! Turns plain bytes into frames and back.

mod chunk;
mod compression;
mod frame;

use std::borrow::Cow;
use std::cell::RefCell;
use std::io;
use std::ops::Range;

pub use chunk::{MAX_FRAME, chunks, each_chunk};
pub use compression::Compression;
pub use frame::{Encoded, Entry, Frame};

use crate::content_key::{ContentKey, Purpose, TAG_LEN};
use crate::error::Cause;
use crate::hash::{Hash, Hasher};
use crate::header::Header;

/// Starts an encrypted file that is neither a manifest nor a bundle.
const RECORD_HEADER: Header = Header { magic: *b"BALERENC", version: 1, kind: "encrypted record" };

thread_local! {
    /// A frame between its decryption and its decompression.
    static DECRYPTED: RefCell<Vec<u8>> = RefCell::default();
}

/// How content is stored. Builds, patches and installs all encode and decode through one of these.
///
/// The compression matters only for encoding: a codec decodes what any other with its key wrote. The default has no
/// key, and compresses with [`Compression::FAST`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Codec {
    compression: Compression,
    key: Option<ContentKey>,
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
        Self { compression, key: None }
    }

    /// The same, but it encrypts with `key`, if there is one.
    #[must_use]
    pub fn with_key(self, key: Option<&ContentKey>) -> Self {
        Self { key: key.cloned(), ..self }
    }

    /// The key that it encrypts with.
    pub fn key(&self) -> Option<&ContentKey> {
        self.key.as_ref()
    }

    /// How many bytes encryption adds to each frame, and to whatever is [`seal`](Self::seal)ed.
    pub fn overhead(&self) -> usize {
        self.key.as_ref().map_or(0, |_| TAG_LEN)
    }

    /// What may stand in the open for `hash`. With a key, a guessed file cannot be matched with it.
    pub fn mask(&self, hash: Hash) -> Hash {
        self.key.as_ref().map_or(hash, |key| key.mask(hash))
    }

    /// Encrypts bytes that are no frame. Without a key they stay as they are.
    pub fn seal(&self, bytes: Vec<u8>) -> Vec<u8> {
        match &self.key {
            Some(key) => key.encrypt(Purpose::Other, bytes),
            None => bytes,
        }
    }

    /// Undoes [`seal`](Self::seal).
    pub fn unseal<'a>(&self, stored: &'a [u8]) -> Result<Cow<'a, [u8]>, Cause> {
        let (Some(key), mut plain) = (&self.key, Vec::new()) else { return Ok(stored.into()) };
        key.decrypt(Purpose::Other, stored, &mut plain).map(|()| plain.into())
    }

    /// As [`seal`](Self::seal), for a file whose reader cannot know whether it is encrypted, or with which key.
    pub fn seal_record(&self, bytes: Vec<u8>) -> Vec<u8> {
        match &self.key {
            Some(key) => key.encrypt_file(&RECORD_HEADER, Purpose::Other, bytes),
            None => bytes,
        }
    }

    /// Undoes [`seal_record`](Self::seal_record).
    pub fn open_record(keys: &[ContentKey], file: Vec<u8>) -> Result<Vec<u8>, Cause> {
        if !file.starts_with(&RECORD_HEADER.magic) {
            return Ok(file);
        }
        ContentKey::decrypt_file(keys, &RECORD_HEADER, Purpose::Other, &file).map(|(_, plain)| plain)
    }

    /// Identifies the bytes that this codec writes. It includes zstd's version, since they depend on it.
    pub fn encoding(&self) -> String {
        self.compression.encoding()
    }

    /// Makes one frame from at most [`MAX_FRAME`](crate::format::MAX_FRAME) bytes.
    pub fn encode<'a>(&self, plain: &'a [u8]) -> io::Result<Encoded<'a>> {
        let packed = self.compression.encode(plain)?;
        let stored = match &self.key {
            Some(key) => key.encrypt(Purpose::Frame, packed.into_owned()).into(),
            None => packed,
        };
        Ok(Encoded::new(stored, plain.len() as u32))
    }

    /// Decodes a frame, and checks its checksum, its length and, if it is one of several, its chunk hash.
    ///
    /// `buffer` is scratch space. The hash of the whole content is left to the caller.
    pub fn decode<'a>(&self, frame: &Frame, stored: &'a [u8], buffer: &'a mut Vec<u8>) -> Result<Decoded<'a>, Cause> {
        let encoded = frame.check(stored)?;
        let mut plain = stored;
        if self.key.is_some() || !frame.is_plain() {
            buffer.clear();
            self.unpack(frame, stored, buffer)?;
            plain = buffer;
        }
        frame.chunk_hash.map_or(Ok(()), |hash| hash.check(Hash::of(plain)))?;
        Ok(Decoded { plain, encoded })
    }

    /// Appends a frame's plain bytes to `out`, and checks only their length.
    ///
    /// This is for a reader that hashes the content anyway, which catches all that the other checks would. With a key
    /// it need not: the cipher vouches for the frame, and its checksum in the encrypted index for its place.
    pub fn decode_unchecked(&self, frame: &Frame, stored: &[u8], out: &mut Vec<u8>) -> Result<(), Cause> {
        if self.key.is_some() {
            frame.check(stored)?;
        }
        self.unpack(frame, stored, out)
    }

    fn unpack(&self, frame: &Frame, stored: &[u8], out: &mut Vec<u8>) -> Result<(), Cause> {
        let (start, plain_len) = (out.len(), frame.plain_len as usize);
        match (&self.key, stored.len() == plain_len + self.overhead()) {
            (None, true) => out.extend_from_slice(stored),
            (None, false) => compression::decompress(stored, plain_len, out)?,
            (Some(key), true) => key.decrypt(Purpose::Frame, stored, out)?,
            (Some(key), false) => DECRYPTED.with_borrow_mut(|packed| {
                packed.clear();
                key.decrypt(Purpose::Frame, stored, packed)?;
                compression::decompress(packed, plain_len, out)
            })?,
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
        self.key.is_none() && entry.range().end - entry.range().start == entry.size()
    }

    /// Encodes bytes of any length at a zstd `level`, as a difference from `base`, which may be empty.
    ///
    /// Patches and a site's manifests are stored like this.
    pub fn encode_delta(&self, plain: &[u8], base: &[u8], level: i32) -> io::Result<Vec<u8>> {
        compression::compress_against(plain, base, level).map(|packed| self.seal(packed))
    }

    /// Undoes [`encode_delta`](Self::encode_delta), in no more memory than `size`, the plain length.
    pub fn decode_delta(&self, stored: &[u8], base: &[u8], size: u64) -> Result<Vec<u8>, Cause> {
        compression::decompress_against(&self.unseal(stored)?, base, size)
    }
}
