//! Makes images for the tests, and reads cooked ones with decoders that share no code with the encoders.

use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageFormat, Rgba, RgbaImage};

use crate::support::{Project, noise};
use crate::{build, load, number, rule};

/// Soft gradients with a little grain.
pub fn photo(seed: u64, width: u32, height: u32) -> RgbaImage {
    let grain = noise(seed, (3 * width * height) as usize);
    RgbaImage::from_fn(width, height, |x, y| {
        let grain = |channel: u32| u32::from(grain[(3 * (y * width + x) + channel) as usize] % 4);
        let light = 40 + seed as u32 % 20 + x + y;
        Rgba([light + 40 + grain(0), light + y / 2 + grain(1), light - 20 + grain(2), 255].map(|it| it.min(255) as u8))
    })
}

pub fn to_png(image: &RgbaImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A PNG of these stored values, with further chunks before them.
pub fn raw_png(info: png::Info<'_>, chunks: &[(&[u8; 4], &[u8])], samples: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::with_info(&mut file, info).unwrap();
    encoder.set_compression(png::Compression::NoCompression);
    let mut writer = encoder.write_header().unwrap();
    chunks.iter().for_each(|(name, data)| writer.write_chunk(png::chunk::ChunkType(**name), data).unwrap());
    writer.write_image_data(samples).unwrap();
    writer.finish().unwrap();
    file
}

pub fn png_info(width: u32, height: u32, color: png::ColorType, bits: u8) -> png::Info<'static> {
    let mut info = png::Info::with_size(width, height);
    (info.color_type, info.bit_depth) = (color, png::BitDepth::from_u8(bits).unwrap());
    info
}

/// What a `texture` rule with these keys makes of one file, or the reason why it ships as it is.
#[track_caller]
pub fn cook(name: &str, source: &[u8], keys: &str) -> Result<Vec<u8>, String> {
    cook_by("texture", name, source, keys)
}

#[track_caller]
pub fn cook_by(cooker: &str, name: &str, source: &[u8], keys: &str) -> Result<Vec<u8>, String> {
    let project = Project::new();
    let mut cooking = build(project.settings(&rule("*", cooker, keys)).write(name, source)).cooking.unwrap();
    let shipped = load(&project, name).0;
    match cooking.kept_by_reason.pop_first() {
        Some((reason, _)) => {
            assert!(shipped == source && cooking.kept == 1);
            Err(reason)
        }
        None => Ok(shipped),
    }
}

pub fn is_srgb(ktx: &[u8]) -> bool {
    ktx[number(ktx, 48) + 14] == 2
}

/// One mip level of a KTX2 or WebP file.
#[track_caller]
pub fn decode(file: &[u8], level: usize) -> RgbaImage {
    if file.starts_with(b"RIFF") {
        let mut decoder = image_webp::WebPDecoder::new(Cursor::new(file)).unwrap();
        let ((width, height), mut samples) = (decoder.dimensions(), vec![0; decoder.output_buffer_size().unwrap()]);
        decoder.read_image(&mut samples).unwrap();
        let pixels = samples.chunks(if decoder.has_alpha() { 4 } else { 3 });
        let rgba = pixels.flat_map(|it| [it[0], it[1], it[2], *it.get(3).unwrap_or(&255)]);
        return RgbaImage::from_vec(width, height, rgba.collect()).unwrap();
    }
    let [width, height] = [20, 24].map(|at| (number(file, at) >> level).max(1));
    let blocks = &file[number(file, 80 + 24 * level)..][..number(file, 88 + 24 * level)];
    let mut bgra = vec![0; width * height];
    match number(file, 12) {
        0 => {
            let rgba = Transcoder::new(file).unwrap().transcode(level as u32, TargetFormat::Rgba32, DecodeFlags::NONE);
            return RgbaImage::from_vec(width as u32, height as u32, rgba.unwrap()).unwrap();
        }
        145 | 146 => texture2ddecoder::decode_bc7(blocks, width, height, &mut bgra).unwrap(),
        157 | 158 => texture2ddecoder::decode_astc(blocks, width, height, 4, 4, &mut bgra).unwrap(),
        165 | 166 => texture2ddecoder::decode_astc(blocks, width, height, 6, 6, &mut bgra).unwrap(),
        other => panic!("the Vulkan format {other}"),
    }
    let rgba = bgra.iter().map(|it| it.to_le_bytes()).flat_map(|[blue, green, red, alpha]| [red, green, blue, alpha]);
    RgbaImage::from_vec(width as u32, height as u32, rgba.collect()).unwrap()
}

/// The root mean square of the difference in the worst channel.
#[track_caller]
pub fn error(a: &RgbaImage, b: &RgbaImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let squares = |at: usize| a.pixels().zip(b.pixels()).map(|(a, b)| u64::from(a[at].abs_diff(b[at])).pow(2)).sum();
    let worst: u64 = (0..4).map(squares).max().unwrap();
    (worst as f64 / a.pixels().len() as f64).sqrt()
}
