//! Plans how one changed file is made from the old release.

use std::cell::OnceCell;
use std::io;
use std::ops::Range;

use baler_manifest::format::MAX_FRAME;
use baler_manifest::site::Target;
use baler_manifest::{Asset, Manifest};
use foldhash::{HashMap, HashSet};

use super::containers::{Changed, Side};
use super::files::{self, NewFile};
use super::likeness::Likeness;
use super::matches::{self, Anchors, Match};
use super::old::{Old, joined};
use super::rope::{Rope, Store};
use super::similar::{SimilarAssets, goes_with};
use super::steps::{Draft, Steps};
use super::windows::{Coder, Run};

/// Besides what the changed files replace, at least so many bytes of removed content are searched for matches.
const LEAST_SEARCHED: u64 = 256 << 20;
/// About what a step or a stream adds to the outline.
const STEP_COST: u64 = 5;

/// A target, and the runs of its fresh bytes.
#[derive(Clone)]
pub(super) struct Planned {
    pub target: Target,
    pub runs: Vec<Run>,
    /// Its copies, at their places in the file.
    copies: Vec<Match>,
}

pub(super) struct Planner<'a> {
    pub old: Old<'a>,
    pub similar: SimilarAssets<'a>,
    likeness: Likeness<'a>,
    new: &'a Manifest,
    files: &'a [NewFile<'a>],
    store: &'a Store,
    /// They cost a pass over the old content, which small files do without.
    anchors: OnceCell<Anchors>,
}

/// What a file may be made from.
pub(super) struct Bases<'a> {
    /// Old files that new text may have been pasted from.
    pub context: &'a [Asset<'a>],
    pub is_allowed: &'a dyn Fn(Asset<'_>) -> bool,
}

fn is_large(rope: &Rope) -> bool {
    rope.len() > MAX_FRAME as u64
}

impl<'a> Planner<'a> {
    pub fn new(old: &'a Manifest, new: &'a Manifest, files: &'a [NewFile<'a>], store: &'a Store) -> Self {
        let small = Vec::from_iter(files.iter().filter(|file| file.contents.len() == 1).map(|file| file.contents[0]));
        let (similar, likeness) = (SimilarAssets::new(old, new), Likeness::new(old, new, &small, &store.local));
        Self { old: Old::new(old), similar, likeness, new, files, store, anchors: OnceCell::new() }
    }

    pub fn into_old(self) -> Old<'a> {
        self.old
    }

    pub fn is_program(&self, file: &NewFile<'_>) -> io::Result<bool> {
        self.store.reader().read(&file.rope, 0..file.rope.len().min(4)).map(|start| files::is_program(&start))
    }

    /// Makes each changed run of the file from its bytes as they are.
    pub fn plain(&self, file: &NewFile<'_>, bases: &Bases<'_>) -> io::Result<Vec<Planned>> {
        let (predecessor, related) = (self.similar.predecessor(file.asset), self.related(file, bases));
        let predecessor = predecessor.filter(|&old| (bases.is_allowed)(old));
        let replaced = predecessor.map(|old| self.replaced(file, old));
        let is_program = self.is_program(file)?;
        let plan = |range: &Range<u64>| {
            let replaced = Vec::from_iter(replaced.as_ref().map(|of| of(range)));
            let new = Rope::from_iter(file.rope.slice(range.clone()));
            let matches =
                if is_large(&file.rope) { self.matches(file, &new, &replaced, None, bases)? } else { Vec::new() };
            let draft = Draft { new: &new, matches: &matches, predecessors: &replaced, related: &related, is_program };
            Ok(planned(file, range, draft.steps(&self.old), false))
        };
        file.changed.iter().map(plan).collect()
    }

    /// Makes the file from its unpacked form, if it has compressed streams and that is smaller than the `plain` plan.
    pub fn unpacked(
        &mut self,
        file: &NewFile<'_>,
        plain: &[Planned],
        bases: &Bases<'_>,
    ) -> io::Result<Option<Vec<Planned>>> {
        let Some(before) = self.similar.predecessor(file.asset).filter(|_| !plain.iter().all(|it| it.runs.is_empty()))
        else {
            return Ok(None);
        };
        let (ours, theirs) = self.sides(file, before, plain);
        let Some(changed) = Changed::between(&ours, &theirs, self.store)? else { return Ok(None) };

        // A stream may start in a content that has not changed, which is then made again.
        let ranges =
            joined(changed.new.iter().map(|it| file.widened(&it.range)).chain(file.changed.iter().cloned()), 0);
        let mut unpacker = changed.unpacker(self.store);
        let forms = ranges.iter().map(|range| unpacker.form(&file.rope, range)).collect::<io::Result<Vec<_>>>()?;
        let Some((source, bytes)) = unpacker.source(&self.old)? else { return Ok(None) };
        let streams = (unpacker.count + source.streams.len()) as u64;
        let source = self.old.push_source(source, bytes);

        let (anchors, related, mut plan) = (OnceCell::new(), &self.related(file, bases), Vec::new());
        let all_replaced = Vec::from_iter(ranges.iter().map(self.replaced(file, before)));
        for ((range, new), replaced) in ranges.iter().zip(&forms).zip(&all_replaced) {
            let (replaced, mut matches) = ([source.clone(), replaced.clone()], Vec::new());
            if is_large(new) {
                let own = anchors.get_or_init(|| {
                    let replaced = all_replaced.iter().cloned();
                    Anchors::new(&self.old, &[vec![source.clone()], joined(replaced, 0)].concat(), self.store)
                });
                matches = self.matches(file, new, &replaced[1..], Some(own), bases)?;
            }
            let draft = Draft { new, matches: &matches, predecessors: &replaced, related, is_program: false };
            plan.push(planned(file, range, draft.steps(&self.old), true));
        }
        if self.cost(&plan)? + streams * STEP_COST < self.cost(plain)? * 9 / 10 {
            return Ok(Some(plan));
        }
        self.old.pop_source();
        Ok(None)
    }

    fn cost(&self, plan: &[Planned]) -> io::Result<u64> {
        let runs = Vec::from_iter(plan.iter().flat_map(|it| it.runs.iter().cloned()));
        let steps: usize = plan.iter().map(|it| it.target.steps.len()).sum();
        Ok(Coder { old: &self.old, store: self.store }.estimate(&runs)? + steps as u64 * STEP_COST)
    }

    /// The file and its predecessor, each with what the `plain` plan does not copy.
    fn sides<'s>(&'s self, file: &'s NewFile<'_>, before: Asset<'_>, plain: &[Planned]) -> (Side<'s>, Side<'s>) {
        let copies = || plain.iter().flat_map(|it| &it.copies);
        let ours = without(&file.changed, copies().map(|it| it.new..it.end()));
        let (whole, kept) = (self.old.range_of(before), HashSet::from_iter(file.contents.iter().map(|it| it.hash())));
        let contents = self.old.rope.pieces(whole.clone()).filter_map(|(number, _)| self.old.manifest.asset_at(number));
        let gone =
            joined(contents.filter(|it| !kept.contains(&it.hash())).map(|it| self.old.rope.range_of(it.index())), 0);
        let theirs = without(&gone, copies().map(|it| it.old..it.old + it.len));
        (
            Side { rope: &file.rope, file: 0..file.rope.len(), differing: ours },
            Side { rope: &self.old.rope, file: whole, differing: theirs },
        )
    }

    fn related(&self, file: &NewFile<'_>, bases: &Bases<'_>) -> Vec<Range<u64>> {
        let assets =
            bases.context.iter().chain(self.likeness.sources(file.asset)).filter(|&&it| (bases.is_allowed)(it));
        assets.map(|asset| self.old.rope.range_of(asset.index())).collect()
    }

    /// Gives, for a range of `file`, the part of the old file that lies between the unchanged contents on both sides.
    fn replaced<'f>(&self, file: &'f NewFile<'f>, before: Asset<'_>) -> impl Fn(&Range<u64>) -> Range<u64> + use<'f> {
        let (whole, mut lay) = (self.old.range_of(before), HashMap::default());
        for old in self.old.rope.pieces(whole.clone()).filter_map(|(number, _)| self.old.manifest.asset_at(number)) {
            lay.entry(old.hash()).or_insert(self.old.rope.range_of(old.index()));
        }
        move |range| {
            let (places, find) =
                (file.places(range), |place: Option<usize>| lay.get(&file.contents.get(place?)?.hash()));
            let start = find(places.start.checked_sub(1)).map_or(whole.start, |it| it.end);
            let end = find(Some(places.end)).map_or(whole.end, |it| it.start);
            if start < end { start..end } else { whole.clone() }
        }
    }

    fn matches(
        &self,
        file: &NewFile<'_>,
        new: &Rope,
        replaced: &[Range<u64>],
        own: Option<&Anchors>,
        bases: &Bases<'_>,
    ) -> io::Result<Vec<Match>> {
        let shared = self.anchors.get_or_init(|| Anchors::new(&self.old, &self.searched(), self.store));
        // Only an unpacked form may read a source, since version 1 has none.
        let is_usable = |place| {
            self.old.asset_at(place).map_or(own.is_some(), |old| goes_with(old, file.asset) && (bases.is_allowed)(old))
        };
        let (start, anchors) = (replaced.first().map(|it| it.start), Vec::from_iter(own.into_iter().chain([shared])));
        matches::find(new, start, &self.old, &anchors, self.store, is_usable)
    }

    /// The old ranges in which the large files are looked for: what they replace, the files whose chunks they have, and
    /// other content that is gone.
    fn searched(&self) -> Vec<Range<u64>> {
        let (mut ranges, mut room) = (Vec::new(), LEAST_SEARCHED);
        for file in self.files.iter().filter(|file| is_large(&file.rope)) {
            let before = self.similar.predecessor(file.asset);
            ranges.extend(before.iter().flat_map(|&old| file.changed.iter().map(self.replaced(file, old))));
            ranges.extend(self.likeness.lenders(file, before).map(|old| self.old.rope.range_of(old.index())));
            room += 4 * file.rope.len();
        }
        let mut seen = HashSet::from_iter(self.new.assets().map(Asset::hash));
        let gone = self.old.manifest.assets().filter(|old| seen.insert(old.hash()));
        let fits = |old: &Asset<'_>| room.checked_sub(old.size()).map(|left| room = left).is_some();
        let others = gone.filter(fits).map(|old| self.old.rope.range_of(old.index()));
        let first = joined(ranges, 0);
        let others = without(&joined(others, 0), first.iter().cloned());
        [first, others].concat()
    }
}

fn planned(file: &NewFile<'_>, range: &Range<u64>, made: Steps, is_unpacked: bool) -> Planned {
    let contents = &file.contents[file.places(range)];
    let sizes = contents.iter().map(|it| it.size()).filter(|_| is_unpacked || contents.len() > 1).collect();
    let copies = made.copies.iter().map(|&it| Match { new: range.start + it.new, ..it }).collect();
    let target = Target { asset: contents[0].index() as u32, steps: made.steps, sizes, is_unpacked };
    Planned { target, runs: made.runs, copies }
}

/// The parts of `ranges`, which are sorted, that no hole has.
fn without(ranges: &[Range<u64>], holes: impl Iterator<Item = Range<u64>>) -> Vec<Range<u64>> {
    let (holes, mut left) = (joined(holes, 0), Vec::new());
    for range in ranges {
        let mut start = range.start;
        let first = holes.partition_point(|hole| hole.end <= range.start);
        for hole in holes[first..].iter().take_while(|hole| hole.start < range.end) {
            left.push(start..hole.start);
            start = hole.end;
        }
        left.push(start..range.end);
    }
    left.retain(|range| !range.is_empty());
    left
}
