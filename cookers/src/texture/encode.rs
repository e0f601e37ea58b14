//! Encodes an image in the rule's format, decodes the result, and checks it against the bound.

use super::blocks::{BLOCK_BYTES, Codec};
use super::coverage::Coverage;
use super::image::{Image, Pixel};
use super::ktx::Ktx;
use super::options::{Format, Options};
use super::{basis, resample, webp};
use crate::cooker::keep;
use crate::{CookError, Evidence, Role, Usage};

/// Each quality to try if the rule states none, with the error past which the next is tried. libwebp's default is first.
const WEBP_QUALITIES: [(u8, f64); 2] = [(75, 8.0), (80, f64::INFINITY)];
/// Lossy WebP makes a photograph or a painting at least so many times smaller. A table, a map of regions or another
/// image that a program has made compresses about as well without loss, and a game may read its exact colours.
const LEAST_LOSSY_GAIN: usize = 2;
const ETC1S_QUALITY: u8 = 50;

/// An image that is ready to encode.
pub(super) struct Prepared<'a> {
    /// At the size that ships.
    pub image: Image,
    pub options: &'a Options,
    /// With what the pixels have shown.
    pub usage: Usage,
    /// The source's, if its alpha is tested.
    pub coverage: Option<Coverage>,
    pub is_resized: bool,
    pub is_thorough: bool,
}

impl Prepared<'_> {
    /// The first of the format's encodings that is within the bound.
    pub fn encode(&self) -> Result<Vec<u8>, CookError> {
        let (format, is_srgb) = (self.options.format, self.usage.role.is_srgb());
        let file = match (format, format.blocks()) {
            (_, Some(format)) => self.blocks(Codec { format, is_srgb, is_thorough: self.is_thorough })?,
            (Format::Webp, _) => self.webp()?,
            (Format::Etc1s, _) => self.etc1s()?,
            // ETC1S mixes the channels, which spoils normals and packed maps, and it blurs hard edges.
            (Format::Basis, _) if is_srgb && !self.is_pixel_art() => {
                self.etc1s()?.map_or_else(|| self.uastc(), |file| Ok(Some(file)))?
            }
            _ => self.uastc()?,
        };
        match file {
            Some(file) => Ok(file),
            None => keep!("the format would change its pixels by more than `max_error`"),
        }
    }

    /// What the result takes on the GPU. For Basis that is as BC7 or ASTC.
    pub fn video_memory(&self) -> u64 {
        let side = self.options.format.block_side();
        let bytes = if side == 1 { 4 } else { BLOCK_BYTES as u64 };
        let blocks = |(width, height): (u32, u32)| u64::from(width.div_ceil(side)) * u64::from(height.div_ceil(side));
        bytes * mip_sizes(self.image.size(), self.options).map(blocks).sum::<u64>()
    }

    fn blocks(&self, codec: Codec) -> Result<Option<Vec<u8>>, CookError> {
        let mut levels = Vec::new();
        for level in self.levels() {
            levels.push(codec.encode(&level)?);
            if levels.len() == 1 && !self.is_within_bound(&level, &codec.decode(&levels[0], level.size())?) {
                return Ok(None);
            }
        }
        Ok(Some(Ktx::native(codec.vulkan(), levels)?.write(self.image.size())))
    }

    fn uastc(&self) -> Result<Option<Vec<u8>>, CookError> {
        let levels = self
            .levels()
            .map(|level| basis::uastc(&level, self.options.quality, self.is_thorough))
            .collect::<Result<_, _>>()?;
        let has_alpha = self.image.pixels.iter().any(|pixel| pixel[3] < u8::MAX);
        Ok(self.checked_basis(Ktx::uastc(levels, self.usage.role.is_srgb(), has_alpha)))
    }

    fn etc1s(&self) -> Result<Option<Vec<u8>>, CookError> {
        let (quality, is_srgb) = (self.options.quality.unwrap_or(ETC1S_QUALITY), self.usage.role.is_srgb());
        Ok(self.checked_basis(Ktx::etc1s(basis::etc1s(self.levels(), quality, is_srgb)?, is_srgb)))
    }

    fn checked_basis(&self, ktx: Ktx) -> Option<Vec<u8>> {
        let file = ktx.write(self.image.size());
        self.is_within_bound(&self.levels().next()?, &basis::decode(&file)?).then_some(file)
    }

    /// What lossy WebP would spoil is stored without loss.
    fn webp(&self) -> Result<Option<Vec<u8>>, CookError> {
        let (mut image, size) = (self.image.clone(), self.image.size());
        self.coverage.filter(|_| self.is_resized).into_iter().for_each(|it| it.restore(&mut image));
        let is_lossless = self.options.lossless.unwrap_or_else(|| self.may_be_read_as_numbers() || self.is_pixel_art());
        let lossy = if is_lossless { None } else { self.lossy_webp()? };
        if lossy.is_some() && (self.usage.is_in_gltf || self.options.lossless.is_some()) {
            return Ok(lossy);
        }
        let exact = webp::encode(&image, None, self.is_thorough)?;
        let lossy = lossy.filter(|lossy| LEAST_LOSSY_GAIN * lossy.len() < exact.len());
        Ok(lossy.or_else(|| (webp::decode(&exact, size) == Some(image.pixels)).then_some(exact)))
    }

    fn lossy_webp(&self) -> Result<Option<Vec<u8>>, CookError> {
        let level = self.finish(self.image.clone(), self.is_resized);
        let stated = self.options.quality.map(|quality| vec![(quality, f64::INFINITY)]);
        for (quality, bound) in stated.unwrap_or(WEBP_QUALITIES.into()) {
            let (file, bound) =
                (webp::encode(&level, Some(quality), self.is_thorough)?, bound.min(self.options.max_error));
            if webp::decode(&file, level.size()).is_some_and(|pixels| self.is_within(bound, &level, &pixels)) {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// A game may build its terrain from a height map. Only a material shows that data is just drawn.
    fn may_be_read_as_numbers(&self) -> bool {
        let Usage { role, evidence, is_in_gltf, .. } = self.usage;
        !is_in_gltf && (role == Role::Data || evidence == Evidence::VagueName)
    }

    fn is_pixel_art(&self) -> bool {
        self.usage.is_unfiltered || self.image.is_pixel_art()
    }

    /// Each level is made from the one before, as that was before [`Self::finish`].
    fn levels(&self) -> impl Iterator<Item = Image> {
        let mut last: Option<Image> = None;
        mip_sizes(self.image.size(), self.options).map(move |size| {
            if size == self.image.size() {
                return self.finish(self.image.clone(), self.is_resized);
            }
            let level = resample::resize(last.as_ref().unwrap_or(&self.image), size, self.usage.role);
            self.finish(last.insert(level).clone(), true)
        })
    }

    fn finish(&self, mut level: Image, is_resized: bool) -> Image {
        self.coverage.filter(|_| is_resized).into_iter().for_each(|coverage| coverage.restore(&mut level));
        if self.usage.role == Role::Color {
            level.bleed(self.options.format.block_side().max(4));
        }
        level
    }

    fn is_within_bound(&self, wanted: &Image, decoded: &[Pixel]) -> bool {
        self.is_within(self.options.max_error, wanted, decoded)
    }

    /// Where alpha is transparency, an error in colour counts as much as it shows, and clear pixels thin out no error.
    fn is_within(&self, bound: f64, wanted: &Image, decoded: &[Pixel]) -> bool {
        let (mut squares, mut weights) = ([0u64; 4], 0);
        for (wanted, decoded) in wanted.pixels.iter().zip(decoded) {
            let square = |channel: usize| u64::from(wanted[channel].abs_diff(decoded[channel])).pow(2);
            let weight = if self.usage.role == Role::Color { u64::from(wanted[3]) } else { 1 };
            squares[0] += weight * square(0);
            squares[1] += weight * square(1);
            squares[2] += weight * square(2);
            squares[3] += square(3);
            weights += weight;
        }
        let is_small = |square: u64, count: u64| square as f64 <= bound.powi(2) * count as f64;
        decoded.len() == wanted.pixels.len()
            && squares[..3].iter().all(|&square| is_small(square, weights))
            && is_small(squares[3], decoded.len() as u64)
    }
}

pub(super) fn mip_sizes(size: (u32, u32), options: &Options) -> impl Iterator<Item = (u32, u32)> + use<> {
    let has_mips = options.mips;
    let halve = move |&(w, h): &(u32, u32)| (has_mips && (w > 1 || h > 1)).then_some(((w / 2).max(1), (h / 2).max(1)));
    std::iter::successors(Some(size), halve)
}
