//! The `png` cooker.

use std::io::Cursor;

use png::ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};
use proptest::prelude::*;

use crate::image_files::{cook_by, png_info, raw_png};
use crate::support::{noise, seeded};
use crate::{number, sample};

/// Each chunk but the pixel data, and the values as they are stored.
fn parts(file: &[u8]) -> (Vec<&[u8]>, Vec<u8>) {
    let (mut chunks, mut rest) = (Vec::new(), &file[8..]);
    while !rest.is_empty() {
        chunks.push(rest.split_off(..12 + (number(rest, 0) as u32).swap_bytes() as usize).unwrap());
    }
    chunks.retain(|chunk| &chunk[4..8] != b"IDAT");
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut samples).unwrap();
    (chunks, samples)
}

#[test]
fn an_image_of_another_format_is_kept_whatever_its_name() {
    for source in [b"GIF89a\x01\0\x01\0\0\0\0;".to_vec(), sample("stone.jpg"), sample("moss.tga")] {
        assert!(cook_by("png", "a.png", &source, "").unwrap_err().contains("PNG"));
    }
}

#[test]
fn reduce_lets_the_type_change_and_keeps_the_colours() {
    let samples: Vec<u8> = noise(1, 64 * 64).iter().flat_map(|it| [it % 3 * 90, 7, 7, it % 2 * 255]).collect();
    let source = raw_png(png_info(64, 64, Rgba, 8), &[], &samples);
    let [plain, reduced] = ["", "reduce = true"].map(|keys| cook_by("png", "a.png", &source, keys).unwrap());
    assert!(reduced.len() < plain.len() && reduced[25] == Indexed as u8);
    assert_eq!(image::load_from_memory(&reduced).unwrap().into_rgba8().into_raw(), samples);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn the_type_the_depth_the_indices_and_all_chunks_stay(
        (color, bits) in prop::sample::select(&[
            (Indexed, 1), (Indexed, 4), (Indexed, 8), (Grayscale, 2), (Grayscale, 16),
            (GrayscaleAlpha, 8), (Rgb, 8), (Rgb, 16), (Rgba, 8), (Rgba, 16),
        ][..]),
        (columns, height, seed) in (3..6u32, 24..40u32, 0..999u64),
        // So few values tempt an optimizer to choose a smaller type.
        values in prop::collection::vec(prop::sample::select(&[0u8, 80, 81, 255][..]), 1..3),
    ) {
        let mut info = png_info(8 * columns, height, color, bits);
        if color == Indexed {
            info.palette = Some(noise(seed, 3 << bits).into());
            info.trns = Some(vec![0, 255].into());
        }
        let len = (columns * height) as usize * color.samples() * usize::from(bits);
        let samples: Vec<u8> = noise(seed, len).iter().map(|&it| values[usize::from(it / 250) % values.len()]).collect();
        let source = raw_png(info, &[(b"grAb", &[0, 0, 0, 4, 0, 0, 0, 9]), (b"tEXt", b"frames\x004")], &samples);
        let cooked = cook_by("png", "a.png", &source, "").unwrap();
        prop_assert!(cooked.len() < source.len());
        prop_assert_eq!(parts(&cooked), parts(&source));
    }
}
