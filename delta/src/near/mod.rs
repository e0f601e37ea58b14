//! Codes new bytes as near repeats of a base. This suits programs, where most of the code stays and its addresses move.
//!
//! As in bsdiff, *covers* line ranges of the new bytes up with the base ([`matcher`], [`script`]). The differences within
//! them are predicted ([`edits`], [`fields`]). What no cover has is left to a general compressor ([`calls`]).

mod calls;
mod edits;
mod fields;
mod matcher;
mod script;

use std::ops::Range;

use calls::Machine;
use edits::{Edits, Gaps};
use script::Cover;

use crate::Malformed;
use crate::bytes::{Input, put_string};
use crate::entropy::{Decoder, Encoder};

/// New bytes, in two halves.
pub struct Coded {
    /// The covers and their edits, which compress no further.
    pub script: Vec<u8>,
    /// The bytes between the covers, which are still to be compressed.
    pub literals: Vec<u8>,
}

/// `plain` and `base` must each be under 1 GiB.
pub fn encode(plain: &[u8], base: &[u8]) -> Coded {
    let mut covers = matcher::covers(plain, base);
    covers.truncate(script::MOST_COVERS);
    let (mut coder, mut gaps, mut edits) = (Encoder::new(), Gaps::new(Encoder::new()), Edits::new(base, &covers));
    script::encode(&mut coder, &covers);
    for &cover in covers.iter().filter(|cover| !cover.is_exact) {
        edits.encode(&mut coder, &mut gaps, cover, &plain[cover.new..cover.end()]);
    }

    let (machine, mut literals) = (Machine::of(plain), Vec::new());
    for range in between(&covers, plain.len()) {
        let start = literals.len();
        literals.extend_from_slice(&plain[range.clone()]);
        machine.rewrite(&mut literals[start..], range.start, 1);
    }
    let mut script = vec![machine as u8];
    put_string(&mut script, &gaps.finish());
    script.extend(coder.finish());
    Coded { script, literals }
}

/// Undoes [`encode`], given the `size` of the new bytes.
pub fn decode(coded: &Coded, base: &[u8], size: usize) -> Result<Vec<u8>, Malformed> {
    let (mut input, mut literals) = (Input(&coded.script), Input(&coded.literals));
    let machine = Machine::ALL[input.at_most(Machine::ALL.len() - 1)?];
    let (mut gaps, mut coder) = (Gaps::new(Decoder::new(input.string()?)).start(), Decoder::new(input.0));
    let covers = script::decode(&mut coder, size, base.len())?;

    let (mut plain, mut edits) = (vec![0; size], Edits::new(base, &covers));
    for range in between(&covers, size) {
        plain[range.clone()].copy_from_slice(literals.take(range.len())?);
        machine.rewrite(&mut plain[range.clone()], range.start, -1);
    }
    for &cover in &covers {
        let new = &mut plain[cover.new..cover.end()];
        new.copy_from_slice(&base[cover.old..][..cover.len]);
        if !cover.is_exact {
            edits.decode(&mut coder, &mut gaps, cover, new);
        }
    }
    Malformed::unless(literals.0.is_empty() && !coder.is_overrun() && !gaps.coder.is_overrun()).map(|()| plain)
}

/// The ranges of `size` new bytes that no cover has.
fn between(covers: &[Cover], size: usize) -> impl Iterator<Item = Range<usize>> {
    let (starts, ends) = (covers.iter().map(Cover::end), covers.iter().map(|cover| cover.new));
    [0].into_iter().chain(starts).zip(ends.chain([size])).map(|(start, end)| start..end)
}
