//! Shorthands for the default [`Codec`].

use std::io::{self, Write};

pub use crate::bundle::each_chunk;
use crate::bundle::{BundleWriter, Codec};
use crate::{Cause, Hash};

/// As [`Codec::encode_delta`].
pub fn compress(plain: &[u8], base: &[u8], level: i32) -> io::Result<Vec<u8>> {
    Codec::default().encode_delta(plain, base, level)
}

/// As [`Codec::decode_delta`].
pub fn decompress(stored: &[u8], base: &[u8], size: u64) -> Result<Vec<u8>, Cause> {
    Codec::default().decode_delta(stored, base, size)
}

/// As [`BundleWriter::add_streamed`].
pub fn pack_content<E>(
    writer: &mut BundleWriter<impl Write>,
    size: u64,
    read: impl FnMut(u64, u64, &mut Vec<u8>) -> Result<(), E>,
    blame: impl Fn(io::Error) -> E,
) -> Result<Hash, E> {
    writer.add_streamed(&Codec::default(), size, read, blame)
}
