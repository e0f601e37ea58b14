//! Reads and writes deflate's blocks (RFC 1951), keeping every choice that their encoder made.

use super::bits::{BitReader, BitWriter, Decoding, codes};
use crate::Malformed;

/// The most tokens in a block, which is held in memory.
pub(super) const MOST_TOKENS: usize = 1 << 22;
/// The order in which a header lists the lengths of its own code.
pub(super) const LENGTH_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
pub(super) const END_OF_BLOCK: usize = 256;

/// A literal if `len` is 1, and otherwise a repeat of the bytes that lie `distance` back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Token {
    pub len: u16,
    pub distance: u16,
}

pub(super) struct Block {
    pub is_last: bool,
    pub kind: Kind,
    pub tokens: Vec<Token>,
}

pub(super) enum Kind {
    /// So many plain bytes.
    Stored(u16),
    Fixed,
    Dynamic(Header),
}

/// The codes of a dynamic block, as it states them.
#[derive(Default)]
pub(super) struct Header {
    /// The length of each literal's and each length's code.
    pub literals: Vec<u8>,
    pub distances: Vec<u8>,
    /// Both lists as runs. Each has two bytes: its symbol, and its extra bits.
    pub runs: Vec<u8>,
    /// The length of each of those symbols' codes, in [`LENGTH_ORDER`].
    pub run_codes: Vec<u8>,
}

/// A symbol, and the value and the count of its extra bits.
type Symbol = (usize, (u32, u32));

impl Token {
    pub const LITERAL: Self = Self { len: 1, distance: 0 };

    /// `first` is the byte at which the token starts.
    #[inline]
    pub fn length_symbol(self, first: u8) -> Symbol {
        match self.len {
            1 => (first.into(), (0, 0)),
            258 => (285, (0, 0)),
            len => {
                let (group, extra) = grouped(u32::from(len) - 3, 2);
                (257 + group, extra)
            }
        }
    }

    #[inline]
    pub fn distance_symbol(self) -> Option<Symbol> {
        self.distance.checked_sub(1).map(|value| grouped(value.into(), 1))
    }
}

/// Lengths and distances are named by their highest bit and the `kept` bits after it.
#[inline]
fn grouped(value: u32, kept: u32) -> Symbol {
    let extra = (value | 1).ilog2().saturating_sub(kept);
    (((extra << kept) + (value >> extra)) as usize, (value & ((1 << extra) - 1), extra))
}

#[inline]
fn ungrouped(symbol: usize, kept: u32, reader: &mut BitReader<'_>) -> Result<usize, Malformed> {
    let extra = (symbol as u32 >> kept).saturating_sub(1);
    Ok((symbol - ((extra as usize) << kept)) << extra | reader.bits(extra)?)
}

fn run_extra_bits(symbol: u8) -> u32 {
    [2, 3, 7].get(usize::from(symbol).wrapping_sub(16)).copied().unwrap_or(0)
}

impl Header {
    fn fixed() -> Self {
        let literals = [(8, 144), (9, 112), (7, 24), (8, 8)].map(|(length, count)| vec![length; count]).concat();
        Self { literals, distances: vec![5; 30], ..Self::default() }
    }

    fn run_lengths(&self) -> [u8; 19] {
        let mut lengths = [0; 19];
        LENGTH_ORDER.iter().zip(&self.run_codes).for_each(|(&symbol, &length)| lengths[symbol] = length);
        lengths
    }

    fn read(reader: &mut BitReader<'_>) -> Result<Self, Malformed> {
        let (literals, distances, run_codes) = (reader.bits(5)? + 257, reader.bits(5)? + 1, reader.bits(4)? + 4);
        let run_codes = (0..run_codes).map(|_| reader.bits(3).map(|length| length as u8)).collect::<Result<_, _>>()?;
        let mut header = Self { run_codes, ..Self::default() };
        let (decoding, lengths) = (Decoding::new(&header.run_lengths())?, &mut header.literals);
        while lengths.len() < literals + distances {
            let symbol = reader.symbol(&decoding)? as u8;
            let extra = reader.bits(run_extra_bits(symbol))?;
            let (length, count) = match symbol {
                16 => (*lengths.last().ok_or(Malformed)?, 3 + extra),
                17 => (0, 3 + extra),
                18 => (0, 11 + extra),
                length => (length, 1),
            };
            lengths.resize(lengths.len() + count, length);
            header.runs.extend([symbol, extra as u8]);
        }
        Malformed::unless(lengths.len() == literals + distances)?;
        header.distances = lengths.split_off(literals);
        Ok(header)
    }

    fn write(&self, out: &mut BitWriter) -> Result<(), Malformed> {
        for (lengths, least, bits, longest) in
            [(&self.literals, 257, 5, 15), (&self.distances, 1, 5, 15), (&self.run_codes, 4, 4, 7)]
        {
            let count = lengths.len().wrapping_sub(least);
            Malformed::unless(count < 1 << bits && lengths.iter().all(|&length| length <= longest))?;
            out.put((count as u32, bits));
        }
        self.run_codes.iter().for_each(|&length| out.put((length.into(), 3)));
        let codes = codes(&self.run_lengths());
        for &[symbol, extra] in self.runs.as_chunks().0 {
            out.put(*codes.get(usize::from(symbol)).ok_or(Malformed)?);
            out.put((extra.into(), run_extra_bits(symbol)));
        }
        Ok(())
    }
}

impl Block {
    /// Reads one, and appends its bytes to `plain`, which may grow to `limit`.
    pub fn read(reader: &mut BitReader<'_>, plain: &mut Vec<u8>, limit: usize) -> Result<Self, Malformed> {
        let is_last = reader.bits(1)? == 1;
        let (kind, tokens) = match reader.bits(2)? {
            0 => {
                reader.align()?;
                let len = reader.bits(16)?;
                Malformed::unless(reader.bits(16)? == len ^ 0xffff && plain.len() + len <= limit)?;
                plain.extend_from_slice(reader.bytes(len)?);
                (Kind::Stored(len as u16), Vec::new())
            }
            1 => (Kind::Fixed, read_tokens(reader, &Header::fixed(), plain, limit)?),
            2 => {
                let header = Header::read(reader)?;
                let tokens = read_tokens(reader, &header, plain, limit)?;
                (Kind::Dynamic(header), tokens)
            }
            _ => return Err(Malformed),
        };
        Ok(Self { is_last, kind, tokens })
    }

    /// `plain` has just the block's bytes.
    pub fn write(&self, plain: &[u8], out: &mut BitWriter) -> Result<(), Malformed> {
        out.put((self.is_last.into(), 1));
        let header = match &self.kind {
            Kind::Stored(len) => {
                out.put((0, 2));
                out.align();
                out.bytes.extend([len.to_le_bytes(), (!len).to_le_bytes()].as_flattened().iter().chain(plain));
                return Ok(());
            }
            Kind::Fixed => {
                out.put((1, 2));
                &Header::fixed()
            }
            Kind::Dynamic(header) => {
                out.put((2, 2));
                header.write(out).map(|()| header)?
            }
        };
        let (literals, distances, mut at) = (codes(&header.literals), codes(&header.distances), 0);
        for token in &self.tokens {
            let (symbol, extra) = token.length_symbol(plain[at]);
            out.put(*literals.get(symbol).ok_or(Malformed)?);
            if let Some((symbol, more)) = token.distance_symbol() {
                [extra, *distances.get(symbol).ok_or(Malformed)?, more].into_iter().for_each(|bits| out.put(bits));
            }
            at += usize::from(token.len);
        }
        out.put(literals[END_OF_BLOCK]);
        Ok(())
    }
}

fn read_tokens(
    reader: &mut BitReader<'_>,
    header: &Header,
    plain: &mut Vec<u8>,
    limit: usize,
) -> Result<Vec<Token>, Malformed> {
    let (literals, distances) = (Decoding::new(&header.literals)?, Decoding::new(&header.distances)?);
    let mut tokens = Vec::new();
    while tokens.len() <= MOST_TOKENS && plain.len() <= limit {
        let len = match reader.symbol(&literals)? {
            byte @ ..END_OF_BLOCK => {
                plain.push(byte as u8);
                tokens.push(Token::LITERAL);
                continue;
            }
            END_OF_BLOCK => return Ok(tokens),
            285 => 258,
            // 258 has a symbol of its own, and its other spelling could not be written again.
            symbol => Some(3 + ungrouped(symbol - 257, 2, reader)?).filter(|&len| len < 258).ok_or(Malformed)?,
        };
        let distance = 1 + ungrouped(reader.symbol(&distances)?, 1, reader)?;
        Malformed::unless(distance <= plain.len().min(1 << 15))?;
        let (from, end) = (plain.len() - distance, plain.len() + len);
        while plain.len() < end {
            plain.extend_from_within(from..from + (end - plain.len()).min(plain.len() - from));
        }
        tokens.push(Token { len: len as u16, distance: distance as u16 });
    }
    Err(Malformed)
}
