//! Codes new bytes as near repeats of a base. This suits programs, where most of the code stays and its addresses move.
//!
//! As in bsdiff, *covers* line ranges of the new bytes up with the base (`matcher`, `script`). The differences within
//! them are predicted (`edits`, `fields`). What no cover has is left to a general compressor (`calls`, `literals`).

mod calls;
mod edits;
mod fields;
mod literals;
mod matcher;
mod script;

use std::io;
use std::ops::Range;

use calls::Machine;
use edits::{Edits, Gaps};
use script::Cover;

use crate::Malformed;
use crate::bytes::{Input, put_string};
use crate::entropy::{Decoder, Encoder};

/// How much time the literals may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// They are compressed alone, and only if they are a small part of the new bytes.
    Quick,
    /// They are compressed against the base, however many they are.
    Thorough,
}

/// `None` if it would take more than `effort`. `plain` and `base` must each be under 1 GiB.
pub fn encode(plain: &[u8], base: &[u8], effort: Effort) -> io::Result<Option<Vec<u8>>> {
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
    if effort == Effort::Quick && literals.len() > plain.len() / 4 {
        return Ok(None);
    }
    let mut coded = vec![machine as u8];
    put_string(&mut coded, &gaps.finish());
    put_string(&mut coded, &coder.finish());
    literals::compress(&literals, if effort == Effort::Quick { &[] } else { base }, &mut coded)?;
    Ok(Some(coded))
}

/// Undoes [`encode`], given the `size` of the new bytes.
pub fn decode(coded: &[u8], base: &[u8], size: usize) -> Result<Vec<u8>, Malformed> {
    let mut input = Input(coded);
    let machine = Machine::ALL[input.at_most(Machine::ALL.len() - 1)?];
    let (mut gaps, mut coder) = (Gaps::new(Decoder::new(input.string()?)).start(), Decoder::new(input.string()?));
    let covers = script::decode(&mut coder, size, base.len())?;
    let literals = literals::decompress(input, base, between(&covers, size).map(|range| range.len()).sum())?;
    let mut literals = Input(&literals);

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
    Malformed::unless(!coder.is_overrun() && !gaps.coder.is_overrun()).map(|()| plain)
}

/// The ranges of `size` new bytes that no cover has.
fn between(covers: &[Cover], size: usize) -> impl Iterator<Item = Range<usize>> {
    let (starts, ends) = (covers.iter().map(Cover::end), covers.iter().map(|cover| cover.new));
    [0].into_iter().chain(starts).zip(ends.chain([size])).map(|(start, end)| start..end)
}
