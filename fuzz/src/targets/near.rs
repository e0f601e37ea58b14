//! The coding of near repeats. The input is a script's length, that script, and its literals.

use baler_delta::near::{self, Coded};

use crate::Target;

pub const TARGET: Target = Target { name: "near", run, seeds };

/// Calls, and a table of addresses, in which everything has moved by `shift`.
fn program(shift: u32) -> Vec<u8> {
    let call = |number: u32| [[0x48, number as u8, 0x90, 0xe8], (number * 40 + shift).to_le_bytes()];
    (0..200).flat_map(call).flatten().collect()
}

fn run(input: &[u8]) -> Option<()> {
    let (&len, rest) = input.split_first()?;
    let (script, literals) = rest.split_at_checked(len.into())?;
    let base = program(0);
    // The input is new content for the encoder as well.
    assert!(near::decode(&near::encode(input, &base), &base, input.len()).is_ok_and(|plain| plain == input));
    let plain = near::decode(&Coded { script: script.into(), literals: literals.into() }, &base, base.len()).ok()?;
    assert_eq!(plain.len(), base.len());
    Some(())
}

fn seeds() -> Vec<Vec<u8>> {
    let Coded { script, literals } = near::encode(&program(16), &program(0));
    vec![[&[script.len() as u8][..], &script, &literals].concat()]
}
