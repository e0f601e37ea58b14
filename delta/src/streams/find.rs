//! Finds streams by their signatures, so that it does not matter what kind of archive holds them.

use std::ops::Range;

use super::{Format, Unpacked, deflate, png};
use crate::Malformed;
use crate::bytes::Input;

/// A stream's place in a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    /// How it is compressed.
    pub format: Format,
    /// Its bytes.
    pub range: Range<u64>,
}

/// The streams whose signatures start in the first `limit` of `bytes`, which lie at `offset` in their file.
pub fn find(bytes: &[u8], limit: usize, offset: u64) -> Vec<Found> {
    let (mut found, mut at, mut last_failure) = (Vec::new(), 0, None);
    while at < limit.min(bytes.len()) {
        let rest = &bytes[at..];
        // The colour of a flat image can look like a signature, again and again.
        let Some((format, start)) =
            signature(rest).ok().filter(|_| last_failure.is_none_or(|it: &[u8; 64]| !rest.starts_with(it)))
        else {
            at += 1;
            continue;
        };
        if let Ok(len) = stream_len(rest, format, start) {
            found.push(Found { format, range: offset + (at + start) as u64..offset + (at + start + len) as u64 });
            at += start + len;
        } else {
            // What has read as deflate for long is not read again from each later place.
            let read = rest.get(start..).filter(|_| format == Format::Deflate).map_or(0, deflate::readable_len);
            (at, last_failure) = (at + if read > 256 { read } else { 1 }, rest.first_chunk());
        }
    }
    found
}

/// The format of the stream whose signature `bytes` start with, and where that stream starts.
#[inline]
fn signature(bytes: &[u8]) -> Result<(Format, usize), Malformed> {
    Ok(match bytes {
        [b'P', b'K', 3, 4, _, _, _, _, 8, 0, ..] => {
            let [a, b, c, d] = Input(bytes.get(26..).ok_or(Malformed)?).array()?;
            (Format::Deflate, 30 + usize::from(u16::from_le_bytes([a, b])) + usize::from(u16::from_le_bytes([c, d])))
        }
        [0x1f, 0x8b, 8, flags @ ..32, ..] => (Format::Deflate, gzip_header_len(bytes, *flags)?),
        [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => (Format::Deflate, 2),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => (Format::Zstd, 0),
        [0, _, _, _, rest @ ..] if png::is_first_chunk(rest) => (Format::Png, 0),
        _ => return Err(Malformed),
    })
}

fn stream_len(bytes: &[u8], format: Format, start: usize) -> Result<usize, Malformed> {
    let Unpacked { plain, len, .. } = format.unpack(bytes.get(start..).ok_or(Malformed)?)?;
    // zlib's signature is short enough to occur by chance.
    let has_checksum = || bytes[start + len..].starts_with(&adler2::adler32_slice(&plain).to_be_bytes());
    Malformed::unless(bytes[0] != 0x78 || has_checksum()).map(|()| len)
}

fn gzip_header_len(bytes: &[u8], flags: u8) -> Result<usize, Malformed> {
    let mut input = Input(bytes.get(10..).ok_or(Malformed)?);
    if flags & 4 != 0 {
        let extra = u16::from_le_bytes(input.array()?);
        input.take(extra.into())?;
    }
    // The file's name, and a comment.
    for _ in 0..(flags & 24).count_ones() {
        input.take(input.0.iter().take(4096).position(|&byte| byte == 0).ok_or(Malformed)? + 1)?;
    }
    Ok(bytes.len() - input.0.len() + usize::from(flags & 2))
}
