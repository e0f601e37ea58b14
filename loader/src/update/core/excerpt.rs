//! Fetches a few assets of a large bundle, for a load that needs no more of it.
//!
//! An *excerpt* is one run of a bundle's frames, with its index. Its file is three `u64`s (where the run starts, its
//! length, and the bundle's length), the run and the index. No update builds on one.

use std::io::{self, Write};
use std::ops::Range;

use baler_manifest::site::StoredBundle;
use baler_manifest::{Asset, Bundle};
use bytes::Bytes;

use super::assemble::Assembly;
use super::platform::Platform;
use super::transfer::Transfer;
use crate::SourceFile;
use crate::update::monitor::Monitor;
use crate::update::{Error, Result};

/// An excerpt costs one more round trip, in which a usual line carries about this much.
const LEAST_SAVING: u64 = 128 << 10;
const HEAD_LEN: u64 = 24;

/// Stores an excerpt with `assets` at `path`. False if the whole bundle is the better fetch.
pub(crate) async fn fetch_excerpt<P: Platform>(
    assembly: &Assembly<'_, P>,
    assets: &[Asset<'_>],
    path: &str,
) -> Result<bool> {
    let Assembly { release, bundle, monitor, scratch, tag } = *assembly;
    let (Some(first), Some(last)) =
        (assets.iter().min_by_key(|it| it.slot()), assets.iter().max_by_key(|it| it.slot()))
    else {
        return Ok(false);
    };
    let stored = release.stored(bundle, monitor).await?;
    let is_inside = |asset: &Asset<'_>| (first.slot()..=last.slot()).contains(&asset.slot());
    let inside: u64 = bundle.contents().filter(is_inside).map(Asset::size).sum();
    // Until the index is here, the sizes of the sources stand in for those of the frames.
    let share = inside as f64 / bundle.contents().map(Asset::size).sum::<u64>().max(1) as f64;
    if share > 0.5 || stored.size as f64 * (1.0 - share) < LEAST_SAVING as f64 {
        return Ok(false);
    }

    let (context, file) = (&*release.context, stored.file());
    let (damaged, part) = (Error::in_download(&file), |range| Transfer::range(file.clone(), stored.size, range));
    let accept = |tail: &[u8]| Ok((stored.open_index(tail, bundle).map_err(&damaged)?, tail.to_vec()));
    let (index, tail) = part(stored.index_range()).to_memory(context, &Monitor::new(), accept).await?;
    let entry = |asset: &Asset<'_>| index.entry(asset.slot(), asset.size()).map_err(&damaged);
    let run = entry(first)?.range().start..entry(last)?.range().end;

    let (storage, staged) = (&context.platform, format!("{scratch}/{tag}"));
    let accept = |frames: &[u8]| {
        let read =
            |range: Range<u64>| Ok(&frames[(range.start - run.start) as usize..(range.end - run.start) as usize]);
        for asset in bundle.contents().filter(is_inside) {
            bundle.manifest().codec().decode_entry(entry(&asset)?, asset.hash(), read, |_| Ok(())).map_err(&damaged)?;
        }
        let head = [run.start, frames.len() as u64, stored.size].map(u64::to_le_bytes).concat();
        let mut out = storage.create(&staged)?;
        [&head, frames, &tail].iter().try_for_each(|part| out.write_all(part)).map_err(storage.blame(&staged))
    };
    part(run.clone()).to_memory(context, monitor, accept).await?;
    storage.place(&staged, path).map(|()| true)
}

impl<P: Platform> Assembly<'_, P> {
    /// An asset's bytes from the start of `wanted` to the end of the chunk in which that ends. Nothing is stored.
    ///
    /// It is empty for an asset that is not cut into chunks, since only those have signed hashes of their own.
    pub async fn part(&self, asset: Asset<'_>, wanted: Range<u64>) -> Result<Vec<u8>> {
        let Self { release, bundle, monitor, .. } = *self;
        let (stored, index) = (release.stored(bundle, monitor).await?, release.index(bundle, monitor).await?);
        let file = stored.file();
        let damaged = Error::in_download(&file);
        let frames = index.entry(asset.slot(), asset.size()).map_err(&damaged)?.frames();
        let count = |at| frames.iter().take_while(|it| it.chunk_hash.is_some() && it.plain_offset <= at).count();
        let frames = &frames[count(wanted.start).saturating_sub(1)..count(wanted.end)];
        let (Some(first), Some(last)) = (frames.first(), frames.last()) else { return Ok(Vec::new()) };
        let accept = |run: &[u8]| {
            let (mut plain, mut buffer) = (Vec::new(), Vec::new());
            for frame in frames {
                let stored = &run[(frame.offset - first.offset) as usize..][..frame.stored_len as usize];
                let chunk = bundle.manifest().codec().decode(frame, stored, &mut buffer).map_err(&damaged)?.plain;
                let skipped = wanted.start.saturating_sub(frame.plain_offset) as usize;
                plain.extend_from_slice(chunk.get(skipped..).unwrap_or_default());
            }
            Ok(plain)
        };
        let run = Transfer::range(file.clone(), stored.size, first.offset..last.range().end);
        run.to_memory(&release.context, monitor, accept).await
    }
}

/// The bundle's file, as far as `excerpt` has it. A read of any other range fails.
pub(crate) fn open_excerpt(bundle: Bundle<'_>, excerpt: SourceFile) -> io::Result<SourceFile> {
    let head = excerpt.read(0..HEAD_LEN)?;
    let [start, len, size] = std::array::from_fn(|at| u64::from_le_bytes(head.as_chunks().0[at]));
    let header = StoredBundle::header(bundle.manifest().codec());
    Ok(SourceFile::from_reader(size, move |range| {
        let place = if range == (0..header.len() as u64) {
            return Ok(Bytes::copy_from_slice(&header));
        } else if start <= range.start && range.end - start <= len {
            Some(HEAD_LEN + range.start - start)
        } else {
            excerpt.size().checked_sub(size - range.start).filter(|&place| place >= len.saturating_add(HEAD_LEN))
        };
        let place = place.ok_or_else(|| io::Error::other("that part of it has not been fetched"))?;
        excerpt.read(place..place + range.end - range.start)
    }))
}
