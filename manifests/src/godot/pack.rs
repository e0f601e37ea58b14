//! A file that is both a Godot pack and a bundle: a pack's directory, and then a bundle whose frames are all plain.
//!
//! The engine mounts it as it is, and the updater builds on it, so nothing is on a player's disk twice.

use std::io::{self, Write};
use std::ops::Range;

use super::{PackEntry, write_directory};
use crate::checksum::crc32;
use crate::format::{BundleIndex, BundleWriter, Codec, Encoded, Header, MAX_FRAME};
use crate::{Asset, Bundle, BundleKind, Cause, Hash};

/// The length of the part of a pack that [`bundle_start`] reads.
const HEADER_LEN: u64 = 48;
/// Pack format 2, for Godot 4.0.0 and later, with no flags. The offset of the files follows.
const START: &[u8; 24] = b"GDPC\x02\0\0\0\x04\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
/// It lies in the bytes that Godot reserves, with the CRC of the directory after it.
const MARK: &[u8; 12] = b"BALERPCK\x01\0\0\0";

/// Whether an asset only holds its own name, and so is no file of the game's.
///
/// Each resource has such an asset. That makes a bundle's content hash cover the names in its directory.
pub fn is_marker(asset: Asset<'_>) -> bool {
    asset.size() == asset.path().len() as u64 && asset.hash() == Hash::of(asset.path().as_bytes())
}

/// Where the bundle starts in a file of `len` bytes, or `None` if it is no such pack. `read` gives a range of it.
pub fn bundle_start<B: AsRef<[u8]>>(
    len: u64,
    read: impl Fn(Range<u64>) -> io::Result<B>,
) -> Result<Option<u64>, Cause> {
    let header = read(0..len.min(HEADER_LEN))?;
    let fields = || {
        let (start, rest) = header.as_ref().strip_prefix(START)?.split_first_chunk()?;
        Some((u64::from_le_bytes(*start), u32::from_le_bytes(*rest.strip_prefix(MARK)?.first_chunk()?)))
    };
    let Some((start, crc)) = fields() else { return Ok(None) };
    let is_whole = (HEADER_LEN..=len).contains(&start) && crc32(read(HEADER_LEN..start)?.as_ref()) == crc;
    Cause::unless(is_whole, "its directory is altered").map(|()| Some(start))
}

/// Writes the pack of a bundle whose file has `len` bytes, of which `read` gives a range. Every byte is checked.
pub fn write_pack<B: AsRef<[u8]>>(
    bundle: Bundle<'_>,
    len: u64,
    read: impl Fn(Range<u64>) -> io::Result<B>,
    mut out: impl Write,
) -> Result<(), Cause> {
    out.write_all(&head(bundle))?;
    if bundle.kind() == BundleKind::Raw {
        let mut hasher = crate::hash::Hasher::default();
        for start in (0..len).step_by(MAX_FRAME) {
            let piece = read(start..len.min(start + MAX_FRAME as u64))?;
            hasher.update(piece.as_ref());
            out.write_all(piece.as_ref())?;
        }
        out.flush()?;
        return bundle.contents().try_for_each(|asset| asset.hash().check(hasher.finish()));
    }
    let codec = bundle.manifest().codec();
    let (index, mut writer) =
        (BundleIndex::read(codec, len, &read)?.expect(bundle.hash())?, BundleWriter::new(&Codec::default(), out)?);
    for asset in bundle.contents() {
        let entry = index.entry(asset.slot(), asset.size())?;
        let mut chunk_hashes = entry.frames().iter().map(|frame| frame.chunk_hash);
        codec.decode_entry(entry, asset.hash(), &read, |plain| {
            writer.frame(&Encoded::new(plain.into(), plain.len() as u32), chunk_hashes.next().flatten())
        })?;
        writer.end_entry(asset.hash());
    }
    Ok(writer.finish().map(drop)?)
}

/// The header and the directory. The bundle has its own checksums, so the MD5s are left at zero.
fn head(bundle: Bundle<'_>) -> Vec<u8> {
    let first = if bundle.kind() == BundleKind::Raw { 0 } else { Header::LEN as u64 };
    let offsets = bundle.contents().scan(first, |end, asset| Some(std::mem::replace(end, *end + asset.size())));
    let offsets: Vec<u64> = offsets.collect();
    let entries = bundle.assets().filter(|&asset| !is_marker(asset)).map(|file| PackEntry {
        path: file.path().into(),
        offset: offsets.get(file.slot() as usize).copied().unwrap_or_default(),
        size: file.size(),
        md5: [0; 16],
    });
    let mut head = write_directory(4, 0, &Vec::from_iter(entries));
    let (start, crc) = (head.len() as u64, crc32(&head[HEADER_LEN as usize..]));
    head[START.len()..HEADER_LEN as usize]
        .copy_from_slice(&[&start.to_le_bytes()[..], MARK, &crc.to_le_bytes()].concat());
    head
}
