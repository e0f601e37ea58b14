//! Reads PNG, JPEG and TGA, told by their content.

use std::io::Cursor;

use image::{ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::image::Image;
use crate::CookError;
use crate::cooker::refuse;

/// No common GPU takes more.
pub(crate) const MAX_SIDE: u32 = 16384;
pub(crate) const PNG_MAGIC: &[u8] = b"\x89PNG";
const JPEG_MAGIC: &[u8] = b"\xff\xd8";

/// The width and height, from the header alone. An image past the limit is refused.
pub(crate) fn size(bytes: &[u8]) -> Result<(u32, u32), CookError> {
    let (width, height) = if bytes.starts_with(JPEG_MAGIC) {
        let mut decoder = jpeg(bytes, ColorSpace::RGBA);
        decoder.decode_headers().map_err(damaged)?;
        decoder.dimensions().map_or((0, 0), |(width, height)| (width as u32, height as u32))
    } else {
        reader(bytes)?.into_dimensions().map_err(damaged)?
    };
    if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        refuse!("it is {width} by {height} pixels, and the limit is {MAX_SIDE} on a side");
    }
    Ok((width, height))
}

pub(super) fn decode(bytes: &[u8]) -> Result<Image, CookError> {
    let (width, height) = size(bytes)?;
    let rgba = match bytes.starts_with(JPEG_MAGIC) {
        true => decode_jpeg(bytes).map_err(damaged)?,
        false => reader(bytes)?.decode().map_err(damaged)?.into_rgba8().into_raw(),
    };
    if rgba.len() != 4 * width as usize * height as usize {
        refuse!("its colours cannot be converted to RGB");
    }
    Ok(Image { width: width as usize, pixels: rgba.as_chunks().0.to_vec() })
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> CookError {
    CookError::new(format_args!("the image is damaged or truncated: {}", cause.to_string().trim()))
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, CookError> {
    let format = match bytes {
        _ if bytes.starts_with(PNG_MAGIC) => ImageFormat::Png,
        // A TGA has no magic number, only a flag and one of six types.
        [_, 0 | 1, 1..=3 | 9..=11, ..] => ImageFormat::Tga,
        _ => refuse!("it is not a PNG, JPEG or TGA"),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(9 * u64::from(MAX_SIDE).pow(2));
    reader.limits(limits);
    Ok(reader)
}

fn decode_jpeg(bytes: &[u8]) -> Result<Vec<u8>, DecodeErrors> {
    let mut decoder = jpeg(bytes, ColorSpace::RGBA);
    decoder.decode_headers()?;
    if decoder.input_colorspace() != Some(ColorSpace::RGB) {
        return decoder.decode();
    }
    // The decoder adds alpha to every colour space but this one.
    let rgb = jpeg(bytes, ColorSpace::RGB).decode()?;
    Ok(rgb.as_chunks().0.iter().flat_map(|&[red, green, blue]| [red, green, blue, u8::MAX]).collect())
}

/// Without strictness a truncated file would end in grey. Vector instructions would round differently on each CPU.
fn jpeg(bytes: &[u8], colors: ColorSpace) -> JpegDecoder<ZCursor<&[u8]>> {
    let options = DecoderOptions::default().set_strict_mode(true).set_use_unsafe(false);
    let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
    JpegDecoder::new_with_options(ZCursor::new(bytes), options.jpeg_set_out_colorspace(colors))
}
