//! Compressed streams in a file, such as the members of a zip, the pixels of a PNG and the blocks of a Unity bundle.
//!
//! A small edit changes all of a stream's bytes. So a patch makes the stream's plain bytes and a *recipe*, from which
//! the player's machine packs the very same stream again.

mod block_codecs;
mod deflate;
mod find;
mod png;
mod repack;
mod unity;

pub use find::{Found, find};
pub use repack::{MOST_TABLE, Piece, PlainStream, Repacker, Table};
pub use unity::{is_unity_lzma, unity_blocks, unity_content};

use crate::Malformed;
use crate::bytes::Input;
use block_codecs::{LZ4_SETTINGS, ZSTD_SETTINGS};

/// The most bytes in a stream as it is stored.
pub const MOST_PACKED: usize = 16 << 20;
/// The most plain bytes in a stream, which is enough for 4,096 by 4,096 pixels.
pub const MOST_PLAIN: usize = 65 << 20;

/// How a stream is compressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Deflate, with nothing around it.
    Deflate,
    /// A PNG's `IDAT` chunks.
    Png,
    /// One LZ4 block.
    Lz4,
    /// One zstd frame.
    Zstd,
}

/// A stream that has been unpacked.
pub struct Unpacked<'a> {
    /// Its plain bytes.
    pub plain: Vec<u8>,
    /// How many bytes it took.
    pub len: usize,
    format: Format,
    packed: &'a [u8],
}

impl Format {
    /// In the order of their stored numbers.
    pub const ALL: [Self; 4] = [Self::Deflate, Self::Png, Self::Lz4, Self::Zstd];

    /// Unpacks the stream that `packed` starts with. An LZ4 block must be all of it.
    pub fn unpack(self, packed: &[u8]) -> Result<Unpacked<'_>, Malformed> {
        let packed = &packed[..packed.len().min(MOST_PACKED)];
        let (plain, len) = match self {
            Self::Deflate => deflate::inflate(packed)?,
            Self::Png => {
                let chunks = png::Chunks::read(packed)?;
                let (plain, len) = deflate::inflate(chunks.deflated())?;
                Malformed::unless(len == chunks.deflated().len() && chunks.has_checksum_of(&plain))?;
                (plain, chunks.len)
            }
            Self::Lz4 => (block_codecs::unpack_lz4(packed)?, packed.len()),
            Self::Zstd => block_codecs::unpack_zstd(packed)?,
        };
        Ok(Unpacked { plain, len, format: self, packed: &packed[..len] })
    }

    /// Packs `plain` as the stream that `recipe` was made from.
    pub fn pack(self, plain: &[u8], recipe: &[u8]) -> Result<Vec<u8>, Malformed> {
        let mut recipe = Input(recipe);
        let setting = recipe.byte()?;
        let deflate = |recipe: Input<'_>| deflate::deflate(plain, setting, recipe);
        match self {
            Self::Deflate => deflate(recipe),
            Self::Png => png::pack(plain, recipe, deflate),
            Self::Lz4 => block_codecs::pack_lz4(plain, setting),
            Self::Zstd => block_codecs::pack_zstd(plain, setting),
        }
    }
}

impl Unpacked<'_> {
    /// The encoder's setting, if one is known that packs this stream again. The `likely` one is tried first.
    pub fn setting(&self, likely: Option<u8>) -> Result<u8, Malformed> {
        let profile = |packed: &[u8]| deflate::choose_profile(packed, &self.plain, likely.unwrap_or(0));
        let fits = |&level: &u8| self.format.pack(&self.plain, &[level]).is_ok_and(|packed| packed == self.packed);
        match self.format {
            Format::Deflate => profile(self.packed),
            Format::Png => profile(png::Chunks::read(self.packed)?.deflated()),
            Format::Lz4 => likely.into_iter().chain(LZ4_SETTINGS).find(fits).ok_or(Malformed),
            Format::Zstd => likely.into_iter().chain(ZSTD_SETTINGS).find(fits).ok_or(Malformed),
        }
    }

    /// What [`Format::pack`] needs besides the plain bytes. It starts with `setting`.
    pub fn recipe(&self, setting: u8) -> Result<Vec<u8>, Malformed> {
        let mut recipe = vec![setting];
        match self.format {
            Format::Deflate => deflate::write_recipe(self.packed, &self.plain, setting, &mut recipe)?,
            Format::Png => {
                let chunks = png::Chunks::read(self.packed)?;
                chunks.write_recipe(&mut recipe);
                deflate::write_recipe(chunks.deflated(), &self.plain, setting, &mut recipe)?;
            }
            Format::Lz4 | Format::Zstd => {}
        }
        Ok(recipe)
    }
}
