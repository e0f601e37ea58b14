//! Finds Baler's secret keys in any bytes.
//!
//! `publish --key` reads UTF-8 and UTF-16 in either letter case, with spaces, line breaks and quotes anywhere. Skipping
//! quotes and every byte that is no visible ASCII covers all of those without decoding anything.

/// A key file is read only up to this length, so no key is spread over more.
pub(super) const LONGEST_SPELLING: usize = 4096;

/// A key is this word, a dash, [`AFTER_DASH`] and its digits.
const BEFORE_DASH: &[u8] = b"baler";
const AFTER_DASH: &[u8] = b"secret-";
const KEY_DIGITS: usize = 64;
const CHECKSUM_DIGITS: usize = 8;

pub(super) fn holds_key(bytes: &[u8]) -> bool {
    // A dash is the one character that letter case does not change.
    memchr::memchr_iter(b'-', bytes).any(|dash| {
        let mut after = visible(&bytes[dash + 1..]);
        AFTER_DASH.iter().all(|&letter| after.next() == Some(letter))
            && after.take(KEY_DIGITS).filter(u8::is_ascii_hexdigit).count() == KEY_DIGITS
            && visible(&bytes[..dash]).rev().take(BEFORE_DASH.len()).eq(BEFORE_DASH.iter().rev().copied())
    })
}

pub(super) fn is_only_key(bytes: &[u8]) -> bool {
    let longest = BEFORE_DASH.len() + 1 + AFTER_DASH.len() + KEY_DIGITS + CHECKSUM_DIGITS;
    visible(bytes).next() == Some(BEFORE_DASH[0]) && visible(bytes).nth(longest).is_none() && holds_key(bytes)
}

fn visible(bytes: &[u8]) -> impl DoubleEndedIterator<Item = u8> {
    bytes.iter().filter(|byte| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\'')).map(u8::to_ascii_lowercase)
}
