//! Context mixing: each of several contexts remembers how its decisions went, and a mixer learns which to trust.
//!
//! All of it is integer arithmetic, so every machine computes the same chances.

use super::Coder;

/// Log-odds are in 256ths, up to this.
const MOST_ODDS: i32 = 2047;
/// A counter has a chance in its upper 12 bits, and how often it was used in the lower 4.
const UNUSED: u16 = 1 << 15;
/// How far a counter moves towards a decision, in 65,536ths, by how often it was used.
const RATES: [i32; 16] =
    [43690, 26214, 18724, 14563, 11915, 10082, 8738, 7710, 6553, 5461, 4681, 4096, 3277, 2621, 2048, 1560];

/// The chance for each log-odds, from the lowest.
static CHANCES: [u16; 4096] = {
    // e to the power of 2047/256, and of 1/256.
    let (mut chances, mut against, mut place) = ([0; 4096], 2_969.336_333_f64, 0);
    while place < 4096 {
        chances[place] = (65536.0 / (1.0 + against)) as u16;
        (against, place) = (against / 1.003_913_889, place + 1);
    }
    chances
};

/// The log-odds for each chance in 4,096.
static ODDS: [i16; 4096] = {
    let (mut odds, mut chance, mut place) = ([0; 4096], 0, 0);
    while chance < 4096 {
        while place < 4094 && (CHANCES[place] as usize) < chance * 16 + 8 {
            place += 1;
        }
        odds[chance] = place as i16 - MOST_ODDS as i16;
        chance += 1;
    }
    odds
};

/// Predicts from `N` contexts. A context is any number that [`hash`] has made.
pub(crate) struct Model<const N: usize> {
    /// Contexts that collide share their counters.
    counters: Vec<[u16; 16]>,
    /// The caller chooses one mixer for each decision.
    mixers: Vec<[i32; N]>,
}

/// Joins two values into a context.
#[inline]
pub(crate) fn hash(first: u32, second: u32) -> u32 {
    let mixed = first.wrapping_add(1).wrapping_mul(0x9e37_79b1).rotate_left(15) ^ second;
    mixed.wrapping_mul(0x85eb_ca6b)
}

/// As `map`, which the compiler does not inline here.
#[inline(always)]
fn each<T: Copy, U: Copy + Default, const N: usize>(items: [T; N], change: impl Fn(T) -> U) -> [U; N] {
    let mut changed = [U::default(); N];
    changed.iter_mut().zip(items).for_each(|(place, item)| *place = change(item));
    changed
}

impl<const N: usize> Model<N> {
    /// It has room for about two to the power of `size` contexts.
    pub fn new(size: u32, mixers: usize) -> Self {
        Self { counters: vec![[UNUSED; 16]; 1 << size], mixers: vec![[(80 << 10) / N as i32; N]; mixers] }
    }

    /// Codes a decision. It takes a sixteenth of the room that a symbol does.
    #[inline]
    pub fn flag(&mut self, coder: &mut impl Coder, bit: bool, contexts: [u32; N], mixer: usize) -> bool {
        let slots = each(contexts, |context| self.place(context, 16));
        self.decide(coder, bit, slots, mixer)
    }

    /// Codes the lowest `width` bits of `value`, highest first.
    #[inline]
    pub fn symbol(&mut self, coder: &mut impl Coder, value: u32, width: u32, contexts: [u32; N], mixer: usize) -> u32 {
        let (mut known, mut left) = (1_u64, width);
        while left > 0 {
            // Four bits' counters lie together, so that they cost one read from memory.
            let (rows, mut node) = (each(contexts, |context| self.place(hash(known as u32, context), 1) * 16), 1);
            for _ in 0..left.min(4) {
                left -= 1;
                let bit = self.decide(coder, value >> left & 1 == 1, each(rows, |row| row + node), mixer);
                (node, known) = (node << 1 | usize::from(bit), known << 1 | u64::from(bit));
            }
        }
        (known ^ 1 << width) as u32
    }

    /// Codes a number as its count of bits and then those bits. It uses `mixer` and the two after it.
    pub fn number(&mut self, coder: &mut impl Coder, value: u32, contexts: [u32; N], mixer: usize) -> u32 {
        let width = u32::BITS - value.leading_zeros();
        let mut known = self.symbol(coder, width.min(15), 4, contexts, mixer);
        if known == 15 {
            known += self.symbol(coder, width.saturating_sub(15), 5, contexts.map(|it| hash(it, 99)), mixer + 1);
        }
        let Some(rest) = known.min(u32::BITS).checked_sub(1) else { return 0 };
        1 << rest | self.symbol(coder, value, rest, contexts.map(|it| hash(it, known)), mixer + 2)
    }

    /// As [`number`](Self::number), with a sign.
    pub fn signed(&mut self, coder: &mut impl Coder, value: i32, contexts: [u32; N], mixer: usize) -> i32 {
        let coded = self.number(coder, (value << 1 ^ value >> 31) as u32, contexts, mixer);
        (coded >> 1) as i32 ^ -((coded & 1) as i32)
    }

    #[inline]
    fn place(&self, context: u32, per_row: u64) -> usize {
        ((u64::from(context) * self.counters.len() as u64 * per_row) >> 32) as usize
    }

    #[inline(always)]
    fn decide(&mut self, coder: &mut impl Coder, bit: bool, slots: [usize; N], mixer: usize) -> bool {
        let (counters, weights) = (self.counters.as_flattened_mut(), &mut self.mixers[mixer]);
        let inputs = each(slots, |slot| i32::from(ODDS[usize::from(counters[slot] >> 4)]));
        let sum: i64 = inputs.iter().zip(&*weights).map(|(&input, &weight)| i64::from(input) * i64::from(weight)).sum();
        let chance = CHANCES[((sum >> 16).clamp(-MOST_ODDS as i64, MOST_ODDS.into()) + i64::from(MOST_ODDS)) as usize];
        let bit = coder.code(bit, chance);

        let error = ((i32::from(bit) << 16) - i32::from(chance)) >> 4;
        for (weight, input) in weights.iter_mut().zip(inputs) {
            *weight = weight.wrapping_add((input * error + (1 << 9)) >> 10);
        }
        let goal = i32::from(bit) * 4095;
        for slot in slots {
            let (chance, uses) = (i32::from(counters[slot] >> 4), counters[slot] & 15);
            let moved = chance + (((goal - chance) * RATES[usize::from(uses)] + (i32::from(bit) * 0xffff)) >> 16);
            counters[slot] = (moved as u16) << 4 | (uses + 1).min(15);
        }
        bit
    }
}
