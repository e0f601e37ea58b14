//! The identity of content.

use std::fmt;

use crate::error::Cause;

/// The first 128 bits of the BLAKE3 hash of plain, uncompressed bytes. It prints as 32 hex digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash([u8; 16]);

impl Hash {
    /// Hashes `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self::truncate(blake3::hash(bytes))
    }

    /// The hash that has these bytes.
    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The hash that prints as `hex`.
    pub fn from_hex(hex: &str) -> Option<Self> {
        let digits = hex.len() == 32 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
        u128::from_str_radix(hex, 16).ok().filter(|_| digits).map(|number| Self(number.to_be_bytes()))
    }

    /// The hash's bytes.
    pub const fn to_bytes(self) -> [u8; 16] {
        self.0
    }

    /// Reports damage unless `found`, the hash of what was read, is this one.
    pub fn check(self, found: Self) -> Result<(), Cause> {
        Cause::unless(self == found, "the content does not match its hash")
    }

    pub(crate) fn truncate(full: blake3::Hash) -> Self {
        Self(std::array::from_fn(|i| full.as_bytes()[i]))
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Makes a [`struct@Hash`] from bytes that come in pieces.
#[derive(Clone, Default)]
pub struct Hasher(blake3::Hasher);

impl Hasher {
    /// Adds more of the same content.
    pub fn update(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.update(bytes);
        self
    }

    /// Adds one field of a key. Its length goes first, so that neighbours cannot run together.
    pub fn field(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.update(&(bytes.len() as u64).to_le_bytes()).update(bytes)
    }

    /// The hash of all that was added.
    pub fn finish(&self) -> Hash {
        Hash::truncate(self.0.finalize())
    }
}

/// A bundle's identity, from the hash and size of each entry.
pub fn content_hash(entries: &[(Hash, u64)]) -> Hash {
    let mut bytes = Vec::with_capacity(entries.len() * 24);
    for (hash, size) in entries {
        bytes.extend(hash.to_bytes());
        bytes.extend(size.to_le_bytes());
    }
    Hash::of(&bytes)
}
