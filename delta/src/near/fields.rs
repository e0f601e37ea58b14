//! Guesses the new value of a field in machine code or data, from how others have changed.
//!
//! When a program is linked again, most of what differs is addresses, and all that point to one place have moved by
//! the same amount. No file format is parsed: each way to read a field is a [`Guess`], and the coder learns which holds
//! where.

use super::script::Cover;
use crate::entropy::hash;

/// Four bytes of the base, at a place where the new bytes may differ.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub value: u32,
    /// The four bytes before it.
    pub before: u32,
    /// Its place in the base.
    pub place: u32,
    /// Its new place less its old one.
    pub moved: u32,
}

/// A way to predict what is added to a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Guess {
    /// The same as was last added to a field after the same byte.
    Repeat,
    /// It is a distance to some place, and the last field that pointed near there tells how that place has moved.
    Relative,
    /// It is an address or an index, and the last field with a value near it tells how that has changed.
    Absolute,
    /// It is a distance to a place in the base, and the cover of that place tells how it has moved.
    Covered,
    /// It is at most two bytes long, and changes as the last such field with its value did.
    Short,
    /// The same as was added to the last field that changed.
    Last,
}

pub(super) struct Fields {
    relative: Shifts,
    absolute: Shifts,
    short: Shifts,
    /// How each 32 bytes of the base have moved.
    covered: Vec<u32>,
    repeats: [u32; 256],
    last: u32,
}

/// How places have moved, remembered for ranges of a few sizes.
struct Shifts(Vec<(u32, u32)>);

/// The ranges' sizes, as powers of two.
const SCALES: [u32; 4] = [0, 6, 10, 15];
const NOT_COVERED: u32 = 1 << 31;

impl Guess {
    pub const ALL: [Self; 6] = [Self::Relative, Self::Covered, Self::Absolute, Self::Short, Self::Repeat, Self::Last];
}

impl Field {
    /// ARM64's `b` and `bl` count instructions, in 26 bits.
    fn is_arm_branch(self) -> bool {
        self.value >> 26 & 0x1f == 0b00101
    }

    /// The place that it points to, if it is a distance.
    fn target(self) -> u32 {
        let distance = if self.is_arm_branch() { ((self.value << 6) as i32 >> 4) as u32 } else { self.value };
        self.place.wrapping_add(distance)
    }

    /// What is added to a distance if its target moves by `shift`.
    fn change(self, shift: u32) -> u32 {
        let change = shift.wrapping_sub(self.moved);
        if self.is_arm_branch() { (change as i32 >> 2) as u32 } else { change }
    }

    /// The reverse of [`change`](Self::change).
    fn shift(self, change: u32) -> u32 {
        (if self.is_arm_branch() { change << 2 } else { change }).wrapping_add(self.moved)
    }

    /// Its bits, if it is a short field: one byte, or two if the first says so as in LEB128.
    pub fn short_mask(self) -> u32 {
        if self.value & 0x80 == 0 { 0xff } else { 0xffff }
    }

    fn short_key(self) -> u32 {
        self.before >> 24 << 16 | self.value & self.short_mask()
    }
}

impl Fields {
    pub fn new(covers: &[Cover], base_len: usize) -> Self {
        let mut covered = vec![NOT_COVERED; base_len / 32 + 1];
        let mut long = Vec::from_iter(covers.iter().filter(|cover| cover.len >= 32));
        long.sort_by_key(|cover| cover.len);
        for cover in long {
            covered[cover.old / 32..(cover.old + cover.len) / 32].fill(cover.new.wrapping_sub(cover.old) as u32);
        }
        let [relative, absolute, short] = [16, 16, 13].map(|size| Shifts(vec![(0, 0); 1 << size]));
        Self { relative, absolute, short, covered, repeats: [0; 256], last: 0 }
    }

    /// What `guess` would add to the field, and how far its evidence lies: 0 is nearest.
    #[inline]
    pub fn predict(&self, guess: Guess, field: Field) -> Option<(u32, u32)> {
        match guess {
            Guess::Relative => self.relative.find(field.target(), &SCALES).map(|(it, far)| (field.change(it), far)),
            Guess::Absolute => self.absolute.find(field.value, &SCALES),
            Guess::Short => self.short.find(field.short_key(), &[0, 8]),
            Guess::Covered => {
                let shift = self.covered.get(field.target().wrapping_add(4) as usize / 32);
                shift.filter(|&&shift| shift != NOT_COVERED).map(|&shift| (field.change(shift), 0))
            }
            Guess::Repeat => Some((self.repeats[(field.before >> 24) as usize], 0)),
            Guess::Last => Some((self.last, 0)),
        }
    }

    /// Remembers what was added to a field that `guess` probably explains.
    #[inline]
    pub fn learn(&mut self, guess: Guess, field: Field, change: u32) {
        match guess {
            Guess::Relative | Guess::Covered => self.relative.set(field.target(), &SCALES, field.shift(change)),
            Guess::Absolute => self.absolute.set(field.value, &SCALES, change),
            Guess::Short => self.short.set(field.short_key(), &[0, 8], change),
            Guess::Repeat => self.repeats[(field.before >> 24) as usize] = change,
            Guess::Last => self.last = change,
        }
    }
}

impl Shifts {
    /// The slot for the range of this scale around `place`, and what tells that range from others in the slot.
    #[inline]
    fn slot(&self, place: u32, scale: u32) -> (usize, u32) {
        let key = hash(scale, place >> scale);
        (((u64::from(key) * self.0.len() as u64) >> 32) as usize, key)
    }

    #[inline]
    fn find(&self, place: u32, scales: &[u32]) -> Option<(u32, u32)> {
        (0..).zip(scales).find_map(|(far, &scale)| {
            let (slot, key) = self.slot(place, scale);
            (self.0[slot].0 == key).then_some((self.0[slot].1, far))
        })
    }

    #[inline]
    fn set(&mut self, place: u32, scales: &[u32], shift: u32) {
        for &scale in scales {
            let (slot, key) = self.slot(place, scale);
            self.0[slot] = (key, shift);
        }
    }
}
