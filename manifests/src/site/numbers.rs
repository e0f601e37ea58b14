//! The variable-length numbers, and the fields made of them, in catalogues and patches.

use super::Blob;
use crate::{Cause, Hash};

const BROKEN: Cause = Cause::Damaged("it is truncated, or a number in it is out of range");

#[derive(Default)]
pub(super) struct Writer(pub Vec<u8>);

#[derive(Clone, Copy, Default)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl Writer {
    /// Seven bits to a byte, lowest first. The top bit says that more follow.
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.extend(bytes);
    }

    pub fn blob(&mut self, blob: Blob) {
        self.0.extend(blob.hash.to_bytes());
        self.number(blob.size);
    }

    /// `to`, as its distance from `from`, with the sign in the lowest bit.
    pub fn distance(&mut self, from: u64, to: u64) {
        let distance = to.wrapping_sub(from) as i64;
        self.number(((distance << 1) ^ (distance >> 63)) as u64);
    }

    /// An index, as its distance from the `last`.
    pub fn index(&mut self, last: &mut u32, index: u32) {
        self.distance(std::mem::replace(last, index).into(), index.into());
    }
}

impl<'a> Reader<'a> {
    pub fn number(&mut self) -> Result<u64, Cause> {
        // Nine bytes hold 63 bits, so that two numbers can be added.
        let len = self.0.iter().take(9).position(|byte| byte & 0x80 == 0).ok_or(BROKEN)? + 1;
        Ok(self.take(len as u64)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
    }

    pub fn at_most(&mut self, limit: u64) -> Result<u64, Cause> {
        self.number().ok().filter(|&number| number <= limit).ok_or(BROKEN)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Cause> {
        let len = self.number()?;
        self.take(len)
    }

    pub fn text(&mut self) -> Result<&'a str, Cause> {
        str::from_utf8(self.bytes()?).map_err(|_| Cause::Damaged("a name is not UTF-8"))
    }

    pub fn blob(&mut self, limit: u64) -> Result<Blob, Cause> {
        let (hash, rest) = self.0.split_first_chunk().ok_or(BROKEN)?;
        self.0 = rest;
        Ok(Blob { hash: Hash::from_bytes(*hash), size: self.at_most(limit)? })
    }

    pub fn distance(&mut self, from: u64, limit: u64) -> Result<u64, Cause> {
        let coded = self.number()? as i64;
        from.checked_add_signed((coded >> 1) ^ -(coded & 1)).filter(|&to| to <= limit).ok_or(BROKEN)
    }

    pub fn index(&mut self, last: &mut u32) -> Result<u32, Cause> {
        *last = self.distance((*last).into(), u32::MAX.into())? as u32;
        Ok(*last)
    }

    fn take(&mut self, len: u64) -> Result<&'a [u8], Cause> {
        self.0.split_off(..usize::try_from(len).map_err(|_| BROKEN)?).ok_or(BROKEN)
    }
}

/// Reads `count` items. Memory is taken as they come, so a false count costs nothing.
pub(super) fn repeat<T>(count: u64, mut item: impl FnMut() -> Result<T, Cause>) -> Result<Vec<T>, Cause> {
    (0..count).map(|_| item()).collect()
}
