//! Deflate's bit order, and its Huffman codes.

use crate::Malformed;

/// The most bits in a code.
pub(super) const LONGEST_CODE: usize = 15;
/// Codes up to this long are decoded by one look-up.
const TABLE_BITS: usize = 9;

#[derive(Clone)]
pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    /// In bits.
    place: usize,
}

#[derive(Default)]
pub(super) struct BitWriter {
    pub bytes: Vec<u8>,
    pending: u64,
    count: u32,
}

/// Turns codes into symbols.
pub(super) struct Decoding {
    /// A symbol and its code's length, or 0 where the code is longer.
    table: [(u16, u8); 1 << TABLE_BITS],
    counts: [u16; LONGEST_CODE + 1],
    /// In the order of their codes.
    symbols: Vec<u16>,
}

/// Each symbol's canonical code, reversed as it is stored, with its length.
pub(super) fn codes(lengths: &[u8]) -> Vec<(u32, u32)> {
    let (counts, mut next) = (counts(lengths), [0_u32; LONGEST_CODE + 1]);
    for length in 1..LONGEST_CODE {
        next[length + 1] = (next[length] + u32::from(counts[length])) << 1;
    }
    let code = |&length: &u8| {
        let code = &mut next[usize::from(length)];
        *code += 1;
        ((*code - 1).reverse_bits().checked_shr(32 - u32::from(length)).unwrap_or(0), length.into())
    };
    lengths.iter().map(code).collect()
}

fn counts(lengths: &[u8]) -> [u16; LONGEST_CODE + 1] {
    let mut counts = [0; LONGEST_CODE + 1];
    lengths.iter().for_each(|&length| counts[usize::from(length)] += 1);
    counts
}

impl Decoding {
    /// Refuses lengths that give two symbols one code.
    pub fn new(lengths: &[u8]) -> Result<Self, Malformed> {
        let used: u32 = lengths.iter().filter(|&&length| length > 0).map(|length| 1 << LONGEST_CODE >> length).sum();
        Malformed::unless(used <= 1 << LONGEST_CODE)?;
        let mut table = [(0, 0); 1 << TABLE_BITS];
        for (symbol, (code, length)) in (0..).zip(codes(lengths)) {
            if (1..=TABLE_BITS as u32).contains(&length) {
                table[code as usize..].iter_mut().step_by(1 << length).for_each(|it| *it = (symbol, length as u8));
            }
        }
        let mut symbols = Vec::from_iter((0..lengths.len() as u16).filter(|&it| lengths[usize::from(it)] > 0));
        symbols.sort_by_key(|&symbol| lengths[usize::from(symbol)]);
        Ok(Self { table, counts: counts(lengths), symbols })
    }
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, place: 0 }
    }

    /// At least the next 25 bits, with zeros past the end.
    #[inline]
    fn peek(&self) -> u32 {
        let rest = self.bytes.get(self.place / 8..).unwrap_or_default();
        let padded = || std::array::from_fn(|place| rest.get(place).copied().unwrap_or(0));
        u32::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(padded)) >> (self.place % 8)
    }

    #[inline]
    fn advance(&mut self, count: usize) -> Result<(), Malformed> {
        self.place += count;
        Malformed::unless(self.place <= self.bytes.len() * 8)
    }

    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<usize, Malformed> {
        let value = self.peek() & ((1 << count) - 1);
        self.advance(count as usize).map(|()| value as usize)
    }

    #[inline]
    pub fn symbol(&mut self, decoding: &Decoding) -> Result<usize, Malformed> {
        let bits = self.peek() as usize;
        if let (symbol, length @ 1..) = decoding.table[bits % (1 << TABLE_BITS)] {
            return self.advance(length.into()).map(|()| symbol.into());
        }
        // The code's place among those of its length and longer.
        let (mut rank, mut shorter) = (0, 0);
        for length in 1..=LONGEST_CODE {
            let count = usize::from(decoding.counts[length]);
            rank = rank << 1 | bits >> (length - 1) & 1;
            if rank < count {
                return self.advance(length).map(|()| decoding.symbols[shorter + rank].into());
            }
            (rank, shorter) = (rank - count, shorter + count);
        }
        Err(Malformed)
    }

    /// Goes to the next whole byte, and returns its place. Padding that is not zero could not be written again.
    pub fn align(&mut self) -> Result<usize, Malformed> {
        Malformed::unless(self.bits(self.place.wrapping_neg() as u32 % 8)? == 0).map(|()| self.place / 8)
    }

    /// How many whole bytes it has passed.
    pub fn passed(&self) -> usize {
        self.place / 8
    }

    /// The reader must be aligned.
    pub fn bytes(&mut self, len: usize) -> Result<&'a [u8], Malformed> {
        let start = self.place / 8;
        self.advance(len * 8).map(|()| &self.bytes[start..][..len])
    }
}

impl BitWriter {
    #[inline]
    pub fn put(&mut self, (value, count): (u32, u32)) {
        self.pending |= u64::from(value) << self.count;
        self.count += count;
        if self.count >= 32 {
            self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..4]);
            (self.pending, self.count) = (self.pending >> 32, self.count - 32);
        }
    }

    pub fn align(&mut self) {
        self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..self.count.div_ceil(8) as usize]);
        (self.pending, self.count) = (0, 0);
    }
}
