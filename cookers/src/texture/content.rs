//! Decides how an image is treated, from how it is used and what its pixels look like.

use super::image::Pixel;
use crate::{Evidence, Role, Usage};

/// Counts of an image's pixels.
#[derive(Default)]
pub(super) struct Statistics {
    all: u64,
    /// Those whose four channels add up to one, as a terrain's weights do.
    weights: u64,
    /// Those with an alpha of zero, and how many of them are black and white.
    hidden: u64,
    hidden_black: u64,
    hidden_white: u64,
    /// Those with an alpha between zero and one, and how many of them are not black.
    translucent: u64,
    translucent_colored: u64,
    /// Those that are brighter than their alpha, which premultiplied ones are not.
    straight: u64,
    /// Of those that are not hidden: the greys, the vectors of length one, and the sum of each channel.
    greys: u64,
    directions: u64,
    sums: [u64; 3],
}

impl Statistics {
    pub fn add(&mut self, row: &[Pixel]) {
        self.all += row.len() as u64;
        for &[red, green, blue, alpha] in row {
            let [red, green, blue, alpha] = [red as i32, green as i32, blue as i32, alpha as i32];
            let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
            self.weights += u64::from((red + green + blue + alpha - 255).abs() <= 8);
            self.straight += u64::from(most > alpha);
            if alpha == 0 {
                self.hidden += 1;
                self.hidden_black += u64::from(most == 0);
                self.hidden_white += u64::from(least == 255);
                continue;
            }
            self.translucent += u64::from(alpha < 255);
            self.translucent_colored += u64::from(alpha < 255 && most > 0);
            self.greys += u64::from(most - least <= 3);
            let square = (2 * red - 255).pow(2) + (2 * green - 255).pow(2) + (2 * blue - 255).pow(2);
            self.directions += u64::from((230 * 230..280 * 280).contains(&square));
            self.sums = [self.sums[0] + red as u64, self.sums[1] + green as u64, self.sums[2] + blue as u64];
        }
    }

    /// `usage`, with what the pixels add to it. The role is then never [`Role::NormalOrColor`], and the evidence is
    /// [`Evidence::VagueName`] only if the colour space is still in doubt.
    pub fn refine(&self, usage: Usage) -> Usage {
        let mut refined = usage;
        match (usage.role, usage.evidence) {
            (Role::NormalOrColor, _) => {
                let (is_level, blue) = (self.lean() < 24, self.mean(2));
                match () {
                    () if is_level && self.holds_directions() => refined.role = Role::Normal,
                    // Some hold only two channels, or are not normalised.
                    () if is_level && !(1..180).contains(&blue) => refined.role = Role::Data,
                    () if self.holds_directions() => {
                        (refined.role, refined.evidence) = (Role::Color, Evidence::VagueName)
                    }
                    () => (refined.role, refined.evidence) = (Role::Color, Evidence::Nothing),
                }
            }
            (_, Evidence::VagueName) if self.is_mostly(self.greys) => {}
            (Role::Color, Evidence::Nothing | Evidence::VagueName) => match () {
                () if self.holds_directions() && self.lean() < 10 && self.mean(2) > 200 => refined.role = Role::Normal,
                () if self.holds_weights() => refined.role = Role::Data,
                () => refined.evidence = Evidence::Nothing,
            },
            _ => {}
        }
        if !refined.role.is_srgb() {
            refined.evidence = refined.evidence.max(Evidence::Name);
        } else if refined.role == Role::Color && usage.evidence < Evidence::Material {
            // With no half tones it is a cutout, which engines test at one half.
            refined.alpha_cutoff = usage.alpha_cutoff.or((self.hidden > 0 && self.translucent == 0).then_some(128));
            if !self.may_be_painted() {
                refined.role = Role::Opaque;
            }
        }
        refined
    }

    /// Whether what lies under zero alpha is only an editor's filler. Premultiplied black must stay too.
    fn may_be_painted(&self) -> bool {
        let is_premultiplied = self.straight == 0 && self.translucent_colored > 0;
        self.hidden == self.hidden_black + self.hidden_white && !is_premultiplied
    }

    fn holds_directions(&self) -> bool {
        self.is_mostly(self.directions)
    }

    fn holds_weights(&self) -> bool {
        10 * self.weights > 9 * self.all && 10 * (self.hidden + self.translucent) > self.all
    }

    /// How far the mean direction is from straight out of the surface, of 128.
    fn lean(&self) -> u64 {
        self.mean(0).abs_diff(128).max(self.mean(1).abs_diff(128))
    }

    fn mean(&self, channel: usize) -> u64 {
        self.sums[channel] / (self.all - self.hidden).max(1)
    }

    fn is_mostly(&self, count: u64) -> bool {
        10 * count > 9 * (self.all - self.hidden)
    }
}
