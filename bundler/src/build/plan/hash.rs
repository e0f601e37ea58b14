//! Numbers that look random but are the same on every machine. Plans depend on them, so they must never change.

pub(super) fn path_hash(path: &str) -> u64 {
    mix(path.bytes().fold(0, |state: u64, byte| (state ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)))
}

pub(super) fn mix(number: u64) -> u64 {
    let spread = |number: u64| (number ^ (number >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    spread(spread(spread(number)))
}
