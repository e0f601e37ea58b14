//! The formats that a GPU reads as they are. Blocks are independent, so how threads share them changes no byte.

use basisu::fastenc::bc7f::{fast_pack_bc7_auto_rgba, flags};
use rayon::prelude::*;

use super::astc;
use super::image::{Image, Pixel};
use crate::CookError;

/// Each of these formats has blocks of this many bytes.
pub(super) const BLOCK_BYTES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Blocks {
    Bc7,
    Astc4,
    Astc6,
    Astc8,
}

/// How blocks are encoded.
#[derive(Clone, Copy)]
pub(super) struct Codec {
    pub format: Blocks,
    pub is_srgb: bool,
    pub is_thorough: bool,
}

impl Blocks {
    /// In pixels.
    pub fn side(self) -> u32 {
        match self {
            Self::Bc7 | Self::Astc4 => 4,
            Self::Astc6 => 6,
            Self::Astc8 => 8,
        }
    }
}

impl Codec {
    pub fn vulkan(self) -> ktx2::Format {
        use ktx2::Format as Vulkan;
        let (linear, srgb) = match self.format {
            Blocks::Bc7 => (Vulkan::BC7_UNORM_BLOCK, Vulkan::BC7_SRGB_BLOCK),
            Blocks::Astc4 => (Vulkan::ASTC_4x4_UNORM_BLOCK, Vulkan::ASTC_4x4_SRGB_BLOCK),
            Blocks::Astc6 => (Vulkan::ASTC_6x6_UNORM_BLOCK, Vulkan::ASTC_6x6_SRGB_BLOCK),
            Blocks::Astc8 => (Vulkan::ASTC_8x8_UNORM_BLOCK, Vulkan::ASTC_8x8_SRGB_BLOCK),
        };
        if self.is_srgb { srgb } else { linear }
    }

    pub fn encode(self, image: &Image) -> Result<Vec<u8>, CookError> {
        let (side, width) = (self.format.side() as usize, image.width);
        let row_bytes = width.div_ceil(side) * BLOCK_BYTES;
        let mut encoded = vec![0; row_bytes * image.height().div_ceil(side)];
        let bands = image.pixels.par_chunks(width * side).zip(encoded.par_chunks_mut(row_bytes));
        bands.try_for_each(|(band, out)| {
            if self.format != Blocks::Bc7 {
                return astc::encode(band, width, self.astc(), out);
            }
            encode_bc7(band, width, self.is_thorough, out);
            Ok(())
        })?;
        Ok(encoded)
    }

    /// The sides are whole numbers of blocks.
    pub fn decode(self, encoded: &[u8], (width, height): (u32, u32)) -> Result<Vec<Pixel>, CookError> {
        let (side, width) = (self.format.side() as usize, width as usize);
        let mut pixels = vec![Pixel::default(); width * height as usize];
        let bands = pixels.par_chunks_mut(width * side).zip(encoded.par_chunks(width / side * BLOCK_BYTES));
        bands.try_for_each(|(band, blocks)| {
            if self.format != Blocks::Bc7 {
                return astc::decode(blocks, self.astc(), band, width);
            }
            for (block, left) in blocks.chunks(BLOCK_BYTES).zip((0..).step_by(4)) {
                bcdec_rs::bc7(block, band[left..].as_flattened_mut(), 4 * width);
            }
            Ok(())
        })?;
        Ok(pixels)
    }

    fn astc(self) -> astc::Settings {
        astc::Settings { block: self.format.side(), is_srgb: self.is_srgb, is_thorough: self.is_thorough }
    }
}

fn encode_bc7(band: &[Pixel], width: usize, is_thorough: bool, out: &mut [u8]) {
    let last_row = band.len() / width - 1;
    let shortcuts = if is_thorough { flags::USE_TRIVIAL_MODE6 } else { 0 };
    for (block, left) in out.as_chunks_mut().0.iter_mut().zip((0..).step_by(4)) {
        let pixels = std::array::from_fn(|at| band[last_row.min(at / 4) * width + (left + at % 4).min(width - 1)]);
        fast_pack_bc7_auto_rgba(block, &pixels, flags::DEFAULT_PARTIALLY_ANALYTICAL & !shortcuts);
    }
}
