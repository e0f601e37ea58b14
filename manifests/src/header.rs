//! The twelve bytes that open each binary format.

use crate::Cause;

/// A format's magic number and the newest version that this release knows.
pub struct Header {
    /// The first eight bytes.
    pub magic: [u8; 8],
    /// What is written, and the newest that is read.
    pub version: u32,
    /// The format's name in messages.
    pub kind: &'static str,
}

impl Header {
    /// The header's length in bytes.
    pub const LEN: usize = 12;

    /// The header as it is stored.
    pub fn to_bytes(&self) -> [u8; Self::LEN] {
        let mut bytes = [0; Self::LEN];
        bytes[..8].copy_from_slice(&self.magic);
        bytes[8..].copy_from_slice(&self.version.to_le_bytes());
        bytes
    }

    /// Whether `bytes` start with just this version.
    pub fn starts(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(&self.to_bytes())
    }

    /// Checks the header at the start of `bytes`, and returns what follows it.
    pub fn strip<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], Cause> {
        if bytes.len() < Self::LEN && bytes.iter().zip(self.magic).all(|(&a, b)| a == b) {
            return Err(Cause::Damaged("it is truncated"));
        }
        let after_magic = bytes.strip_prefix(&self.magic);
        let (version, rest) = after_magic.and_then(<[u8]>::split_first_chunk).ok_or(Cause::NotA(self.kind))?;
        Cause::known_version(u32::from_le_bytes(*version), self.version)?;
        Ok(rest)
    }
}
