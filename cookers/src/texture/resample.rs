//! Resizes by averaging areas. It counts in whole numbers, so every machine gets the same pixels.

use std::sync::LazyLock;

use super::image::{Image, Pixel};
use crate::Role;

/// The light of each sRGB value, out of 65,535.
static LIGHT: LazyLock<[u64; 256]> = LazyLock::new(|| {
    let light = |value: f64| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    std::array::from_fn(|value| (light(value as f64 / 255.0) * 65535.0).round() as u64)
});

/// Takes an image's rows from the top, and holds only the result.
pub(super) struct Resampler {
    role: Role,
    /// Each stored value, as it is averaged.
    values: [u64; 256],
    /// For each new column, the old columns that it covers, each with how much of it.
    columns: Vec<Vec<(usize, u64)>>,
    /// An old row is `new_height` units high, and a new one `old_height`.
    old_height: u64,
    new_height: u64,
    /// The row in the making, and how many of its units are filled.
    sums: Vec<Sum>,
    filled: u64,
    pixels: Vec<Pixel>,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    color: [u64; 3],
    color_weight: u64,
    alpha: u64,
    area: u64,
}

pub(super) fn resize(image: &Image, size: (u32, u32), role: Role) -> Image {
    let mut resampler = Resampler::new(image.size(), size, role);
    image.pixels.chunks(image.width).for_each(|row| resampler.add(row));
    resampler.finish()
}

impl Resampler {
    pub fn new(from: (u32, u32), to: (u32, u32), role: Role) -> Self {
        let (old, new) = (from.0 as usize, to.0 as usize);
        let cover = |start: usize, end: usize| {
            let overlap = |pixel: usize| (pixel, (end.min((pixel + 1) * new) - start.max(pixel * new)) as u64);
            (start / new..end.div_ceil(new)).map(overlap).collect()
        };
        Self {
            role,
            values: if role.is_srgb() { *LIGHT } else { std::array::from_fn(|value| value as u64 * 257) },
            columns: (0..new).map(|pixel| cover(pixel * old, (pixel + 1) * old)).collect(),
            old_height: from.1.into(),
            new_height: to.1.into(),
            sums: vec![Sum::default(); new],
            filled: 0,
            pixels: Vec::new(),
        }
    }

    pub fn add(&mut self, row: &[Pixel]) {
        let mut left = self.new_height;
        while left > 0 {
            let height = left.min(self.old_height - self.filled);
            for (sum, column) in self.sums.iter_mut().zip(&self.columns) {
                for &(x, width) in column {
                    let ([red, green, blue, alpha], share) = (row[x], width * height);
                    // A transparent pixel counts only where all are, so its colour cannot darken an edge.
                    let weight = share * if self.role == Role::Color { (u64::from(alpha) * 1024).max(1) } else { 1 };
                    sum.color[0] += weight * self.values[usize::from(red)];
                    sum.color[1] += weight * self.values[usize::from(green)];
                    sum.color[2] += weight * self.values[usize::from(blue)];
                    sum.color_weight += weight;
                    sum.alpha += share * u64::from(alpha);
                    sum.area += share;
                }
            }
            (left, self.filled) = (left - height, (self.filled + height) % self.old_height);
            if self.filled == 0 {
                self.pixels.extend(self.sums.iter_mut().map(|sum| std::mem::take(sum).mean(self.role, &self.values)));
            }
        }
    }

    pub fn finish(self) -> Image {
        Image { width: self.columns.len(), pixels: self.pixels }
    }
}

impl Sum {
    fn mean(self, role: Role, light: &[u64; 256]) -> Pixel {
        let mean = self.color.map(|sum| sum / self.color_weight);
        let [red, green, blue] = match role {
            Role::Color | Role::Opaque => mean.map(|mean| {
                let above = light.partition_point(|&it| it < mean).clamp(1, 255);
                (above - usize::from(2 * mean < light[above - 1] + light[above])) as u8
            }),
            Role::Data => mean.map(|mean| ((mean + 128) / 257) as u8),
            Role::Normal | Role::NormalOrColor => {
                let direction = mean.map(|mean| mean as f32 / 32767.5 - 1.0);
                let length = direction.iter().map(|it| it * it).sum::<f32>().sqrt();
                direction.map(|it| (it / length * 127.5 + 128.0) as u8)
            }
        };
        [red, green, blue, ((self.alpha + self.area / 2) / self.area) as u8]
    }
}
