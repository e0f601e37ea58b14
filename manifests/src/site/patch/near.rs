//! The file of a window that is coded as near repeats: its script, and then its literals as one zstd frame.

use std::io;

use baler_delta::near::{self, Coded};

use super::Window;
use crate::Cause;
use crate::codec::Codec;
use crate::site::numbers::{Reader, Writer};

impl Window {
    /// The file for `coded`, whose literals are compressed at `level` against `base`, or against nothing.
    pub fn near_file(codec: &Codec, coded: Coded, base: &[u8], level: i32) -> io::Result<Vec<u8>> {
        let mut file = Writer::default();
        file.bytes(&codec.seal(coded.script));
        file.number(coded.literals.len() as u64);
        file.0.extend(codec.encode_delta(&coded.literals, base, level)?);
        Ok(file.0)
    }
}

pub(super) fn decode(codec: &Codec, stored: &[u8], base: &[u8], size: u64) -> Result<Vec<u8>, Cause> {
    let mut file = Reader(stored);
    let (script, count) = (codec.unseal(file.bytes()?)?.into_owned(), file.at_most(size)?);
    let coded = Coded { script, literals: codec.decode_delta(file.0, base, count)? };
    near::decode(&coded, base, size as usize).map_err(|_| Cause::Damaged("a window does not decode"))
}
