//! Codes how the bytes of a cover differ from the base's.
//!
//! Asking at each byte whether it differs would be slow, and giving the distance to each difference costs about a
//! byte. So the coder learns which old bytes tend to lie around a difference, such as a call's opcode. It asks at those
//! *hot* places, and gives distances only to the differences elsewhere.

use super::fields::{Field, Fields, Guess};
use super::script::Cover;
use crate::entropy::{Coder, Decoder, Encoder, Model, hash};

/// A place is hot if the bytes before it or after it have at least this heat.
const HOT: u8 = 64;

pub(super) struct Edits<'a> {
    base: &'a [u8],
    fields: Fields,
    /// By the two bytes before a place, and by the last two of its field.
    heat: [Box<[u8; 1 << 16]>; 2],
    /// The guess that has held lately, by the same bytes.
    favourites: [Box<[Favourite; 1 << 16]>; 2],
    is_changed: Model<4>,
    guesses: Model<3>,
    misses: Model<3>,
    /// The last answers at hot places, the newest in the lowest bit.
    history: u32,
    /// The guess that held last, as its place among all.
    last_guess: u32,
    /// The old place of the last difference.
    last_place: usize,
}

#[derive(Clone, Copy)]
struct Favourite {
    guess: Guess,
    trust: u8,
}

/// The distances between differences at places that are not hot, counted over all covers.
pub(super) struct Gaps<C> {
    pub coder: C,
    model: Model<2>,
    /// The encoder counts up from the last one, and the decoder down to the next.
    count: usize,
    last: [u32; 2],
}

impl<C: Coder> Gaps<C> {
    pub fn new(coder: C) -> Self {
        Self { coder, model: Model::new(12, 3), count: 0, last: [0; 2] }
    }

    fn code(&mut self, gap: usize) -> usize {
        let [last, earlier] = self.last;
        let contexts = [hash(0, (last / 2 + 1).ilog2()), hash(last.min(500), earlier.min(500))];
        self.last = [self.model.number(&mut self.coder, gap as u32, contexts, 0), last];
        self.last[0] as usize
    }
}

impl Gaps<Encoder> {
    pub fn finish(mut self) -> Vec<u8> {
        self.code(self.count);
        self.coder.finish()
    }
}

impl Gaps<Decoder<'_>> {
    pub fn start(mut self) -> Self {
        self.count = self.code(0);
        self
    }
}

fn word(bytes: &[u8]) -> u32 {
    bytes.iter().take(4).rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
}

impl<'a> Edits<'a> {
    pub fn new(base: &'a [u8], covers: &[Cover]) -> Self {
        let favourite = Favourite { guess: Guess::Relative, trust: 0 };
        Self {
            base,
            fields: Fields::new(covers, base.len()),
            heat: [(); 2].map(|()| Box::new([0; 1 << 16])),
            favourites: [(); 2].map(|()| Box::new([favourite; 1 << 16])),
            is_changed: Model::new(14, 64),
            guesses: Model::new(13, 64),
            misses: Model::new(15, 16),
            history: 0,
            last_guess: 0,
            last_place: 0,
        }
    }

    /// `new` has the cover's bytes.
    pub fn encode(&mut self, coder: &mut Encoder, gaps: &mut Gaps<Encoder>, cover: Cover, new: &[u8]) {
        let (old, mut at) = (&self.base[cover.old..][..cover.len], 0);
        while at < cover.len {
            let equal = crate::common_len(&new[at..], &old[at..]);
            let limit = at + equal;
            // Each hot place before the difference is asked about too.
            loop {
                let skipped = self.skip(cover.old + at, limit - at);
                (at, gaps.count) = (at + skipped, gaps.count + skipped);
                if at == cover.len {
                    return;
                }
                let is_hot = self.is_hot(self.around(cover.old + at));
                if !is_hot {
                    gaps.code(gaps.count);
                    gaps.count = 0;
                }
                let change = word(&new[at..]).wrapping_sub(word(&old[at..]));
                at += self.field(coder, cover, at, is_hot, change).1;
                if at > limit {
                    break;
                }
            }
        }
    }

    /// `new` starts as a copy of the cover's old bytes.
    pub fn decode(&mut self, coder: &mut Decoder<'_>, gaps: &mut Gaps<Decoder<'_>>, cover: Cover, new: &mut [u8]) {
        let mut at = 0;
        while at < cover.len && !coder.is_overrun() {
            let skipped = self.skip(cover.old + at, gaps.count.min(cover.len - at));
            (at, gaps.count) = (at + skipped, gaps.count - skipped);
            if at == cover.len {
                return;
            }
            let is_hot = self.is_hot(self.around(cover.old + at));
            if !is_hot {
                gaps.count = gaps.code(0);
            }
            let (change, len) = self.field(coder, cover, at, is_hot, 0);
            if change != 0 {
                let value = word(&new[at..]).wrapping_add(change).to_le_bytes();
                new[at..].iter_mut().zip(value).take(len).for_each(|(byte, value)| *byte = value);
            }
            at += len;
        }
    }

    /// The four bytes before a place in the base, and the four from it.
    #[inline]
    fn around(&self, place: usize) -> u64 {
        let bytes = self.base.get(place.wrapping_sub(4)..).and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes))
    }

    #[inline]
    fn keys(around: u64) -> [usize; 2] {
        [usize::from((around >> 16) as u16), (around >> 48) as usize]
    }

    #[inline]
    fn is_hot(&self, around: u64) -> bool {
        let [before, after] = Self::keys(around);
        self.heat[0][before] | self.heat[1][after] >= HOT
    }

    /// How many places from `start` are not hot, up to `most`.
    #[inline]
    fn skip(&self, start: usize, most: usize) -> usize {
        let Some(bytes) = self.base.get(start.wrapping_sub(4)..start + most + 3) else {
            return (start..start + most).position(|place| self.is_hot(self.around(place))).unwrap_or(most);
        };
        bytes.array_windows().position(|&around| self.is_hot(u64::from_le_bytes(around))).unwrap_or(most)
    }

    /// Codes what is added to the field at `at` in the cover. Returns that, and how many bytes it settles.
    fn field(&mut self, coder: &mut impl Coder, cover: Cover, at: usize, is_hot: bool, change: u32) -> (u32, usize) {
        let (place, room) = (cover.old + at, (cover.len - at).min(4));
        let around = self.around(place);
        let moved = cover.new.wrapping_sub(cover.old) as u32;
        let field = Field { value: (around >> 32) as u32, before: around as u32, place: place as u32, moved };
        let keys = Self::keys(around);
        let (first, second) = (self.favourites[0][keys[0]], self.favourites[1][keys[1]]);
        let favourite = if second.trust > first.trust { second } else { first };
        let expected = self.fields.predict(favourite.guess, field);
        let outlook = expected.map_or(0, |(change, far)| 1 + far * 2 + u32::from(change != 0));
        let outlook = favourite.guess as u32 * 9 + outlook;
        let since = (place.wrapping_sub(self.last_place)).min(63) as u32;

        if is_hot {
            let is_changed = change & 0xff != 0 || change != 0 && expected.is_some_and(|it| it.0 == change);
            let contexts = [
                hash(outlook, field.before >> 16),
                hash(outlook + 64, field.value >> 16 | (since & 3) << 16),
                hash(outlook + 128, self.history & 0x3f | since << 8),
                hash(field.before >> 8, field.value & 0xffff),
            ];
            let is_changed = self.is_changed.flag(coder, is_changed, contexts, outlook as usize);
            self.history = self.history << 1 | u32::from(is_changed);
            if !is_changed {
                for (heat, key) in self.heat.iter_mut().zip(keys) {
                    heat[key] = heat[key].saturating_sub(1);
                }
                return (0, 1);
            }
        }
        for (heat, key) in self.heat.iter_mut().zip(keys) {
            heat[key] = heat[key].saturating_add(if is_hot { 2 } else { HOT / 2 });
        }
        self.last_place = place;

        let (change, len, held) = self.change(coder, field, favourite.guess, since, change);
        self.last_guess = held.map_or(7, |guess| guess as u32);
        self.learn(field, keys, favourite, held, change);
        (change, len.min(room))
    }

    /// Codes a change that is not 0, as the first guess that gives it or else in full.
    fn change(
        &mut self,
        coder: &mut impl Coder,
        field: Field,
        favourite: Guess,
        since: u32,
        change: u32,
    ) -> (u32, usize, Option<Guess>) {
        let (mut tried, mut count) = ([0; Guess::ALL.len()], 0);
        let others = Guess::ALL.into_iter().filter(|&guess| guess != favourite);
        for guess in [favourite].into_iter().chain(others) {
            let found = self.fields.predict(guess, field);
            let Some((guessed, far)) = found.filter(|it| it.0 != 0 && !tried[..count].contains(&it.0)) else {
                continue;
            };
            // A short field says nothing about the bytes after it.
            let mask = if guess == Guess::Short { field.short_mask() } else { u32::MAX };
            let kind = (guess as u32 * 4 + far) * 2 + u32::from(guess == favourite);
            let contexts = [
                hash(kind, field.before >> 24 | field.value >> 24 << 8),
                hash(kind + 64, self.last_guess | (count as u32) << 4 | since.min(12) << 8),
                hash(kind + 128, guessed),
            ];
            if self.guesses.flag(coder, (guessed ^ change) & mask == 0, contexts, kind as usize) {
                return (guessed & mask, mask.count_ones() as usize / 8, Some(guess));
            }
            (tried[count], count) = (guessed, count + 1);
        }

        // Either an address has moved by a new amount, or the byte is simply another.
        let (opcode, old) = (field.before >> 24, field.value & 0xff);
        let near = if matches!(favourite, Guess::Relative | Guess::Covered | Guess::Absolute) { tried[0] } else { 0 };
        let step = change.wrapping_sub(near) as i32;
        let is_byte = field.value.wrapping_add(change) >> 8 == field.value >> 8;
        let is_address = step.unsigned_abs() < 1 << 22 && (!is_byte || near != 0 && step.unsigned_abs() < 256);
        let kind = favourite as u32 * 2 + u32::from(near != 0);
        let contexts = [hash(1, field.before >> 16), hash(2, field.value >> 16), hash(kind + 3, since.min(5))];
        if self.misses.flag(coder, is_address, contexts, 0) {
            let contexts = [hash(20, kind), hash(21, opcode), hash(22, field.value >> 24)];
            return (near.wrapping_add_signed(self.misses.signed(coder, step, contexts, 1)), 4, None);
        }
        let contexts = [hash(23, old), hash(24, opcode << 8 | old), hash(25, opcode << 8 | since.min(4))];
        let byte = self.misses.symbol(coder, change, 8, contexts, 4);
        (((old + byte) & 0xff).wrapping_sub(old), 1, None)
    }

    /// `held` is the guess that gave `change`.
    fn learn(&mut self, field: Field, keys: [usize; 2], favourite: Favourite, held: Option<Guess>, change: u32) {
        for (favourites, key) in self.favourites.iter_mut().zip(keys) {
            let it = &mut favourites[key];
            match held {
                Some(guess) if guess == it.guess => it.trust = (it.trust + 1).min(15),
                Some(guess) if it.trust == 0 => it.guess = guess,
                Some(Guess::Covered) if it.guess == Guess::Relative => {}
                _ => it.trust = it.trust.saturating_sub(1),
            }
        }
        // Each table is right only for its own kind of field, so a field whose kind is sure teaches no other.
        let is_sure = held == Some(favourite.guess) && favourite.trust >= 4;
        let kind = if favourite.guess == Guess::Covered { Guess::Relative } else { favourite.guess };
        for guess in [Guess::Relative, Guess::Absolute, Guess::Short, Guess::Repeat, Guess::Last] {
            if !is_sure || guess == kind || matches!(guess, Guess::Repeat | Guess::Last) {
                self.fields.learn(guess, field, change);
            }
        }
    }
}
