//! Splits a new content into what is copied and what is fresh.

use std::io;
use std::ops::Range;

use baler_loader::internal::{Chunk, LocalContent};
use baler_manifest::format::MAX_FRAME;
use baler_manifest::site::{Span, Step, Target, Window};
use baler_manifest::{Asset, Hash};
use foldhash::HashMap;

use super::similar::SimilarAssets;
use super::windows::{Fresh, Windows};

/// A long run of fresh bytes is matched to the old ones in pieces of this size,
const PIECE: u64 = Window::MAX_SIZE / 2;
/// each of which may have moved by this much.
const DRIFT: u64 = 2 << 20;

/// Also hands the fresh bytes, with the old ranges that they probably repeat, to `windows`.
pub(super) fn of(
    asset: Asset<'_>,
    similar: &SimilarAssets<'_>,
    local: &LocalContent,
    windows: &mut Windows,
) -> io::Result<Target> {
    let old = similar.predecessor(asset);
    let steps = match old {
        Some(old) if old.size().min(asset.size()) > MAX_FRAME as u64 => {
            align(&local.chunks_of(asset.hash())?, &local.chunks_of(old.hash())?, old.index() as u32)
        }
        _ => vec![Step::Fresh(asset.size())],
    };
    let whole = |old: Asset<'_>| Span { asset: old.index() as u32, start: 0, len: old.size() };
    let copy = |place: Option<usize>| match steps.get(place?) {
        Some(Step::Copy(span)) => Some(*span),
        _ => None,
    };
    let mut start = 0;
    for (place, step) in steps.iter().enumerate() {
        let &(Step::Copy(Span { len, .. }) | Step::Fresh(len)) = step;
        let offsets = if matches!(step, Step::Fresh(_)) { 0..len } else { 0..0 };
        for offset in offsets.step_by(PIECE as usize) {
            let piece = offset..len.min(offset + PIECE);
            let mut base: Vec<Span> = similar.neighbours(asset).into_iter().map(whole).collect();
            if let Some(old) = old {
                // What the fresh bytes replace lies between the copies on their two sides.
                let from = copy(place.checked_sub(1)).map_or(0, |span| span.start + span.len);
                let to = copy(Some(place + 1)).map_or(old.size(), |span| span.start);
                let replaced = from..if to < from { old.size().min(from + len) } else { to };
                let span = |range: Range<u64>| Span { start: range.start, len: range.end - range.start, ..whole(old) };
                base.extend(counterparts(&piece, len, &replaced).map(span));
            }
            windows.add(Fresh { content: asset.hash(), start: start + offset, len: piece.end - offset }, base);
        }
        start += len;
    }
    Ok(Target { asset: asset.index() as u32, steps })
}

/// Copies each run of chunks that the old asset has too.
fn align(new: &[Chunk], old: &[Chunk], asset: u32) -> Vec<Step> {
    let starts: HashMap<Hash, u64> = old.iter().rev().map(|chunk| (chunk.hash, chunk.start)).collect();
    let at: HashMap<u64, Hash> = old.iter().map(|chunk| (chunk.start, chunk.hash)).collect();
    let mut steps = Vec::new();
    for &Chunk { hash, len, .. } in new {
        match (steps.last_mut(), starts.get(&hash)) {
            (Some(Step::Copy(span)), _) if at.get(&(span.start + span.len)) == Some(&hash) => span.len += len,
            (_, Some(&start)) => steps.push(Step::Copy(Span { asset, start, len })),
            (Some(Step::Fresh(run)), None) => *run += len,
            (_, None) => steps.push(Step::Fresh(len)),
        }
    }
    steps
}

/// Where in `replaced` a piece of a run of `len` bytes lies, if the two are lined up at their starts or at their ends.
fn counterparts(piece: &Range<u64>, len: u64, replaced: &Range<u64>) -> [Range<u64>; 2] {
    let inside = |offset: u64| offset.clamp(replaced.start, replaced.end);
    let from_start = |offset: u64| inside(replaced.start + offset);
    let from_end = |offset: u64| inside((replaced.end + offset).saturating_sub(len));
    let (start, end) = (piece.start.saturating_sub(DRIFT), piece.end + DRIFT);
    [from_start(start)..from_start(end), inside(from_end(piece.start).saturating_sub(DRIFT))..from_end(end)]
}
