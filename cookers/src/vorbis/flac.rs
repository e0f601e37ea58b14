//! Reads a FLAC. Its comments are Vorbis's own, so a loop in them carries over.

use std::io::Read;

use symphonia::core::io::{MediaSourceStream, ReadOnlySource};
use symphonia::default::formats::FlacReader;

use super::chunks::Fields;
use super::marks::text;
use super::sound::{Sound, Tag, undecodable};
use crate::CookError;
use crate::cooker::{keep, refuse};

const STREAM_INFO: u8 = 0;
const APPLICATION: u8 = 2;
const COMMENTS: u8 = 4;
const CUE_SHEET: u8 = 5;
const LAST: u8 = 0x80;

pub(super) fn open(bytes: &[u8]) -> Result<Sound<'_>, CookError> {
    let (mut rest, mut info, mut tags) = (Fields { bytes, is_big_endian: true }.skip(4), &[][..], Vec::new());
    loop {
        let (kind, len) = (rest.number(0, 1) as u8, rest.number(1, 3) as usize);
        let Some(body) = rest.bytes.get(4..4 + len) else { refuse!("the FLAC is truncated") };
        match (kind & !LAST, body.get(4..8)) {
            (STREAM_INFO, _) => info = &rest.bytes[1..4 + len],
            (COMMENTS, _) => tags = comments(Fields { bytes: body, is_big_endian: false }),
            (CUE_SHEET, _) | (APPLICATION, Some(b"smpl" | b"cue " | b"MARK")) => {
                keep!("it has a cue sheet, or the loops or markers of another format")
            }
            _ => {}
        }
        rest = rest.skip(4 + len);
        if kind & LAST != 0 {
            break;
        }
    }
    let mask = tags.extract_if(.., |tag| tag.0.eq_ignore_ascii_case("WAVEFORMATEXTENSIBLE_CHANNEL_MASK")).last();
    let mask = mask.and_then(|tag| u32::from_str_radix(tag.1.get(2..)?, 16).ok()).unwrap_or(0);
    // The decoder gets no other block, since it would take as much memory as a picture declares.
    let stream = ReadOnlySource::new(b"fLaC".chain(&[STREAM_INFO | LAST][..]).chain(info).chain(rest.bytes));
    let reader = FlacReader::try_new(MediaSourceStream::new(Box::new(stream), Default::default()), Default::default());
    Sound::of_reader(reader.map_err(undecodable)?, mask, tags)
}

fn comments(block: Fields<'_>) -> Vec<Tag> {
    let list = block.skip(4).skip(block.number(0, 4) as usize);
    let mut rest = list.skip(4);
    let comments = (0..list.number(0, 4)).map_while(|_| {
        let comment = rest.bytes.get(4..)?.get(..rest.number(0, 4) as usize)?;
        rest = rest.skip(4 + comment.len());
        Some(text(comment))
    });
    comments.filter_map(|it| it.split_once('=').map(|(name, value)| (name.into(), value.into()))).collect()
}
