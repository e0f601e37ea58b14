//! An image in memory.

use std::collections::HashSet;

pub(super) type Pixel = [u8; 4];

/// Rows of RGBA, from the top. Neither side is zero.
#[derive(Clone)]
pub(crate) struct Image {
    pub(super) width: usize,
    pub(super) pixels: Vec<Pixel>,
}

impl Image {
    pub(super) fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    pub(super) fn size(&self) -> (u32, u32) {
        (self.width as u32, self.height() as u32)
    }

    /// Whether it has a small palette, or is mostly runs of one colour with hard edges between them.
    pub(super) fn is_pixel_art(&self) -> bool {
        let (mut colors, mut flat, mut hard, mut soft) = (HashSet::new(), 0, 0, 0);
        for pair in self.pixels.windows(2).filter(|pair| pair[1][3] > 0) {
            match (0..4).map(|channel| pair[0][channel].abs_diff(pair[1][channel])).max() {
                Some(0) => flat += 1,
                Some(1..8) => soft += 1,
                _ => hard += 1,
            }
            if pair[0] != pair[1] && colors.insert(pair[1]) && colors.len() > 8192 {
                return false;
            }
        }
        // Every grey photograph has at most 256 colours too.
        let is_grey = colors.iter().all(|it| it[0] == it[1] && it[1] == it[2]);
        colors.len() <= if is_grey { 32 } else { 256 } || hard > 2 * soft && 4 * flat > hard + soft
    }

    /// Repeats the right and bottom edges, so that filtering there finds no new colour.
    pub(super) fn padded(self, (width, height): (u32, u32)) -> Self {
        let at = |x: usize, y: usize| self.pixels[y.min(self.height() - 1) * self.width + x.min(self.width - 1)];
        let rows = (0..height as usize).flat_map(|y| (0..width as usize).map(move |x| at(x, y)));
        Self { width: width as usize, pixels: rows.collect() }
    }

    /// Spreads visible colours `reach` pixels into what is transparent. A GPU blends those pixels in when it filters,
    /// and most editors leave them black.
    pub(super) fn bleed(&mut self, reach: u32) {
        if self.pixels.iter().all(|pixel| pixel[3] > 0) {
            return;
        }
        let (width, height) = (self.width, self.height());
        let around = |at: usize| {
            let (x, y) = (at % width, at / width);
            let columns = x.saturating_sub(1)..(x + 2).min(width);
            (y.saturating_sub(1)..(y + 2).min(height)).flat_map(move |y| columns.clone().map(move |x| y * width + x))
        };
        let mut is_set: Vec<bool> = self.pixels.iter().map(|pixel| pixel[3] > 0).collect();
        let touches = |&at: &usize| !is_set[at] && around(at).any(|near| is_set[near]);
        let mut edge: Vec<usize> = (0..is_set.len()).filter(touches).collect();
        for _ in 0..reach {
            for &at in &edge {
                let (mut sums, mut count) = ([0; 3], 0);
                for near in around(at).filter(|&near| is_set[near]) {
                    (0..3).for_each(|channel| sums[channel] += u32::from(self.pixels[near][channel]));
                    count += 1;
                }
                self.pixels[at][..3].copy_from_slice(&sums.map(|sum| (sum / count) as u8));
            }
            edge.iter().for_each(|&at| is_set[at] = true);
            edge = edge.into_iter().flat_map(around).filter(|&near| !is_set[near]).collect();
            edge.sort_unstable();
            edge.dedup();
        }
    }
}
