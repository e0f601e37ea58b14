//! Finds Baler's secret keys and content keys in any bytes.
//!
//! `publish --key` reads UTF-8 and UTF-16 in either letter case, with spaces, line breaks and quotes anywhere. Skipping
//! quotes and every byte that is no visible ASCII covers all of those without decoding anything.

/// A key file is read only up to this length, so no key is spread over more.
pub(crate) const LONGEST_SPELLING: usize = 4096;

/// A key is this word, a dash, one of [`AFTER_DASH`] and its digits.
const BEFORE_DASH: &[u8] = b"baler";
const AFTER_DASH: [&[u8]; 2] = [b"secret-", b"content-"];
const KEY_DIGITS: usize = 64;
const CHECKSUM_DIGITS: usize = 8;

const PAGE: usize = 4096;
/// So many bytes follow a key's first dash that a sample of this length, taken at this stride, must lie among them.
const SAMPLE: usize = 8;
const STRIDE: usize = 64;

/// The bytes that can follow that dash: the key's characters, and those of spaces, quotes and byte order marks.
const SPELLS_KEY: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        let is_character =
            matches!((byte as u8).to_ascii_lowercase(), b'-' | b'0'..=b'9' | b'a'..=b'f' | b'n' | b'o' | b'r'..=b't');
        let is_unicode = matches!(byte, 0x80..=0x8a | 0x9a | 0x9f | 0xa0 | 0xa8 | 0xa9 | 0xaf | 0xc2 | 0xe1..=0xe3);
        table[byte] = is_character || is_unicode || matches!(byte, 0..=0x27 | 0xef | 0xbb | 0xbf | 0xfe | 0xff);
        byte += 1;
    }
    table
};

/// Every byte of a build passes through here, so samples rule most pages out. The others are searched for the first
/// dash, which letter case does not change.
pub(crate) fn holds_key(bytes: &[u8]) -> bool {
    let spells_key = |sample: &[u8; SAMPLE]| sample.iter().fold(true, |all, &byte| all & SPELLS_KEY[usize::from(byte)]);
    bytes.chunks(PAGE).zip((0..).step_by(PAGE)).any(|(page, start)| {
        let mut samples = bytes[start..].chunks(STRIDE).take(PAGE / STRIDE + 1).filter_map(<[u8]>::first_chunk);
        samples.any(spells_key) && memchr::memchr_iter(b'-', page).any(|dash| is_key_at(bytes, start + dash))
    })
}

fn is_key_at(bytes: &[u8], dash: usize) -> bool {
    let follows = |word: &&[u8]| {
        let mut after = visible(&bytes[dash + 1..]);
        word.iter().all(|&letter| after.next() == Some(letter))
            && after.take(KEY_DIGITS).filter(u8::is_ascii_hexdigit).count() == KEY_DIGITS
    };
    AFTER_DASH.iter().any(follows)
        && visible(&bytes[..dash]).rev().take(BEFORE_DASH.len()).eq(BEFORE_DASH.iter().rev().copied())
}

pub(crate) fn is_only_key(bytes: &[u8]) -> bool {
    let longest = BEFORE_DASH.len() + 1 + AFTER_DASH[1].len() + KEY_DIGITS + CHECKSUM_DIGITS;
    visible(bytes).next() == Some(BEFORE_DASH[0]) && visible(bytes).nth(longest).is_none() && holds_key(bytes)
}

fn visible(bytes: &[u8]) -> impl DoubleEndedIterator<Item = u8> {
    bytes.iter().filter(|byte| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\'')).map(u8::to_ascii_lowercase)
}
