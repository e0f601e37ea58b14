//! The coding of near repeats. The input is decoded against a small program, and is also encoded against it.

use baler_delta::near::{self, Effort};

use crate::Target;

pub const TARGET: Target = Target { name: "near", run, seeds };

/// Calls, and a table of addresses, in which everything has moved by `shift`.
fn program(shift: u32) -> Vec<u8> {
    let call = |number: u32| [[0x48, number as u8, 0x90, 0xe8], (number * 40 + shift).to_le_bytes()];
    (0..200).flat_map(call).flatten().collect()
}

fn encode(plain: &[u8]) -> Vec<u8> {
    near::encode(plain, &program(0), Effort::Thorough).unwrap().expect("a thorough encoder never gives up")
}

fn run(input: &[u8]) -> Option<()> {
    let base = program(0);
    assert!(near::decode(&encode(input), &base, input.len()).is_ok_and(|plain| plain == input));
    assert_eq!(near::decode(input, &base, base.len()).ok()?.len(), base.len());
    Some(())
}

fn seeds() -> Vec<Vec<u8>> {
    vec![encode(&program(16)), encode(&[&program(16)[..1500], &[7; 100]].concat())]
}
