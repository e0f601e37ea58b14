//! Every call to zstd. Only the codec uses this module.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Cursor};

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx, SafeResult, Strategy};

use crate::error::Cause;

thread_local! {
    // Creating a context takes longer than compressing a small asset, so each thread keeps one.
    static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::new(CCtx::create());
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

/// A level at which zstd only looks quickly for repeats, with no entropy coding.
const TRIAL_LEVEL: i32 = -5;

/// Nearly as small as level 19 on whole games, in half of its time. No level is like it: for frames over 256 KiB, those
/// that are as quick miss the matches of three bytes that meshes and sound are full of.
const SEARCH: [CParameter; 6] = [
    CParameter::CompressionLevel(16),
    CParameter::Strategy(Strategy::ZSTD_btultra),
    CParameter::SearchLog(4),
    CParameter::MinMatch(3),
    CParameter::TargetLength(48),
    CParameter::HashLog(17),
];

/// How hard to compress.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Compression {
    /// It must change whenever the stored bytes do.
    name: &'static str,
    level: i32,
    /// Content stays plain unless zstd saves this many thousandths of it.
    least_gain: usize,
    /// Whether content that shows a gain also gets the slow [`SEARCH`]. Otherwise content that looks compressed already
    /// must pass a quick trial before `level` is tried.
    is_thorough: bool,
}

impl Compression {
    /// For every commit. On whole games, level 3 is 0.3% smaller and takes 15 to 50% longer.
    pub const FAST: Self = Self { name: "fast1", level: 2, least_gain: 50, is_thorough: false };
    /// For what players download.
    pub const RELEASE: Self = Self { name: "release2", level: 3, least_gain: 10, is_thorough: true };

    pub(super) fn encoding(self) -> String {
        format!("{}-zstd{}", self.name, zstd_safe::version_number())
    }

    pub(super) fn encode(self, plain: &[u8]) -> io::Result<Cow<'_, [u8]>> {
        // A browser only stores what a patch has made, and the compressor would be a third of its download.
        if cfg!(target_family = "wasm")
            || !self.is_thorough && looks_random(plain) && !self.gains(plain, &at_level(plain, TRIAL_LEVEL)?)
        {
            return Ok(plain.into());
        }
        let mut packed = at_level(plain, self.level)?;
        // Most of a game is compressed already. The level finds long repeats in it, and the sample finds short ones.
        let sample = &plain[plain.len() / 2..][..plain.len() / 16];
        if self.is_thorough && (self.gains(plain, &packed) || self.gains(sample, &search(sample)?)) {
            packed = std::cmp::min_by_key(packed, search(plain)?, Vec::len);
        }
        Ok(if self.gains(plain, &packed) { packed.into() } else { plain.into() })
    }

    fn gains(self, plain: &[u8], packed: &[u8]) -> bool {
        packed.len() + plain.len() * self.least_gain / 1000 < plain.len()
    }
}

/// This call ignores the parameters that [`search`] leaves in the context.
fn at_level(plain: &[u8], level: i32) -> io::Result<Vec<u8>> {
    compress(plain, |context, packed| context.compress(packed, plain, level))
}

fn search(plain: &[u8]) -> io::Result<Vec<u8>> {
    compress(plain, |context, packed| {
        SEARCH.into_iter().try_for_each(|parameter| context.set_parameter(parameter).map(drop))?;
        context.compress2(packed, plain)
    })
}

fn compress(plain: &[u8], how: impl FnOnce(&mut CCtx<'_>, &mut Vec<u8>) -> SafeResult) -> io::Result<Vec<u8>> {
    let mut packed = Vec::with_capacity(zstd_safe::compress_bound(plain.len()));
    COMPRESSOR
        .with_borrow_mut(|context| how(context, &mut packed))
        .map_err(|code| io::Error::other(zstd_safe::get_error_name(code)))?;
    Ok(packed)
}

/// Whether two bytes from a sample are equal less than twice as often as random ones are.
///
/// Most of a game is images and sound that are compressed already. Sparing them the full level halves zstd's time, and
/// costs about 0.01% in size.
fn looks_random(plain: &[u8]) -> bool {
    const PIECES: usize = 8;
    const PIECE_LEN: usize = 128;
    let (mut counts, mut sampled, mut equal_pairs) = ([0; 256], 0, 0);
    for piece in plain.chunks(plain.len().div_ceil(PIECES).max(1)) {
        for &byte in piece.iter().take(PIECE_LEN) {
            equal_pairs += counts[usize::from(byte)];
            counts[usize::from(byte)] += 1;
            sampled += 1;
        }
    }
    equal_pairs * 256 < sampled * (sampled - 1)
}

/// Appends what `stored` decompresses to, which should be `plain_len` bytes, to `out`.
pub(super) fn decompress(stored: &[u8], plain_len: usize, out: &mut Vec<u8>) -> Result<(), Cause> {
    // zstd writes only into spare capacity, which bounds what a frame can expand to.
    out.reserve(plain_len);
    let start = out.len();
    let mut tail = Cursor::new(out);
    tail.set_position(start as u64);
    let decoded = DECOMPRESSOR.with_borrow_mut(|context| context.decompress(&mut tail, stored));
    Cause::unless(decoded.is_ok(), "a frame does not decompress")
}

/// One zstd frame, which may refer to any part of `base`.
pub(super) fn compress_against(plain: &[u8], base: &[u8], level: i32) -> io::Result<Vec<u8>> {
    let failure = |code| io::Error::other(zstd_safe::get_error_name(code));
    let reach = (base.len() + plain.len()).next_power_of_two().ilog2().clamp(10, 27);
    let mut context = CCtx::create();
    for parameter in [
        CParameter::CompressionLevel(level),
        CParameter::WindowLog(reach),
        // In a smaller window, the level's ordinary search already reaches all of the base.
        CParameter::EnableLongDistanceMatching(reach > if level >= 19 { 22 } else { 18 }),
        CParameter::ContentSizeFlag(false),
    ] {
        context.set_parameter(parameter).map_err(failure)?;
    }
    context.ref_prefix(base).map_err(failure)?;
    let mut stored = Vec::with_capacity(zstd_safe::compress_bound(plain.len()));
    context.compress2(&mut stored, plain).map_err(failure)?;
    Ok(stored)
}

/// Undoes [`compress_against`], in no more memory than `size`, the plain length.
pub(super) fn decompress_against(stored: &[u8], base: &[u8], size: u64) -> Result<Vec<u8>, Cause> {
    let mut plain = Vec::new();
    plain.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX)).map_err(io::Error::from)?;
    let mut context = DCtx::create();
    let decoded = context.ref_prefix(base).and_then(|_| context.decompress(&mut plain, stored));
    Cause::unless(decoded.is_ok_and(|len| len as u64 == size), "it does not decompress")?;
    Ok(plain)
}
