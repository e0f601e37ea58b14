//! Finds the runs of a large content that the old release has too, wherever they lie, in bounded memory.
//!
//! *Anchors* are places that their last few bytes choose, so equal bytes have equal anchors. Each anchor that the old
//! content has too is checked and stretched both ways.

use std::io;
use std::ops::Range;

use baler_delta::common_len;

use super::old::{Old, total};
use super::rope::{Reader, Rope, Store};

/// How many bytes an anchor's hash depends on.
const ANCHOR_LEN: u64 = 22;
/// Small content has an anchor in about so many bytes. Larger content has fewer, so that they fit in the table.
const LEAST_SPACING: u64 = 32;
const MOST_SLOTS: u64 = 8 << 20;
/// A slot has a place in these bits, and a part of its anchor's hash in the others.
const PLACE: u64 = (1 << 44) - 1;
/// How far a match can reach back over earlier ones, which then were mere coincidences.
const MOST_OVERLAP: u64 = 4 << 10;
const BLOCK: u64 = 64 << 10;

/// Bytes that are equal.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub new: u64,
    pub old: u64,
    pub len: u64,
}

/// The first place of each anchor in some old ranges.
pub(super) struct Anchors {
    slots: Vec<u64>,
    /// A hash below this is an anchor's.
    limit: u64,
}

/// Reads a rope at any place, and keeps the blocks that it has read lately.
struct Blocks<'a> {
    rope: &'a Rope,
    reader: Reader<'a>,
    kept: Vec<(u64, Vec<u8>)>,
}

impl Match {
    pub fn end(self) -> u64 {
        self.new + self.len
    }

    /// The old place that is in line with a new one.
    pub fn old_at(self, new: u64) -> u64 {
        (self.old + new).saturating_sub(self.new)
    }
}

#[inline]
fn roll(hash: u64, byte: u8) -> u64 {
    (hash << 3).wrapping_add((u64::from(byte) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

impl Anchors {
    /// What cannot be read is no base, and must not cost the patch.
    pub fn new(old: &Old<'_>, ranges: &[Range<u64>], store: &Store) -> Self {
        let spacing = LEAST_SPACING.max(total(ranges) / (MOST_SLOTS / 2));
        let slots = vec![0; (2 * total(ranges) / spacing + 1) as usize];
        let (mut anchors, mut blocks) = (Self { slots, limit: u64::MAX / spacing }, Blocks::new(&old.rope, store, 1));
        for range in ranges {
            let (mut place, mut hash) = (range.start, 0);
            while let Some(bytes) = (place < range.end).then(|| blocks.after(place).ok()).flatten() {
                for &byte in bytes {
                    (place, hash) = (place + 1, roll(hash, byte));
                    if hash < anchors.limit {
                        let (slot, check) = anchors.slot(hash);
                        if anchors.slots[slot] == 0 {
                            anchors.slots[slot] = check | place & PLACE;
                        }
                    }
                }
            }
        }
        anchors
    }

    fn slot(&self, hash: u64) -> (usize, u64) {
        let mixed = (hash ^ hash >> 29).wrapping_mul(0xff51_afd7_ed55_8ccd);
        ((((mixed >> 32) * self.slots.len() as u64) >> 32) as usize, (mixed << 32) & !PLACE)
    }

    /// The old place after the anchor with this hash.
    fn find(&self, hash: u64) -> Option<u64> {
        let (slot, check) = (hash < self.limit).then(|| self.slot(hash))?;
        Some(self.slots[slot] ^ check).filter(|&place| place <= PLACE && self.slots[slot] != 0)
    }
}

/// The matches of `new`, in order. It probably starts as the old content does at `start`.
pub(super) fn find(
    new: &Rope,
    start: Option<u64>,
    old: &Old<'_>,
    anchors: &[&Anchors],
    store: &Store,
    is_usable: impl Fn(u64) -> bool,
) -> io::Result<Vec<Match>> {
    let limit = anchors.iter().map(|anchors| anchors.limit).max().unwrap_or(0);
    let (mut ours, mut theirs) = (Blocks::new(new, store, 8), Blocks::new(&old.rope, store, 1024));
    let (mut matches, mut at, mut hash) = (Vec::<Match>::new(), 0, 0);
    let start = start.map(|old| Match { new: 0, old, len: 0 });
    // Content that repeats one short pattern may have no anchor, so the start and each block's end count as one.
    while at < new.len() {
        // A file's own earlier state is a better guess than the first place with the anchor.
        let last = matches.last().copied().or(start).filter(|last| last.old < old.rope.len());
        let in_line =
            last.map(|last| last.old_at(at)).filter(|place| last.is_some_and(|it| old.file_at(it.old).contains(place)));
        let found = anchors.iter().filter_map(|anchors| anchors.find(hash)).filter(|&it| it < old.rope.len());
        let mut best = None;
        for place in in_line.into_iter().chain(found).filter(|&place| is_usable(place)) {
            let floor = matches.last().map_or(0, |last| last.end().saturating_sub(MOST_OVERLAP));
            let found = stretch(&mut ours, floor..new.len(), at, &mut theirs, old.file_at(place), place)?;
            best = Some(found).filter(|found| found.len >= ANCHOR_LEN && found.end() >= at);
            if best.is_some() {
                break;
            }
        }
        if let Some(found) = best {
            add(&mut matches, found);
            (at, hash) = (found.end(), 0);
        }
        for &byte in if at < new.len() { ours.after(at)? } else { &[] } {
            (at, hash) = (at + 1, roll(hash, byte));
            if hash < limit {
                break;
            }
        }
    }
    Ok(matches)
}

/// Earlier matches that `found` has in full go, and it gives way to one that it only overlaps.
fn add(matches: &mut Vec<Match>, found: Match) {
    while matches.pop_if(|last| last.new >= found.new).is_some() {}
    let new = matches.last().map_or(0, |last| last.end()).max(found.new);
    matches.extend((new < found.end()).then(|| Match { new, old: found.old_at(new), len: found.end() - new }));
}

/// The equal bytes around the new place `at` and the old `place`, each within its range.
fn stretch(
    ours: &mut Blocks<'_>,
    new: Range<u64>,
    at: u64,
    theirs: &mut Blocks<'_>,
    old: Range<u64>,
    place: u64,
) -> io::Result<Match> {
    let (mut back, mut ahead) = (0, 0);
    let most = (at - new.start).min(place - old.start);
    while back < most {
        let (first, second) = (ours.before(at - back)?, theirs.before(place - back)?);
        let equal = first.iter().rev().zip(second.iter().rev()).take_while(|(first, second)| first == second).count();
        back = most.min(back + equal as u64);
        if equal < first.len().min(second.len()) {
            break;
        }
    }
    while at + ahead < new.end && place + ahead < old.end {
        let (first, second) = (ours.after(at + ahead)?, theirs.after(place + ahead)?);
        let equal = common_len(first, second);
        ahead += equal as u64;
        if equal < first.len().min(second.len()) {
            break;
        }
    }
    Ok(Match { new: at - back, old: place - back, len: back + ahead })
}

impl<'a> Blocks<'a> {
    fn new(rope: &'a Rope, store: &'a Store, count: usize) -> Self {
        Self { rope, reader: store.reader(), kept: vec![Default::default(); count] }
    }

    /// Some bytes from `place` on.
    fn after(&mut self, place: u64) -> io::Result<&[u8]> {
        self.block(place).map(|(bytes, at)| &bytes[at..])
    }

    /// Some bytes that end at `place`.
    fn before(&mut self, place: u64) -> io::Result<&[u8]> {
        self.block(place - 1).map(|(bytes, at)| &bytes[..=at])
    }

    /// A block stays within one asset, since reading the next one might download its bundle for nothing.
    fn block(&mut self, place: u64) -> io::Result<(&[u8], usize)> {
        let slot = (place / BLOCK) as usize % self.kept.len();
        let (start, bytes) = &mut self.kept[slot];
        if !(*start..*start + bytes.len() as u64).contains(&place) {
            let (asset, aligned) = (self.rope.range_of(self.rope.number_at(place)), place - place % BLOCK);
            let range = asset.start.max(aligned)..asset.end.min(aligned + BLOCK);
            (*start, *bytes) = (range.start, self.reader.read(self.rope, range)?);
        }
        Ok((bytes, (place - *start) as usize))
    }
}
