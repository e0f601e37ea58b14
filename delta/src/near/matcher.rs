//! Finds the ranges of the base that new bytes nearly repeat.

use super::script::Cover;

/// Candidates are found by their first bytes, with a short key and a long one. The long one finds the right place among
/// many that begin alike.
const KEYS: [usize; 2] = [5, 16];
/// How many places with one key are tried.
const MOST_TRIES: usize = 24;
/// How far ahead two candidates are compared.
const LOOKAHEAD: usize = 256;
/// How many recent alignments are tried again.
const RECENT: usize = 8;
/// What a cover must gain. That is more than its entry takes, since LZMA2 can repeat a short run of the base too.
const COVER_COST: i32 = 200;
/// A cover ends where it would lose this much before it gains again.
const MOST_LOSS: i32 = 240;
/// A shorter run without a difference stays in its cover.
const LEAST_EXACT: usize = 2048;

/// The places in the base where each key occurs, last first.
struct Index {
    key: usize,
    /// Only each so many places are listed.
    stride: usize,
    heads: Vec<u32>,
    earlier: Vec<u32>,
}

/// A way to line the new bytes up with the base: a new place plus this is the old place.
type Alignment = isize;

struct Matcher<'a> {
    plain: &'a [u8],
    base: &'a [u8],
}

pub(super) fn covers(plain: &[u8], base: &[u8]) -> Vec<Cover> {
    let matcher = Matcher { plain, base };
    // A large base is listed more sparsely, to bound the memory.
    let indexes = [Index::new(base, KEYS[0], 1 + base.len() / (13 << 20)), Index::new(base, KEYS[1], 4)];
    let (mut covers, mut recent) = (Vec::new(), [0; RECENT]);
    // The open cover starts at `start`, with the first of the recent alignments.
    let (mut start, mut at, mut last_equal, mut misses) = (0, 0, 0, 0);
    while at < plain.len() {
        let equal = matcher.equal_len(at, recent[0]);
        if equal >= 4 {
            (at, misses) = (at + equal, 0);
            last_equal = at;
            continue;
        }
        let places = indexes.iter().flat_map(|index| index.places(&plain[at..]));
        let Some(better) = matcher.best(at, recent, places.map(|place| place as isize - at as isize)) else {
            // Content that is compressed already matches nothing, and is passed over ever faster.
            misses += 1;
            at += 1 + (misses >> 9).min(8) * 2;
            continue;
        };
        let (end, next) = matcher.boundary(start, last_equal.max(start), at, recent[0], better);
        matcher.add(start..end, recent[0], &mut covers);
        let place = recent.iter().position(|&it| it == better).unwrap_or(RECENT - 1);
        recent[place] = better;
        recent[..=place].rotate_right(1);
        (start, at, misses) = (next, at + matcher.equal_len(at, better), 0);
        last_equal = at;
    }
    matcher.add(start..plain.len(), recent[0], &mut covers);
    covers
}

impl Index {
    fn new(base: &[u8], key: usize, stride: usize) -> Self {
        let count = base.len() / stride + 1;
        let heads = vec![u32::MAX; (count / 4 + 1).next_power_of_two()];
        let mut index = Self { key, stride, heads, earlier: Vec::with_capacity(count) };
        for place in (0..base.len()).step_by(stride) {
            let Some(slot) = index.slot(&base[place..]) else { break };
            index.earlier.push(std::mem::replace(&mut index.heads[slot], (place / stride) as u32));
        }
        index
    }

    fn slot(&self, bytes: &[u8]) -> Option<usize> {
        let key = u128::from_le_bytes(*bytes.first_chunk()?) << (128 - 8 * self.key);
        let folded = (key as u64).wrapping_mul(0xff51_afd7_ed55_8ccd).rotate_left(29) ^ (key >> 64) as u64;
        let mixed = (folded ^ folded >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Some((mixed >> 32) as usize & (self.heads.len() - 1))
    }

    fn places(&self, bytes: &[u8]) -> impl Iterator<Item = usize> {
        let listed = |entry: u32| (entry != u32::MAX).then_some(entry as usize);
        let first = self.slot(bytes).and_then(|slot| listed(self.heads[slot]));
        let entries = std::iter::successors(first, move |&entry| listed(self.earlier[entry]));
        entries.take(MOST_TRIES).map(|entry| entry * self.stride)
    }
}

/// What each byte gains, in about quarters of a bit, if a cover has it in place of a literal.
fn gains(equal: impl Iterator<Item = bool>) -> impl Iterator<Item = i32> {
    equal.scan(true, |was_equal, is_equal| {
        Some(match (std::mem::replace(was_equal, is_equal), is_equal) {
            (_, true) => 16,
            (true, false) => -12,
            (false, false) => -9,
        })
    })
}

/// The length of the start of `gains` that has the highest sum, and that sum. It gives up well below the highest.
fn best_start(gains: impl Iterator<Item = i32>) -> (usize, i32) {
    let (mut best, mut sum) = ((0, 0), 0);
    for (place, gain) in gains.enumerate() {
        sum += gain;
        if sum > best.1 {
            best = (place + 1, sum);
        } else if sum < best.1 - MOST_LOSS {
            break;
        }
    }
    best
}

impl Matcher<'_> {
    fn is_equal(&self, at: usize, alignment: Alignment) -> bool {
        self.base.get(at.wrapping_add_signed(alignment)) == Some(&self.plain[at])
    }

    fn equal_len(&self, at: usize, alignment: Alignment) -> usize {
        let old = self.base.get(at.wrapping_add_signed(alignment)..).unwrap_or_default();
        crate::common_len(&self.plain[at..], old)
    }

    fn starts_alike(&self, at: usize, alignment: Alignment) -> bool {
        let old = self.base.get(at.wrapping_add_signed(alignment)..).and_then(<[u8]>::first_chunk::<4>);
        old.is_some() && old == self.plain[at..].first_chunk()
    }

    fn gains(&self, places: impl Iterator<Item = usize>, alignment: Alignment) -> impl Iterator<Item = i32> {
        gains(places.map(move |at| self.is_equal(at, alignment)))
    }

    /// The alignment that it pays most to change to at `at`, if any does.
    fn best(
        &self,
        at: usize,
        recent: [Alignment; RECENT],
        found: impl Iterator<Item = Alignment>,
    ) -> Option<Alignment> {
        let (ahead, current) = (at..self.plain.len().min(at + LOOKAHEAD), recent[0]);
        let (mut best, mut staying) = ((0, None), Vec::new());
        for alignment in recent[1..].iter().copied().chain(found) {
            if alignment == current || !self.starts_alike(at, alignment) {
                continue;
            }
            let (len, gain) = best_start(self.gains(ahead.clone(), alignment));
            let distance = if recent.contains(&alignment) { 2 } else { alignment.abs_diff(current).ilog2() as i32 + 4 };
            let gain = gain - COVER_COST - 5 * distance;
            if gain <= best.0 {
                continue;
            }
            if staying.is_empty() {
                let sums =
                    self.gains(ahead.clone(), current).scan(0, |sum, gain| Some(*sum + gain).inspect(|&it| *sum = it));
                staying.extend(sums);
            }
            // Coming back to an alignment that still holds is a second change.
            let lost = if staying[len - 1] > 0 { staying[len - 1] + COVER_COST } else { 0 };
            if gain - lost > best.0 {
                best = (gain - lost, Some(alignment));
            }
        }
        best.1
    }

    /// Where the cover from `start` should end, and where the one that is found at `at` should start.
    fn boundary(&self, start: usize, sure: usize, at: usize, old: Alignment, new: Alignment) -> (usize, usize) {
        let end = sure + best_start(self.gains(sure..at, old)).0;
        let next = at - best_start(self.gains((start.max(at.saturating_sub(4096))..at).rev(), new)).0;
        if end <= next {
            return (end, next);
        }
        let leads = (next..end).map(|at| i32::from(self.is_equal(at, old)) - i32::from(self.is_equal(at, new)));
        let split = next + best_start(leads).0;
        (split, split)
    }

    /// Adds the stretches of `range` where `alignment` pays.
    fn add(&self, range: std::ops::Range<usize>, alignment: Alignment, covers: &mut Vec<Cover>) {
        let (mut at, mut least) = (range.start, 0);
        while at < range.end {
            if !self.is_equal(at, alignment) {
                at += 1;
                continue;
            }
            let (len, gain) = best_start(self.gains(at..range.end, alignment));
            if gain > least {
                self.split(at..at + len, alignment, covers);
            }
            (at, least) = (at + len, COVER_COST / 3);
        }
    }

    /// Long runs without a difference become covers of their own, which decode as a plain copy.
    fn split(&self, range: std::ops::Range<usize>, alignment: Alignment, covers: &mut Vec<Cover>) {
        let mut push = |start: usize, end: usize, is_exact| {
            let old = start.wrapping_add_signed(alignment);
            covers.extend((start < end).then_some(Cover { new: start, old, len: end - start, is_exact }));
        };
        let (mut start, mut at) = (range.start, range.start);
        while at < range.end {
            let len = self.equal_len(at, alignment).min(range.end - at);
            if len == range.len() {
                return push(at, range.end, true);
            } else if len >= LEAST_EXACT {
                // An address that has changed may end in bytes that have not.
                let from = if at == start { at } else { at + 3 };
                push(start, from, false);
                push(from, at + len, true);
                start = at + len;
            }
            at += len + 1;
        }
        push(start, range.end, false);
    }
}
