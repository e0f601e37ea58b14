//! `vorbis`: WAV to Ogg Vorbis, with exactly the source's number of samples.

use std::num::{NonZeroU8, NonZeroU32};

use hound::{SampleFormat, WavReader};
use serde::Deserialize;
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder};

use crate::cooker::refuse;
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
        "vorbis-1"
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
    let chunks = chunks(job.bytes)?;
    let find = |id: &[u8; 4]| chunks.iter().find(|chunk| chunk.0 == id).map(|chunk| chunk.1);
    let (Some(format), Some(data)) = (find(b"fmt "), find(b"data")) else { refuse!("the WAV holds no sound") };
    let head = plain_header(format, data.len())?;
    let mut wav = WavReader::new(std::io::Read::chain(&head[..], data)).map_err(unreadable)?;
    let spec = wav.spec();
    let order = usize::from(spec.channels).checked_sub(1).and_then(|place| CHANNEL_ORDERS.get(place));
    let (Some(order), Some(rate), Some(channels)) =
        (order, NonZeroU32::new(spec.sample_rate), NonZeroU8::new(spec.channels as u8))
    else {
        refuse!("it has {} channels at {} Hz; up to 8 can be encoded", spec.channels, spec.sample_rate)
    };

    // A random serial number, which is the custom, would make each build differ.
    let mut builder = VorbisEncoderBuilder::new_with_serial(rate, channels, Vec::new(), 1);
    let target_quality = quality(job.recipe)? / 10.0;
    builder.bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr { target_quality });
    builder.minimum_page_data_size(page_size);
    builder.comment_tags(find(b"smpl").and_then(loop_tags).into_iter().flatten()).map_err(CookError::new)?;
    let mut encoder = builder.build().map_err(|error| CookError::new(format_args!("at {rate} Hz: {error}")))?;

    let scale = 2f32.powi(1 - i32::from(spec.bits_per_sample));
    let mut samples: Box<dyn Iterator<Item = hound::Result<f32>>> = match spec.sample_format {
        SampleFormat::Float => Box::new(wav.samples::<f32>()),
        SampleFormat::Int => Box::new(wav.samples::<i32>().map(|sample| Ok(sample? as f32 * scale))),
    };
    loop {
        let block = samples.by_ref().take(BLOCK * order.len()).collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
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

fn unreadable(error: hound::Error) -> CookError {
    CookError::new(format_args!("the WAV cannot be read: {error}"))
}

type Chunk<'a> = (&'a [u8; 4], &'a [u8]);

fn chunks(wav: &[u8]) -> Result<Vec<Chunk<'_>>, CookError> {
    let Some([b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E']) = wav.first_chunk() else {
        refuse!("it is not a WAV")
    };
    let (mut rest, mut chunks) = (&wav[12..], Vec::new());
    while let Some((id, after)) = rest.split_first_chunk::<4>()
        && let Some((len, after)) = after.split_first_chunk()
    {
        // A program that writes to a pipe cannot go back to fill in the length.
        let len = Some(u32::from_le_bytes(*len) as usize).filter(|&len| len < 0x7fff_f000).unwrap_or(after.len());
        match after.get(..len) {
            Some(body) => chunks.push((id, body)),
            None if id == b"data" => refuse!("the WAV is truncated"),
            None => break,
        }
        rest = after.get(len.next_multiple_of(2)..).unwrap_or_default();
    }
    Ok(chunks)
}

/// The header of a WAV of just the sound, since the reader trips over other chunks that real files have.
fn plain_header(format: &[u8], data_len: usize) -> Result<Vec<u8>, CookError> {
    const EXTENSIBLE: u16 = 0xfffe;
    let field = |at: usize| format.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |it| u16::from_le_bytes(*it));
    let (codec, len) = if field(0) == EXTENSIBLE { (field(24), 40) } else { (field(0), 16) };
    let Some(format) = format.get(..len).filter(|_| [1, 3].contains(&codec)) else {
        refuse!("the WAV's codec, {codec:#06x}, is not known; save it as PCM")
    };
    let whole = (data_len - data_len % usize::from(field(12)).max(1)) as u32;
    Ok([b"RIFF\0\0\0\0WAVEfmt ", &(len as u32).to_le_bytes()[..], format, b"data", &whole.to_le_bytes()].concat())
}

/// A sampler chunk's first loop, as the tags that game engines read.
fn loop_tags(sampler: &[u8]) -> Option<[(&'static str, String); 2]> {
    let field = |at: usize| Some(u64::from(u32::from_le_bytes(*sampler.get(at..)?.first_chunk()?)));
    let (start, last) = (field(44)?, field(48)?);
    Some([("LOOPSTART", start.to_string()), ("LOOPLENGTH", (last.checked_sub(start)? + 1).to_string())])
}
