//! `vorbis`: WAV to Ogg Vorbis, with exactly the source's number of samples.

use std::num::{NonZeroU8, NonZeroU32};
use std::ops::Range;

use serde::Deserialize;
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder};

use crate::cooker::refuse;
use crate::wav::Wav;
use crate::{CookError, Cooker, Job, Output, Recipe};

/// libvorbis takes this many samples of each channel at a time.
const BLOCK: usize = 1024;
/// For each number of channels, the WAV channel that each of Vorbis's is.
const CHANNEL_ORDERS: [&[usize]; 8] = [
    &[0],
    &[0, 1],
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 4, 5, 3],
    &[0, 2, 1, 5, 6, 4, 3],
    &[0, 2, 1, 6, 7, 4, 5, 3],
];

/// The `vorbis` cooker.
#[derive(Debug)]
pub struct Vorbis;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    quality: Option<f32>,
}

fn quality(recipe: Recipe<'_>) -> Result<f32, CookError> {
    match recipe.parse::<Options>()?.quality.unwrap_or(4.0) {
        quality @ -1.0..=10.0 => Ok(quality),
        _ => refuse!("`quality` is from -1 to 10"),
    }
}

impl Cooker for Vorbis {
    fn revision(&self) -> &str {
        "vorbis-2"
    }

    fn resolve(&self, recipe: Recipe<'_>) -> Result<String, CookError> {
        Ok(quality(recipe)?.to_string())
    }

    fn cook(&self, job: &Job<'_>) -> Result<Vec<Output>, CookError> {
        let mut ogg = encode(job, None)?;
        // Chromium drops the end of a sound that fits in one page, which would make a short loop click.
        if let [size] = audio_pages(&ogg)[..] {
            ogg = encode(job, Some(size / 3))?;
        }
        Ok(vec![Output::new(ogg).format("ogg")])
    }
}

fn encode(job: &Job<'_>, page_size: Option<u16>) -> Result<Vec<u8>, CookError> {
    let wav = Wav::parse(job.bytes)?;
    let (Some(order), Some(rate), Some(channels)) =
        (CHANNEL_ORDERS.get(wav.channels - 1), NonZeroU32::new(wav.rate), NonZeroU8::new(wav.channels as u8))
    else {
        refuse!("it has {} channels at {} Hz; up to 8 can be encoded", wav.channels, wav.rate)
    };

    // A random serial number, which is the custom, would make each build differ.
    let mut builder = VorbisEncoderBuilder::new_with_serial(rate, channels, Vec::new(), 1);
    let target_quality = quality(job.recipe)? / 10.0;
    builder.bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr { target_quality });
    builder.minimum_page_data_size(page_size);
    builder.comment_tags(wav.first_loop().map(loop_tags).into_iter().flatten()).map_err(CookError::new)?;
    let mut encoder = builder.build().map_err(|error| CookError::new(format_args!("at {rate} Hz: {error}")))?;

    let mut samples = wav.samples();
    loop {
        let block: Vec<f32> = samples.by_ref().take(BLOCK * order.len()).collect();
        if block.is_empty() {
            return encoder.finish().map_err(CookError::new);
        }
        if !block.iter().all(|sample| sample.abs() < 1e6) {
            refuse!("a sample is no number, or far out of range");
        }
        let plane = |&channel: &usize| block[channel..].iter().copied().step_by(order.len()).collect();
        encoder.encode_audio_block(order.iter().map(plane).collect::<Vec<Vec<f32>>>()).map_err(CookError::new)?;
    }
}

/// The size of the body of each page that ends a packet of sound.
fn audio_pages(mut ogg: &[u8]) -> Vec<u16> {
    let mut sizes = Vec::new();
    while let Some((head, rest)) = ogg.split_first_chunk::<27>() {
        let (lengths, body) = rest.split_at(head[26].into());
        let size: u16 = lengths.iter().map(|&length| u16::from(length)).sum();
        let has_samples = head[6..].first_chunk().is_some_and(|position| i64::from_le_bytes(*position) > 0);
        sizes.extend(has_samples.then_some(size));
        ogg = &body[size.into()..];
    }
    sizes
}

/// A loop, as the tags that game engines read.
fn loop_tags(frames: Range<u64>) -> [(&'static str, String); 2] {
    [("LOOPSTART", frames.start.to_string()), ("LOOPLENGTH", (frames.end - frames.start).to_string())]
}
