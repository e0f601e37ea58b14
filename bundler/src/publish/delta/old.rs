//! The old release as one run of bytes: its assets in order, and after them the sources that are unpacked from those.

use std::ops::Range;

use baler_manifest::site::{Source, Span};
use baler_manifest::whole_game::{GameFile, file_of_part};
use baler_manifest::{Asset, Manifest};

use super::rope::{Extent, Rope};

pub(super) struct Old<'a> {
    pub manifest: &'a Manifest,
    pub rope: Rope,
    pub sources: Vec<Source>,
    /// Where each file or source starts. The parts of a large file follow each other.
    starts: Vec<u64>,
}

impl<'a> Old<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        let (rope, mut last) = (Rope::from_iter(manifest.assets().map(Extent::of)), None);
        let starts_file = |asset: &Asset<'a>| {
            let file = file_of_part(asset.path());
            std::mem::replace(&mut last, file) != file || file.is_none()
        };
        let starts = manifest.assets().filter(starts_file).map(|asset| rope.range_of(asset.index()).start).collect();
        Self { manifest, rope, sources: Vec::new(), starts }
    }

    /// Where the file with this asset's name lies.
    pub fn range_of(&self, asset: Asset<'_>) -> Range<u64> {
        let file = GameFile::of(asset);
        let start = self.rope.range_of(file.contents[0].index()).start;
        start..start + file.size()
    }

    /// The file or source that has the byte at `place`.
    pub fn file_at(&self, place: u64) -> Range<u64> {
        let next = self.starts.partition_point(|&start| start <= place);
        self.starts[next - 1]..self.starts.get(next).copied().unwrap_or(self.rope.len())
    }

    /// `None` in a source.
    pub fn asset_at(&self, place: u64) -> Option<Asset<'a>> {
        self.manifest.asset_at(self.rope.number_at(place))
    }

    pub fn spans(&self, range: Range<u64>) -> impl Iterator<Item = Span> {
        let span = |(asset, part): (usize, Range<u64>)| Span {
            asset: asset as u32,
            start: part.start,
            len: part.end - part.start,
        };
        self.rope.pieces(range).map(span)
    }

    pub fn extents(&self, span: Span) -> impl Iterator<Item = Extent> {
        let start = self.rope.range_of(span.asset as usize).start + span.start;
        self.rope.slice(start..start + span.len)
    }

    /// Returns where the source lies.
    pub fn push_source(&mut self, source: Source, bytes: Extent) -> Range<u64> {
        let start = self.rope.len();
        self.sources.push(Source { asset: self.rope.count() as u32, size: bytes.len, ..source });
        self.starts.push(start);
        self.rope.extend([bytes]);
        start..self.rope.len()
    }

    pub fn pop_source(&mut self) {
        self.sources.pop();
        self.starts.pop();
        self.rope.pop();
    }
}

/// The same bytes in the fewest ranges. Two that lie at most `slack` apart become one.
pub(super) fn joined(ranges: impl IntoIterator<Item = Range<u64>>, slack: u64) -> Vec<Range<u64>> {
    let mut ranges = Vec::from_iter(ranges.into_iter().filter(|range| !range.is_empty()));
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let joins = next.start <= last.end + slack;
        last.end = if joins { last.end.max(next.end) } else { last.end };
        joins
    });
    ranges
}

pub(super) fn total(ranges: &[Range<u64>]) -> u64 {
    ranges.iter().map(|range| range.end - range.start).sum()
}
