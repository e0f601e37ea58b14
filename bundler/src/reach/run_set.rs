//! A set of numbers that is small when it is sparse, and when it is made of long runs.

use std::cmp::Ordering;

/// Some 64-bit words of a bitmap that follow each other and are equal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Span {
    start: u32,
    end: u32,
    bits: u64,
}

/// Spans are sorted, not zero and as long as they can be, so equal sets have equal spans.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct RunSet(Vec<Span>);

impl RunSet {
    pub fn of(numbers: impl IntoIterator<Item = u32>) -> Self {
        let mut numbers: Vec<u32> = numbers.into_iter().collect();
        numbers.sort_unstable();
        let mut set = Self::default();
        for word in numbers.chunk_by(|a, b| a / 64 == b / 64) {
            let start = word[0] / 64;
            set.push(start, start + 1, word.iter().fold(0, |bits, number| bits | 1 << (number % 64)));
        }
        set
    }

    pub fn len(&self) -> u64 {
        self.0.iter().map(|span| u64::from(span.end - span.start) * u64::from(span.bits.count_ones())).sum()
    }

    pub fn contains(&self, number: u32) -> bool {
        let span = self.0.get(self.0.partition_point(|span| span.end <= number / 64));
        span.is_some_and(|span| span.start <= number / 64 && span.bits >> (number % 64) & 1 == 1)
    }

    /// How many numbers are in both. It costs little when either is small.
    pub fn shared_with(&self, other: &Self) -> u64 {
        let (few, mut many) = if self.0.len() <= other.0.len() { (self, &other.0[..]) } else { (other, &self.0[..]) };
        let mut shared = 0;
        for span in &few.0 {
            many = &many[many.partition_point(|before| before.end <= span.start)..];
            for beside in many.iter().take_while(|beside| beside.start < span.end) {
                let words = span.end.min(beside.end) - span.start.max(beside.start);
                shared += u64::from(words) * u64::from((span.bits & beside.bits).count_ones());
            }
        }
        shared
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut union = Self(Vec::with_capacity(self.0.len() + other.0.len()));
        let (mut left, mut right, mut done) = (&self.0[..], &other.0[..], 0);
        while let (Some(a), Some(b)) = (left.first(), right.first()) {
            let (a_start, b_start) = (a.start.max(done), b.start.max(done));
            let (end, bits) = match a_start.cmp(&b_start) {
                Ordering::Less => (a.end.min(b_start), a.bits),
                Ordering::Greater => (b.end.min(a_start), b.bits),
                Ordering::Equal => (a.end.min(b.end), a.bits | b.bits),
            };
            union.push(a_start.min(b_start), end, bits);
            (left, right, done) = (&left[usize::from(a.end <= end)..], &right[usize::from(b.end <= end)..], end);
        }
        left.iter().chain(right).for_each(|span| union.push(span.start.max(done), span.end, span.bits));
        union
    }

    /// By halves, so that many small sets cost little more than their sum.
    pub fn union_of(sets: &[&Self]) -> Self {
        match sets {
            [] => Self::default(),
            [only] => (*only).clone(),
            [a, b] => a.union(b),
            _ => Self::union_of(&sets[..sets.len() / 2]).union(&Self::union_of(&sets[sets.len() / 2..])),
        }
    }

    pub fn shrunk(mut self) -> Self {
        self.0.shrink_to_fit();
        self
    }

    fn push(&mut self, start: u32, end: u32, bits: u64) {
        match self.0.last_mut() {
            Some(last) if last.end == start && last.bits == bits => last.end = end,
            _ => self.0.push(Span { start, end, bits }),
        }
    }
}

/// Adds a weight to each number of a set, in time that depends on the set's spans and not on their length.
///
/// Until the end it holds, for each number, the difference from the number 64 before it.
pub(super) struct Tally<const N: usize>(Vec<[u64; N]>);

impl<const N: usize> Tally<N> {
    pub fn new(numbers: usize) -> Self {
        Self(vec![[0; N]; numbers])
    }

    pub fn add(&mut self, set: &RunSet, weight: [u64; N]) {
        for &Span { start, end, mut bits } in &set.0 {
            while bits != 0 {
                let number = |word: u32| word as usize * 64 + bits.trailing_zeros() as usize;
                self.step(number(start), weight);
                self.step(number(end), weight.map(u64::wrapping_neg));
                bits &= bits - 1;
            }
        }
    }

    pub fn finish(mut self) -> Vec<[u64; N]> {
        (64..self.0.len()).for_each(|number| self.step(number, self.0[number - 64]));
        self.0
    }

    fn step(&mut self, number: usize, by: [u64; N]) {
        if let Some(sums) = self.0.get_mut(number) {
            sums.iter_mut().zip(by).for_each(|(sum, by)| *sum = sum.wrapping_add(by));
        }
    }
}
