//! `texture`: PNG, JPEG and TGA to KTX2, in a format that a GPU reads as it is.

mod astc;
mod blocks;
pub(crate) mod decode;
mod image;
mod ktx;
mod resample;

use blocks::Format;
use serde::Deserialize;

use crate::cooker::{keep, refuse};
use crate::{CookError, Cooker, Job, Output, Recipe, Reshape, Role, VideoMemory};

/// The `texture` cooker.
#[derive(Debug)]
pub struct Texture;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    format: Format,
    mips: bool,
    max_size: u32,
    fit: Fit,
    role: Option<Role>,
}

/// What becomes of an image whose sides are no whole number of blocks. WebGL and WebGPU refuse such a texture.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Fit {
    Keep,
    Resize,
    Pad,
}

impl Default for Options {
    fn default() -> Self {
        Self { format: Format::Bc7, mips: true, max_size: decode::MAX_SIDE, fit: Fit::Keep, role: None }
    }
}

impl Options {
    fn of(recipe: Recipe<'_>) -> Result<Self, CookError> {
        let options: Self = recipe.parse_words()?;
        if options.max_size < options.format.block() {
            refuse!("`max_size` is in pixels, and at least a block's {}", options.format.block());
        }
        Ok(Self { role: options.role.or(Some(recipe.role)), ..options })
    }

    /// The size that ships, and how the image gets it. `None` if it is to stay as it is.
    fn size_for(&self, (width, height): (u32, u32)) -> Option<((u32, u32), Option<Reshape>)> {
        let (block, longest) = (self.format.block(), width.max(height));
        let cap = self.max_size / block * block;
        let padded = (width.next_multiple_of(block), height.next_multiple_of(block));
        let scaled = |side: u32| (((side * cap.min(longest) / longest + block / 2) / block).max(1) * block).min(cap);
        let resized = ((scaled(width), scaled(height)), Some(Reshape::Resized));
        match self.fit {
            Fit::Keep if longest <= self.max_size && padded != (width, height) => None,
            _ if longest > cap => Some(resized),
            _ if padded == (width, height) => Some((padded, None)),
            Fit::Pad => Some((padded, Some(Reshape::Padded))),
            Fit::Keep | Fit::Resize => Some(resized),
        }
    }
}

impl Cooker for Texture {
    fn revision(&self) -> &str {
        "texture-2"
    }

    fn resolve(&self, recipe: Recipe<'_>) -> Result<String, CookError> {
        Ok(format!("{:?} {}", Options::of(recipe)?, recipe.is_release))
    }

    fn memory(&self, job: &Job<'_>) -> u64 {
        decode::size(job.bytes).map_or(0, |(width, height)| 12 * u64::from(width) * u64::from(height))
    }

    fn cook(&self, job: &Job<'_>) -> Result<Vec<Output>, CookError> {
        let options = Options::of(job.recipe)?;
        let (format, source) = (options.format, decode::decode(job.bytes)?);
        let role = match options.role.unwrap_or_default() {
            Role::NormalOrColor if source.holds_directions() => Role::Normal,
            Role::NormalOrColor => Role::Color,
            role => role,
        };
        let Some((size, reshape)) = options.size_for(source.size()) else {
            keep!("its sides are no whole number of blocks")
        };
        let sizes = |size: (u32, u32)| mip_sizes(size).take(if options.mips { usize::MAX } else { 1 });
        let before = sizes(source.size()).map(|(width, height)| 4 * u64::from(width) * u64::from(height)).sum();

        let mut image = if reshape == Some(Reshape::Padded) { source.padded(size) } else { source };
        let mut levels = Vec::new();
        for size in sizes(size) {
            if size != image.size() {
                image = resample::resize(&image, size, role);
            }
            if role == Role::Color {
                image.bleed(format.block());
            }
            levels.push(format.encode(&image, role.is_srgb(), job.recipe.is_release)?);
        }
        let video_memory = Some(VideoMemory { before, after: levels.iter().map(|level| level.len() as u64).sum() });
        let bytes = ktx::write(format.vulkan(role.is_srgb()), size, &levels)?;
        Ok(vec![Output { video_memory, reshape, ..Output::new(bytes).format("ktx2") }])
    }
}

fn mip_sizes(size: (u32, u32)) -> impl Iterator<Item = (u32, u32)> {
    std::iter::successors(Some(size), |&(w, h)| (w > 1 || h > 1).then_some(((w / 2).max(1), (h / 2).max(1))))
}
