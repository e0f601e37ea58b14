//! Every call to zstd. Only the codec uses this module.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Cursor};

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx};

use crate::error::Cause;

thread_local! {
    // Creating a context takes longer than compressing a small asset, so each thread keeps one.
    static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::new(CCtx::create());
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

/// A level at which zstd only looks quickly for repeats, with no entropy coding.
const TRIAL_LEVEL: i32 = -5;

/// How hard to compress.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Compression {
    name: &'static str,
    level: i32,
    /// Content stays plain unless zstd saves this many thousandths of it.
    least_gain: usize,
    /// Whether content that looks compressed already gets a quick trial before the real work.
    tries_first: bool,
}

impl Compression {
    /// For every commit. On whole games, level 3 is 0.3% smaller and takes 15 to 50% longer.
    pub const FAST: Self = Self { name: "fast1", level: 2, least_gain: 50, tries_first: true };
    /// For what players download.
    pub const RELEASE: Self = Self { name: "release1", level: 19, least_gain: 10, tries_first: false };

    pub(super) fn encoding(self) -> String {
        format!("{}-zstd{}", self.name, zstd_safe::version_number())
    }

    pub(super) fn encode(self, plain: &[u8]) -> io::Result<Cow<'_, [u8]>> {
        // A browser only stores what a patch has made, and the compressor would be a third of its download.
        let is_hopeless = cfg!(target_family = "wasm")
            || self.tries_first && looks_random(plain) && self.compress(plain, TRIAL_LEVEL)?.is_none();
        let packed = if is_hopeless { None } else { self.compress(plain, self.level)? };
        Ok(packed.map_or(plain.into(), Cow::Owned))
    }

    /// `None` if it gains too little.
    fn compress(self, plain: &[u8], level: i32) -> io::Result<Option<Vec<u8>>> {
        let mut packed = Vec::with_capacity(zstd_safe::compress_bound(plain.len()));
        COMPRESSOR
            .with_borrow_mut(|context| context.compress(&mut packed, plain, level))
            .map_err(|code| io::Error::other(zstd_safe::get_error_name(code)))?;
        Ok((packed.len() + plain.len() * self.least_gain / 1000 < plain.len()).then_some(packed))
    }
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
