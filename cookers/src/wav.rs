//! Reads a WAV's samples and its loop.

use std::ops::Range;

use crate::CookError;
use crate::cooker::refuse;

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;

pub(crate) struct Wav<'a> {
    /// At least one.
    pub channels: usize,
    pub rate: u32,
    /// The bytes of one sample.
    width: usize,
    decode: fn(&[u8]) -> f32,
    data: &'a [u8],
    sampler: Option<&'a [u8]>,
}

impl<'a> Wav<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, CookError> {
        let chunks = chunks(bytes)?;
        let find = |id: &[u8; 4]| chunks.iter().find(|chunk| chunk.0 == id).map(|chunk| chunk.1);
        let (Some(format), Some(data)) = (find(b"fmt "), find(b"data")) else { refuse!("the WAV holds no sound") };
        let field = |at: usize| format.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |it| u16::from_le_bytes(*it));
        let codec = if field(0) == EXTENSIBLE { field(24) } else { field(0) };
        let [channels, frame, bits] = [2, 12, 14].map(|at| usize::from(field(at)));
        let width = bits.div_ceil(8);
        let decode: fn(&[u8]) -> f32 = match (codec, width) {
            (PCM, 1) => |sample| f32::from(sample[0]) / 128.0 - 1.0,
            (PCM, 2..=4) => |sample| i32::from_le_bytes(widen(sample)) as f32 / 2f32.powi(31),
            (FLOAT, 4) => |sample| f32::from_le_bytes(widen(sample)),
            (FLOAT, 8) => |sample| f64::from_le_bytes(widen(sample)) as f32,
            (PCM | FLOAT, _) => refuse!("the WAV's samples of {bits} bits are not known"),
            _ => refuse!("the WAV's codec, {codec:#06x}, is not known; save it as PCM"),
        };
        if channels == 0 || frame != channels * width {
            refuse!("the WAV's frames of {frame} bytes do not fit {channels} channels of {bits} bits");
        }
        let (rate, data) = (u32::from(field(4)) | u32::from(field(6)) << 16, &data[..data.len() / frame * frame]);
        Ok(Self { channels, rate, width, decode, data, sampler: find(b"smpl") })
    }

    /// From -1 to 1, with the channels interleaved.
    pub fn samples(&self) -> impl Iterator<Item = f32> {
        self.data.chunks_exact(self.width).map(self.decode)
    }

    /// In frames.
    pub fn first_loop(&self) -> Option<Range<u64>> {
        let field = |at: usize| Some(u64::from(u32::from_le_bytes(*self.sampler?.get(at..)?.first_chunk()?)));
        Some(field(44)?..field(48)? + 1).filter(|frames| !frames.is_empty())
    }
}

/// A sample's bits are the highest of its bytes, however few of them are valid.
fn widen<const N: usize>(sample: &[u8]) -> [u8; N] {
    let mut wide = [0; N];
    wide[N - sample.len()..].copy_from_slice(sample);
    wide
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
