//! Decodes the result, and compares it with its source.

use vorbis_rs::VorbisDecoder;

use super::sound::Sound;
use crate::CookError;
use crate::cooker::keep;

/// The most energy that a channel's error may have, as a share of the channel's own: 1 dB less. Vorbis replaces hiss
/// with other hiss, so no tighter bound holds for all sounds. A channel that is lost, swapped or late is past it.
const OWN_SHARE: f64 = 0.8;
/// An error 20 dB below the loudest channel is masked by it.
const LOUDEST_SHARE: f64 = 0.01;
/// An error 60 dB below full scale is not heard.
const SILENCE: f64 = 1e-6;

#[derive(Clone, Default)]
struct Energy {
    source: f64,
    error: f64,
}

/// Keeps the source unless `ogg` has exactly as many samples, and each channel's error is within the bound.
pub(super) fn compare(mut source: Sound<'_>, ogg: &[u8]) -> Result<(), CookError> {
    let mut decoder = VorbisDecoder::<&[u8]>::new(ogg).map_err(CookError::new)?;
    let (mut energies, mut frames) = (vec![Energy::default(); source.channels()], 0.0);
    let mut decoded = vec![Vec::new(); source.channels()];
    loop {
        let block = source.next_block()?;
        let len = block.as_ref().map_or(0, |block| block[0].len());
        while decoded[0].len() <= len
            && let Some(more) = decoder.decode_audio_block().map_err(CookError::new)?
        {
            decoded.iter_mut().zip(more.samples()).for_each(|(all, more)| all.extend_from_slice(more));
        }
        if decoded[0].len() < len || block.is_none() && !decoded[0].is_empty() {
            keep!("Vorbis would change its length");
        }
        let Some(block) = block else { break };
        for ((wanted, got), energy) in block.iter().zip(&mut decoded).zip(&mut energies) {
            for (&wanted, got) in wanted.iter().zip(got.drain(..len)) {
                energy.source += f64::from(wanted * wanted);
                energy.error += f64::from((wanted - got) * (wanted - got));
            }
        }
        frames += len as f64;
    }
    let loudest = energies.iter().fold(0.0, |most, it| it.source.max(most));
    let unheard = (LOUDEST_SHARE * loudest).max(SILENCE * frames);
    if !energies.iter().all(|it| it.error <= (OWN_SHARE * it.source).max(unheard)) {
        keep!("Vorbis would lose most of one of its channels");
    }
    Ok(())
}
