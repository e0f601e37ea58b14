//! LZ4 blocks and zstd frames. These are packed again by the library that wrote them, so a recipe is just a setting.

use lz4::block::CompressionMode;
use zstd::zstd_safe::{CParameter, Strategy};

use crate::Malformed;

/// The most plain bytes in a block or a frame.
const MOST_PLAIN: usize = 1 << 20;
/// The levels that are tried. Unity uses 12, and 0 is the fast mode.
pub(super) const LZ4_SETTINGS: [u8; 3] = [12, 9, 0];
/// Those of Baler's own bundles and of Godot, and then the other common levels. 0 stands for [`RELEASE_SEARCH`].
pub(super) const ZSTD_SETTINGS: [u8; 8] = [2, 3, 0, 1, 5, 9, 15, 19];

/// What the `release` profile uses in a build. Patches name it, so it stays even if that profile changes.
const RELEASE_SEARCH: [CParameter; 6] = [
    CParameter::CompressionLevel(16),
    CParameter::Strategy(Strategy::ZSTD_btultra),
    CParameter::SearchLog(4),
    CParameter::MinMatch(3),
    CParameter::TargetLength(48),
    CParameter::HashLog(17),
];

pub(super) fn unpack_lz4(block: &[u8]) -> Result<Vec<u8>, Malformed> {
    lz4::block::decompress(block, Some(MOST_PLAIN as i32)).map_err(|_| Malformed)
}

pub(super) fn pack_lz4(plain: &[u8], setting: u8) -> Result<Vec<u8>, Malformed> {
    Malformed::unless(plain.len() <= MOST_PLAIN)?;
    let mode = (setting > 0).then_some(CompressionMode::HIGHCOMPRESSION(setting.into()));
    lz4::block::compress(plain, mode, false).map_err(|_| Malformed)
}

/// The plain bytes of the frame that `packed` starts with, and that frame's length.
pub(super) fn unpack_zstd(packed: &[u8]) -> Result<(Vec<u8>, usize), Malformed> {
    let len = zstd::zstd_safe::find_frame_compressed_size(packed).map_err(|_| Malformed)?;
    Ok((zstd::bulk::decompress(&packed[..len], MOST_PLAIN).map_err(|_| Malformed)?, len))
}

pub(super) fn pack_zstd(plain: &[u8], setting: u8) -> Result<Vec<u8>, Malformed> {
    Malformed::unless(plain.len() <= MOST_PLAIN && setting <= 19)?;
    let packed = zstd::bulk::Compressor::new(setting.into()).and_then(|mut compressor| {
        RELEASE_SEARCH.into_iter().filter(|_| setting == 0).try_for_each(|it| compressor.set_parameter(it))?;
        compressor.compress(plain)
    });
    packed.map_err(|_| Malformed)
}
