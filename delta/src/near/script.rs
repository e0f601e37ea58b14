//! The list of covers: which ranges of the new bytes come from where in the base.

use crate::Malformed;
use crate::entropy::{Coder, Decoder, Encoder, Model, hash};

/// New bytes that repeat a range of the base, but for some edits.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cover {
    pub new: usize,
    pub old: usize,
    pub len: usize,
    /// It has no edits.
    pub is_exact: bool,
}

/// There are at most this many covers in a window, so that their list is small.
pub(super) const MOST_COVERS: usize = 1 << 19;
/// How many alignments can be named by their age.
const RECENT: usize = 15;

struct Script {
    model: Model<2>,
    last: Cover,
    /// The last covers' distances from their new places to their old ones, the newest first.
    recent: [i32; RECENT],
    /// The same for the last long cover, which short ones from far away do not disturb.
    steady: i32,
    last_age: u32,
}

impl Cover {
    pub fn end(&self) -> usize {
        self.new + self.len
    }
}

pub(super) fn encode(coder: &mut Encoder, covers: &[Cover]) {
    let mut script = Script::new();
    script.count(coder, covers.len());
    covers.iter().for_each(|&cover| _ = script.cover(coder, cover));
}

/// The covers are in order, and lie within `size` new bytes and `base_len` old ones.
pub(super) fn decode(coder: &mut Decoder<'_>, size: usize, base_len: usize) -> Result<Vec<Cover>, Malformed> {
    let mut script = Script::new();
    let count = script.count(coder, 0);
    Malformed::unless(count <= MOST_COVERS)?;
    let fits = |start: usize, len: usize, limit: usize| start.checked_add(len).is_some_and(|end| end <= limit);
    let next = |_| {
        let cover @ Cover { new, old, len, .. } = script.cover(coder, Cover::default());
        Malformed::unless(fits(new, len, size) && fits(old, len, base_len) && !coder.is_overrun()).map(|()| cover)
    };
    (0..count).map(next).collect()
}

impl Script {
    fn new() -> Self {
        Self { model: Model::new(13, 15), last: Cover::default(), recent: [0; RECENT], steady: 0, last_age: 0 }
    }

    fn count(&mut self, coder: &mut impl Coder, count: usize) -> usize {
        self.model.number(coder, count as u32, [0, 1], 0) as usize
    }

    fn cover(&mut self, coder: &mut impl Coder, cover: Cover) -> Cover {
        let Self { model, last, recent, steady, last_age } = self;
        let size = |len: usize| (len + 1).ilog2();
        let before = size(last.len) << 1 | u32::from(last.is_exact);

        let alignment = (cover.old as i32).wrapping_sub(cover.new as i32);
        let age = recent.iter().position(|&it| it == alignment).unwrap_or(RECENT) as u32;
        let age = model.symbol(coder, age, 4, [hash(1, *last_age), hash(2, hash(*last_age, before))], 3);
        let literals = cover.new.wrapping_sub(last.end()) as u32;
        let literals = model.number(coder, literals, [hash(3, age), hash(4, hash(age, before))], 4) as usize;
        let mut distance = 0;
        let alignment = recent.get(age as usize).copied().unwrap_or_else(|| {
            let contexts = [hash(5, 0), hash(6, literals.min(40) as u32)];
            let offset = model.signed(coder, alignment.wrapping_sub(*steady), contexts, 7);
            distance = 1 + size(offset.unsigned_abs() as usize / 2) / 2;
            steady.wrapping_add(offset)
        });
        let kind = hash(age.min(3), distance);
        let len =
            model.number(coder, cover.len.wrapping_sub(1) as u32, [hash(7, kind), hash(8, hash(age, before))], 10);
        let len = (len as usize).saturating_add(1);
        let is_exact = model.flag(coder, cover.is_exact, [hash(9, size(len - 1)), hash(10, hash(age, before))], 13);

        let place = (age as usize).min(RECENT - 1);
        recent[place] = alignment;
        recent[..=place].rotate_right(1);
        if len >= 48 {
            *steady = alignment;
        }
        let new = last.end().saturating_add(literals);
        (*last, *last_age) = (Cover { new, old: new.wrapping_add_signed(alignment as isize), len, is_exact }, age);
        *last
    }
}
