//! Splits new bytes into what is copied and what is fresh, and chooses the old ranges that fresh bytes are coded against.

use std::cmp::Reverse;
use std::ops::Range;

use baler_manifest::site::{Step, Window};

use super::matches::Match;
use super::old::{Old, joined, total};
use super::rope::Rope;
use super::windows::Run;

/// A shorter match is left to the window's coder,
const LEAST_COPY: u64 = 16 << 10;
/// unless it has moved on its own, and so would need a base of its own.
const LEAST_MOVED: u64 = 256;
/// Two matches whose shifts differ by less than this are one stretch, with an edit in between.
const NEAR: u64 = 32 << 10;
/// How far fresh bytes may have moved from where they are expected.
const DRIFT: u64 = 2 << 20;
/// New text is often like the text around it. Each byte of it gets 256 bytes of that, up to this many on each side.
const MOST_MARGIN: u64 = 128 << 10;
/// Fewer fresh bytes cost less than naming a base for them does.
const LEAST_FRESH: u64 = 24;

/// New bytes, and what is known about their relation to the old release.
pub(super) struct Draft<'a> {
    pub new: &'a Rope,
    pub matches: &'a [Match],
    /// What they most likely replace.
    pub predecessors: &'a [Range<u64>],
    /// What they may repeat, and is small enough to be in a base in full.
    pub related: &'a [Range<u64>],
    pub is_program: bool,
}

/// How some new bytes are made.
#[derive(Clone, Default)]
pub(super) struct Steps {
    pub steps: Vec<Step>,
    pub runs: Vec<Run>,
    pub copies: Vec<Match>,
}

impl Draft<'_> {
    pub fn steps(&self, old: &Old<'_>) -> Steps {
        let (mut made, mut at) = (Steps { copies: self.copies(), ..Steps::default() }, 0);
        for copy in made.copies.iter().copied().chain([Match { new: self.new.len(), old: 0, len: 0 }]) {
            let len = copy.new - at;
            made.steps.extend((len > 0).then_some(Step::Fresh(len)));
            let piece_len = len.div_ceil(len.div_ceil(Window::MAX_SIZE).max(1));
            while at < copy.new {
                let piece = at..copy.new.min(at + piece_len);
                made.runs.push(Run { fresh: self.new.slice(piece.clone()).collect(), base: self.base(&piece, old) });
                at = piece.end;
            }
            made.steps.extend(old.spans(copy.old..copy.old + copy.len).map(Step::Copy));
            at = copy.end();
        }
        made
    }

    /// The matches that are worth a step. A copy cuts the fresh bytes, which hides how a program's addresses have
    /// moved. So the more edits there have been since the last copy, the longer the next must be.
    fn copies(&self) -> Vec<Match> {
        let is_near = |pair: Option<&[Match]>| matches!(pair, Some([a, b]) if a.old_at(b.new).abs_diff(b.old) < NEAR);
        let (mut copies, mut edits) = (Vec::new(), 0);
        for (place, &found) in self.matches.iter().enumerate() {
            let is_alone = !is_near(self.matches.get(place.saturating_sub(1)..=place))
                && !is_near(self.matches.get(place..place + 2));
            let least = match is_alone && edits < 16 && !self.is_program {
                true => LEAST_MOVED,
                false => DRIFT.min(LEAST_COPY + (edits << if self.is_program { 14 } else { 10 })),
            };
            edits += u64::from(!is_alone);
            if found.len >= least {
                copies.push(found);
                edits = 0;
            }
        }
        copies
    }

    /// The old ranges for a piece of fresh bytes.
    fn base(&self, piece: &Range<u64>, old: &Old<'_>) -> Vec<Range<u64>> {
        let (len, mut base) = (piece.end - piece.start, Vec::new());
        if len < LEAST_FRESH && len < self.new.len() {
            return base;
        }
        let mut room = Window::MAX_BASE;
        for range in self.around_matches(piece, old).into_iter().chain(self.related.iter().cloned()) {
            let range = range.start..range.end.min(range.start + room);
            room -= range.end - range.start;
            base.push(range);
        }
        // Matches can be few, so much that is fresh also gets what lay in its place, counted from either end.
        let is_much = len >= self.new.len() / 4 || len >= DRIFT / 4;
        for predecessor in self.predecessors.iter().filter(|_| is_much) {
            let inside = |place: u64| place.clamp(predecessor.start, predecessor.end);
            for start in
                [predecessor.start + piece.start, (predecessor.end + piece.start).saturating_sub(self.new.len())]
            {
                let range = inside(start.saturating_sub(DRIFT))..inside(start + len + DRIFT);
                let larger = joined(base.iter().cloned().chain([range]), 0);
                base = if total(&larger) <= Window::MAX_BASE { larger } else { base };
            }
        }
        joined(base, 0)
    }

    /// The old bytes that are in line with the matches in and beside `piece`, the most promising first.
    fn around_matches(&self, piece: &Range<u64>, old: &Old<'_>) -> Vec<Range<u64>> {
        let first = self.matches.partition_point(|it| it.end() <= piece.start).saturating_sub(1);
        let last = self.matches.len().min(self.matches.partition_point(|it| it.new < piece.end) + 1);
        let margin = MOST_MARGIN.min(256 * (piece.end - piece.start));
        let mut found = Vec::new();
        for (place, &it) in self.matches.iter().enumerate().take(last).skip(first) {
            let (reach, file) = (DRIFT.min(it.len * 64), old.file_at(it.old));
            let before = place.checked_sub(1).map_or(0, |place| self.matches[place].end());
            let after = self.matches.get(place + 1).map_or(u64::MAX, |next| next.new);
            let from = before.max(it.new.saturating_sub(reach)).max(piece.start);
            let to = after.min(it.end() + reach).min(piece.end);
            let (start, end) = (it.old_at(from).saturating_sub(margin.min(reach)), it.old_at(to) + margin.min(reach));
            found.extend((from < to).then_some((start.max(file.start)..end.min(file.end), it.len, file.start)));
        }
        found.sort_by_key(|(range, ..)| range.start);
        found.dedup_by(|next, last| {
            let joins = next.2 == last.2 && next.0.start <= last.0.end + NEAR;
            if joins {
                (last.0.end, last.1) = (last.0.end.max(next.0.end), last.1 + next.1);
            }
            joins
        });
        found.retain(|(range, matched, _)| *matched >= 96 && !range.is_empty());
        found.sort_by_key(|&(_, matched, _)| Reverse(matched));
        found.into_iter().map(|(range, ..)| range).collect()
    }
}
