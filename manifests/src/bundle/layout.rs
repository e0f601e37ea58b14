//! The fixed-size records of a bundle file.

use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::codec::Codec;
use crate::header::Header;

/// A bundle without a key keeps version 1, which every release reads.
pub(crate) fn header(codec: &Codec) -> Header {
    Header { magic: *b"BALERBUN", version: 1 + u32::from(codec.key().is_some()), kind: "bundle" }
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct FrameRecord {
    pub stored_len: U32,
    /// With [`Self::CHUNK`] and [`Self::CONTINUES`] in its top bits.
    pub plain_len: U32,
    pub crc: U32,
}

impl FrameRecord {
    /// The frame is one of several in its entry, so the index has a hash for it.
    pub const CHUNK: u32 = 1 << 31;
    /// The frame belongs to the same entry as the one before it.
    pub const CONTINUES: u32 = 1 << 30;
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Footer {
    pub content_hash: [u8; 16],
    pub frames: U32,
    pub chunks: U32,
    /// Of the index and the fields above.
    pub crc: U32,
}
