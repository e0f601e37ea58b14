//! Resizes by averaging areas. It counts in whole numbers, so every machine gets the same pixels.

use std::sync::LazyLock;

use rayon::prelude::*;

use super::image::{Image, Pixel};
use crate::Role;

/// The light of each sRGB value, out of 65,535.
static LIGHT: LazyLock<[u64; 256]> = LazyLock::new(|| {
    let light = |value: f64| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    std::array::from_fn(|value| (light(value as f64 / 255.0) * 65535.0).round() as u64)
});

/// The source pixels that one new pixel covers along one axis, each with how much of it.
type Cover = Vec<(usize, u64)>;

pub(super) fn resize(image: &Image, (width, height): (u32, u32), role: Role) -> Image {
    let (columns, rows) = (covers(image.width, width as usize), covers(image.height(), height as usize));
    let mut pixels = vec![Pixel::default(); columns.len() * rows.len()];
    pixels.par_chunks_mut(columns.len()).zip(&rows).with_min_len(16).for_each(|(pixels, row)| {
        pixels.iter_mut().zip(&columns).for_each(|(pixel, column)| *pixel = average(image, column, row, role));
    });
    Image { width: columns.len(), pixels }
}

fn covers(old: usize, new: usize) -> Vec<Cover> {
    let cover = |start: usize, end: usize| {
        let overlap = |pixel: usize| (pixel, (end.min((pixel + 1) * new) - start.max(pixel * new)) as u64);
        (start / new..end.div_ceil(new)).map(overlap).collect()
    };
    (0..new).map(|pixel| cover(pixel * old, (pixel + 1) * old)).collect()
}

fn average(image: &Image, columns: &Cover, rows: &Cover, role: Role) -> Pixel {
    let light = &*LIGHT;
    let (mut colour, mut colour_weight, mut alpha, mut area) = ([0; 3], 0, 0, 0);
    for &(y, height) in rows {
        for &(x, width) in columns {
            let (pixel, share) = (image.pixels[y * image.width + x], width * height);
            // A transparent pixel counts only where all are, so its colour cannot darken an edge.
            let weight = if role == Role::Color { share * (u64::from(pixel[3]) * 1024).max(1) } else { share };
            for (sum, &value) in colour.iter_mut().zip(&pixel) {
                *sum += weight * if role.is_srgb() { light[usize::from(value)] } else { u64::from(value) * 257 };
            }
            (colour_weight, alpha, area) = (colour_weight + weight, alpha + share * u64::from(pixel[3]), area + share);
        }
    }
    let mean = colour.map(|sum| sum / colour_weight);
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
    [red, green, blue, ((alpha + area / 2) / area) as u8]
}
