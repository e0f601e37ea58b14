//! The GPU formats, and their encoders. Blocks are independent, so how threads share them changes no byte.

use ctt_bc7f::bindings::{cPackBC7FlagDefaultNonAnalytical, cPackBC7FlagDefaultPartiallyAnalytical};
use rayon::prelude::*;
use serde::Deserialize;

use super::astc;
use super::image::{Image, Pixel};
use crate::CookError;

/// Each of these formats has blocks of this many bytes.
pub(super) const BLOCK_BYTES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub(super) enum Format {
    #[serde(rename = "bc7")]
    Bc7,
    #[serde(rename = "astc", alias = "astc-4x4", alias = "astc4x4")]
    Astc4,
    #[serde(rename = "astc-6x6", alias = "astc6x6")]
    Astc6,
    #[serde(rename = "astc-8x8", alias = "astc8x8")]
    Astc8,
}

impl Format {
    /// The side of a block, in pixels.
    pub fn block(self) -> u32 {
        match self {
            Self::Bc7 | Self::Astc4 => 4,
            Self::Astc6 => 6,
            Self::Astc8 => 8,
        }
    }

    pub fn vulkan(self, is_srgb: bool) -> ktx2::Format {
        use ktx2::Format as Vulkan;
        let (linear, srgb) = match self {
            Self::Bc7 => (Vulkan::BC7_UNORM_BLOCK, Vulkan::BC7_SRGB_BLOCK),
            Self::Astc4 => (Vulkan::ASTC_4x4_UNORM_BLOCK, Vulkan::ASTC_4x4_SRGB_BLOCK),
            Self::Astc6 => (Vulkan::ASTC_6x6_UNORM_BLOCK, Vulkan::ASTC_6x6_SRGB_BLOCK),
            Self::Astc8 => (Vulkan::ASTC_8x8_UNORM_BLOCK, Vulkan::ASTC_8x8_SRGB_BLOCK),
        };
        if is_srgb { srgb } else { linear }
    }

    pub fn encode(self, image: &Image, is_srgb: bool, is_thorough: bool) -> Result<Vec<u8>, CookError> {
        let (block, width) = (self.block() as usize, image.width);
        let row_bytes = width.div_ceil(block) * BLOCK_BYTES;
        let mut encoded = vec![0; row_bytes * image.height().div_ceil(block)];
        let bands = image.pixels.par_chunks(width * block).zip(encoded.par_chunks_mut(row_bytes));
        bands.try_for_each(|(band, out)| {
            if self != Self::Bc7 {
                return astc::encode(band, width, astc::Settings { block: self.block(), is_srgb, is_thorough }, out);
            }
            bc7(band, width, is_thorough, out);
            Ok(())
        })?;
        Ok(encoded)
    }
}

fn bc7(band: &[Pixel], width: usize, is_thorough: bool, out: &mut [u8]) {
    let last_row = band.len() / width - 1;
    let mut blocks = Vec::with_capacity(4 * (width + 3));
    for left in (0..width).step_by(4) {
        blocks.extend((0..16).map(|at| band[last_row.min(at / 4) * width + (left + at % 4).min(width - 1)]));
    }
    let flags = if is_thorough { cPackBC7FlagDefaultNonAnalytical } else { cPackBC7FlagDefaultPartiallyAnalytical };
    ctt_bc7f::compress_blocks_into(blocks.as_flattened(), out, flags);
}
