//! Keeps the share of an image that passes an alpha test. Averaging alone would make thin leaves vanish in the mips.

use super::image::{Image, Pixel};

/// How far from the cutoff bent values stay, so that an encoder's error does not carry them across it.
const MARGIN: usize = 8;

/// How much of an image an alpha test draws.
#[derive(Clone, Copy)]
pub(super) struct Coverage {
    cutoff: u8,
    drawn: u64,
    all: u64,
}

impl Coverage {
    pub fn new(cutoff: u8) -> Self {
        Self { cutoff, drawn: 0, all: 0 }
    }

    pub fn add(&mut self, row: &[Pixel]) {
        self.drawn += row.iter().filter(|pixel| pixel[3] >= self.cutoff).count() as u64;
        self.all += row.len() as u64;
    }

    /// Bends the alpha of a smaller copy until the test draws about as much of it. Clear and opaque stay as they are.
    pub fn restore(self, image: &mut Image) {
        let mut at_least = [0u64; 256];
        image.pixels.iter().for_each(|pixel| at_least[usize::from(pixel[3])] += 1);
        (0..255).rev().for_each(|alpha| at_least[alpha] += at_least[alpha + 1]);
        let cutoff = usize::from(self.cutoff);
        let miss = |&alpha: &usize| {
            ((at_least[alpha] * self.all).abs_diff(self.drawn * image.pixels.len() as u64), alpha.abs_diff(cutoff))
        };
        // Drawing nothing may be nearest, but is the very fault.
        let candidates = (1..256).filter(|&alpha| at_least[alpha] > 0 || self.drawn == 0);
        let Some(threshold) = candidates.min_by_key(miss).filter(|&it| it != cutoff) else { return };
        let (below, above) = (cutoff.saturating_sub(MARGIN), (cutoff + MARGIN).min(255));
        let bend = |alpha: usize| match alpha.checked_sub(threshold) {
            _ if alpha == 255 => 255,
            Some(excess) => above + excess * (255 - above) / (255 - threshold),
            None => alpha * below / threshold,
        };
        let bent: [u8; 256] = std::array::from_fn(|alpha| bend(alpha) as u8);
        image.pixels.iter_mut().for_each(|pixel| pixel[3] = bent[usize::from(pixel[3])]);
    }
}
