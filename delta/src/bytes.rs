//! Compares bytes, and reads and writes the numbers and strings that the codings are made of.

use crate::Malformed;

/// How many bytes the two start with alike.
#[inline]
pub fn common_len(first: &[u8], second: &[u8]) -> usize {
    let mut len = 0;
    for (first, second) in first.as_chunks::<8>().0.iter().zip(second.as_chunks::<8>().0) {
        let difference = u64::from_le_bytes(*first) ^ u64::from_le_bytes(*second);
        if difference != 0 {
            return len + difference.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    len + first[len..].iter().zip(&second[len..]).take_while(|(first, second)| first == second).count()
}

/// Appends a number as LEB128.
pub(crate) fn put_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Appends the length of `bytes`, and then those.
pub(crate) fn put_string(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    pub fn take(&mut self, len: usize) -> Result<&'a [u8], Malformed> {
        self.0.split_off(..len).ok_or(Malformed)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        self.take(N)?.try_into().map_err(|_| Malformed)
    }

    pub fn byte(&mut self) -> Result<u8, Malformed> {
        self.array().map(|[byte]| byte)
    }

    pub fn big_endian(&mut self) -> Result<usize, Malformed> {
        self.array().map(|bytes| u32::from_be_bytes(bytes) as usize)
    }

    pub fn number(&mut self) -> Result<u64, Malformed> {
        let len = self.0.iter().take(9).position(|byte| byte & 0x80 == 0).ok_or(Malformed)? + 1;
        Ok(self.take(len)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
    }

    pub fn at_most(&mut self, limit: usize) -> Result<usize, Malformed> {
        usize::try_from(self.number()?).ok().filter(|&number| number <= limit).ok_or(Malformed)
    }

    pub fn string(&mut self) -> Result<&'a [u8], Malformed> {
        let len = self.at_most(usize::MAX)?;
        self.take(len)
    }
}
