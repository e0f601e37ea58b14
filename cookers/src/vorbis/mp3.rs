//! Reads an MP3, without the silence that its encoder says it has added.

use symphonia::core::io::{MediaSourceStream, ReadOnlySource};
use symphonia::default::formats::MpaReader;

use super::sound::{Sound, undecodable};
use crate::CookError;
use crate::cooker::keep;

/// Of a frame's second byte.
pub(super) const LAYER_MASK: u8 = 0b1110_0110;
pub(super) const LAYER_3: u8 = 0b1110_0010;
/// Names in an ID3 tag that say how the sound is played.
const PLAYBACK_TAGS: [&str; 7] = ["LOOPSTART", "LOOP_START", "LOOP-START", "LOOPEND", "LOOP_END", "CTOC", "ITUNSMPB"];

pub(super) fn open(bytes: &[u8]) -> Result<Sound<'_>, CookError> {
    // Text in a tag at the end can look like the start of a frame.
    let (frames, tag) = bytes.split_at(bytes.len().saturating_sub(128));
    let frames = if tag.starts_with(b"TAG") { frames } else { bytes };
    // If it could seek, the reader would guess a missing length from the first frames, and cut the sound there.
    let stream = MediaSourceStream::new(Box::new(ReadOnlySource::new(frames)), Default::default());
    Sound::of_reader(MpaReader::try_new(stream, Default::default()).map_err(undecodable)?, 0, Vec::new())
}

/// What follows the ID3 tags, and their padding, at the start of a file.
pub(super) fn skip_id3(mut bytes: &[u8]) -> Result<&[u8], CookError> {
    while let [b'I', b'D', b'3', _, _, flags, a, b, c, d, rest @ ..] = bytes {
        let len = [a, b, c, d].iter().fold(0, |len, &&byte| len << 7 | usize::from(byte));
        let footer = if flags & 0x10 != 0 { 10 } else { 0 };
        let (tag, rest) = rest.split_at((len + footer).min(rest.len()));
        // Without its zeros, UTF-16 reads as ASCII.
        let text: String = tag.iter().filter(|&&it| it != 0).map(|it| char::from(it.to_ascii_uppercase())).collect();
        if PLAYBACK_TAGS.iter().any(|name| text.contains(name)) {
            keep!("its ID3 tag holds a loop, chapters or a trim");
        }
        bytes = &rest[rest.iter().take_while(|&&byte| byte == 0).count()..];
    }
    Ok(bytes)
}
