//! Reads an AIFF or an AIFF-C.

use symphonia::core::codecs::audio::well_known as codecs;

use super::chunks::{Chunk, Fields, find};
use super::marks::{Loop, Marker, Marks, text};
use super::sound::{Samples, Sound};
use crate::CookError;
use crate::cooker::{keep, refuse};

pub(super) fn open(bytes: &[u8]) -> Result<Sound<'_>, CookError> {
    let chunks = Fields { bytes, is_big_endian: true }.skip(12).take_chunks();
    let (Some(common), Some(sound)) = (find(&chunks, b"COMM"), find(&chunks, b"SSND")) else {
        refuse!("the AIFF is truncated, or holds no sound")
    };
    let (channels, frames) = (common.number(0, 2) as u16, common.number(2, 4));
    if !(1..=2).contains(&channels) {
        keep!("programs disagree on the speakers of an AIFF that is not mono or stereo");
    }
    let compression = common.bytes.get(18..22).filter(|_| &bytes[8..12] == b"AIFC").unwrap_or(b"none");
    let (codec, width) = match (&compression.to_ascii_lowercase()[..], common.number(6, 2).div_ceil(8)) {
        (b"none" | b"twos" | b"sowt", 1) => (codecs::CODEC_ID_PCM_S8, 1),
        (b"none" | b"twos", 2) => (codecs::CODEC_ID_PCM_S16BE, 2),
        (b"none" | b"twos", 3) | (b"in24", _) => (codecs::CODEC_ID_PCM_S24BE, 3),
        (b"none" | b"twos", 4) | (b"in32", _) => (codecs::CODEC_ID_PCM_S32BE, 4),
        (b"sowt", 2) => (codecs::CODEC_ID_PCM_S16LE, 2),
        (b"raw ", 1) => (codecs::CODEC_ID_PCM_U8, 1),
        (b"fl32", _) => (codecs::CODEC_ID_PCM_F32BE, 4),
        (b"fl64", _) => (codecs::CODEC_ID_PCM_F64BE, 8),
        (b"alaw", _) => (codecs::CODEC_ID_PCM_ALAW, 1),
        (b"ulaw", _) => (codecs::CODEC_ID_PCM_MULAW, 1),
        _ => keep!("its codec is not PCM, float, A-law or mu-law"),
    };
    // The rate is a float of 80 bits. Old Macs had rates such as 22,254.5 Hz, and players round those.
    let shift = 16383 + 62 - common.number(8, 2) as i32;
    let doubled = u32::try_from(shift).ok().and_then(|shift| common.number(10, 8).checked_shr(shift));
    let rate = doubled.and_then(|it| u32::try_from(it.div_ceil(2)).ok()).unwrap_or(0);
    let data = sound.skip(8).skip(sound.number(0, 4) as usize).bytes;
    let samples =
        Samples { codec, rate, channels, block_size: width * usize::from(channels), block_frames: 1, frames, data };
    Sound::of_samples(samples, 0, marks(&chunks).into_tags(frames, rate)?)
}

fn marks(chunks: &[Chunk<'_>]) -> Marks {
    let (mut ids, mut markers) = (Vec::new(), Vec::new());
    if let Some(list) = find(chunks, b"MARK") {
        let mut rest = list.skip(2);
        for _ in 0..list.number(0, 2) {
            let Some(name) = rest.bytes.get(7..7 + rest.number(6, 1) as usize) else { break };
            ids.push(rest.number(0, 2));
            markers.push(Marker { frame: rest.number(2, 4), name: text(name), length: 0 });
            rest = rest.skip((7 + name.len()).next_multiple_of(2));
        }
    }
    // An instrument has a loop for while its key is down, and one for after. Each lies between two markers.
    let loops = find(chunks, b"INST").into_iter().flat_map(|it| it.skip(8).records(6, 2)).filter_map(|record| {
        let frame = |at: usize| Some(markers[ids.iter().position(|&id| id == record.number(at, 2))?].frame);
        let mode = Some(record.number(0, 2)).filter(|&mode| mode != 0)?;
        Some(Loop { frames: frame(2)?..frame(4)?, is_plain: mode == 1 })
    });
    Marks { loops: loops.collect(), markers }
}
