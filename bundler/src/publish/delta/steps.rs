//! Splits a new content into what is copied and what is fresh.

use std::io;
use std::ops::Range;

use baler_loader::internal::{Chunk, LocalContent};
use baler_manifest::format::MAX_FRAME;
use baler_manifest::site::{Span, Step, Target, Window};
use baler_manifest::{Asset, Hash};
use foldhash::HashMap;

use super::likeness::Likeness;
use super::similar::SimilarAssets;
use super::windows::Fresh;

/// A long run of fresh bytes is matched to the old ones in pieces of this size,
const PIECE: u64 = Window::MAX_SIZE / 2;
/// each of which may have moved by this much.
const DRIFT: u64 = 2 << 20;

/// Runs of fresh bytes, each with the old ranges that it probably repeats.
pub(super) type Runs = Vec<(Fresh, Vec<Span>)>;

/// `context` has old assets that new text may have been pasted from.
pub(super) fn of(
    asset: Asset<'_>,
    (similar, likeness): (&SimilarAssets<'_>, &Likeness<'_>),
    local: &LocalContent,
    context: &[Asset<'_>],
) -> io::Result<(Target, Runs)> {
    let old = similar.predecessor(asset);
    let steps = if asset.size() > MAX_FRAME as u64 {
        let chunks = old.map(|old| local.chunks_of(old.hash())).transpose()?.unwrap_or_default();
        let predecessor = (old.map_or(u32::MAX, |old| old.index() as u32), &chunks[..]);
        align(&local.chunks_of(asset.hash())?, predecessor, |chunk| likeness.find(chunk, asset))
    } else {
        vec![Step::Fresh(asset.size())]
    };
    let whole = |old: Asset<'_>| Span { asset: old.index() as u32, start: 0, len: old.size() };
    let copy = |place: Option<usize>| match steps.get(place?) {
        Some(Step::Copy(span)) => Some(*span),
        _ => None,
    };
    let (mut start, mut runs) = (0, Runs::new());
    for (place, step) in steps.iter().enumerate() {
        let &(Step::Copy(Span { len, .. }) | Step::Fresh(len)) = step;
        let offsets = if matches!(step, Step::Fresh(_)) { 0..len } else { 0..0 };
        for offset in offsets.step_by(PIECE as usize) {
            let piece = offset..len.min(offset + PIECE);
            let related = context.iter().chain(likeness.sources(asset)).copied();
            let mut base: Vec<Span> = related.map(whole).collect();
            let (before, after) = (copy(place.checked_sub(1)), copy(Some(place + 1)));
            let mut sides: Vec<_> = [before, after].iter().filter_map(|&it| likeness.asset(it?.asset)).collect();
            sides.dedup();
            // A stray chunk from another file must not displace the file's own earlier state.
            if let Some(old) = old.filter(|old| old.path() == asset.path() && !sides.contains(old)) {
                sides.insert(0, old);
            }
            // Two sides' ranges fit in a window only if the run is short.
            sides.truncate(if len <= DRIFT { 2 } else { 1 });
            sides.extend(old.filter(|_| sides.is_empty()));
            for (asset, replaced) in replaced(before, after, len, &sides) {
                let span = |range: Range<u64>| Span { asset, start: range.start, len: range.end - range.start };
                base.extend(counterparts(&piece, len, &replaced).map(span));
            }
            runs.push((Fresh { content: asset.hash(), start: start + offset, len: piece.end - offset }, base));
        }
        start += len;
    }
    Ok((Target { asset: asset.index() as u32, steps }, runs))
}

/// Copies each run of chunks that the predecessor has too, or else that `elsewhere` finds.
fn align<'a>(
    new: &[Chunk],
    (predecessor, old): (u32, &[Chunk]),
    elsewhere: impl Fn(&Chunk) -> Option<(Asset<'a>, u64)>,
) -> Vec<Step> {
    let starts: HashMap<Hash, u64> = old.iter().rev().map(|chunk| (chunk.hash, chunk.start)).collect();
    let at: HashMap<u64, Hash> = old.iter().map(|chunk| (chunk.start, chunk.hash)).collect();
    // An edit leaves most chunks as they were, and other assets are not searched for its sake.
    let is_edit = new.iter().filter(|chunk| starts.contains_key(&chunk.hash)).count() * 8 > new.len() * 7;
    let mut steps = Vec::new();
    for chunk @ &Chunk { hash, len, .. } in new {
        let other = || (!is_edit).then(|| elsewhere(chunk))?.map(|(asset, start)| (asset.index() as u32, start));
        let place = starts.get(&hash).map(|&start| (predecessor, start)).or_else(other);
        let goes_on = |span: &Span| {
            let end = span.start + span.len;
            place == Some((span.asset, end)) || span.asset == predecessor && at.get(&end) == Some(&hash)
        };
        match (steps.last_mut(), place) {
            (Some(Step::Copy(span)), _) if goes_on(span) => span.len += len,
            (_, Some((asset, start))) => steps.push(Step::Copy(Span { asset, start, len })),
            (Some(Step::Fresh(run)), None) => *run += len,
            (_, None) => steps.push(Step::Fresh(len)),
        }
    }
    steps
}

/// The old ranges that a run of `len` fresh bytes between two copies probably replaces.
fn replaced(before: Option<Span>, after: Option<Span>, len: u64, old: &[Asset<'_>]) -> Vec<(u32, Range<u64>)> {
    let between = |old: &Asset<'_>| {
        let own = |span: Option<Span>| span.filter(|span| span.asset as usize == old.index());
        let from = own(before).map(|span| span.start + span.len);
        let to = own(after).map(|span| span.start);
        let range = match (from, to) {
            // What lies before a copy out of the middle of a file is mostly no part of this one.
            (None, Some(to)) if before.is_some() => to.saturating_sub(len)..to,
            (from, Some(to)) if to >= from.unwrap_or(0) => from.unwrap_or(0)..to,
            (Some(from), _) if after.is_some() => from..old.size().min(from + len),
            (from, _) => from.unwrap_or(0)..old.size(),
        };
        (old.index() as u32, range)
    };
    old.iter().map(between).collect()
}

/// Where in `replaced` a piece of a run of `len` bytes lies, if the two are lined up at their starts or at their ends.
fn counterparts(piece: &Range<u64>, len: u64, replaced: &Range<u64>) -> [Range<u64>; 2] {
    let inside = |offset: u64| offset.clamp(replaced.start, replaced.end);
    let from_start = |offset: u64| inside(replaced.start + offset);
    let from_end = |offset: u64| inside((replaced.end + offset).saturating_sub(len));
    let (start, end) = (piece.start.saturating_sub(DRIFT), piece.end + DRIFT);
    [from_start(start)..from_start(end), inside(from_end(piece.start).saturating_sub(DRIFT))..from_end(end)]
}
