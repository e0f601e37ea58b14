//! Rewrites the distances in new machine code as places, so that all calls to one function look alike.

/// Whose instructions are rewritten.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Machine {
    None,
    X86,
    Arm64,
}

impl Machine {
    pub const ALL: [Self; 3] = [Self::None, Self::X86, Self::Arm64];

    /// The one whose calls are more common in `code` than chance would make them.
    pub fn of(code: &[u8]) -> Self {
        let x86 = code.windows(5).filter(|it| it[0] == 0xe8 && matches!(it[4], 0 | 0xff)).count();
        let arm64 =
            code.as_chunks().0.iter().filter(|it| matches!(it, [_, _, 0..=15, 0x94] | [_, _, 240..=255, 0x97])).count();
        match x86.max(arm64) {
            calls if calls * 1000 <= code.len() => Self::None,
            calls if calls == x86 => Self::X86,
            _ => Self::Arm64,
        }
    }

    /// `code` lies at `start` in the new bytes. `sign` is 1 to rewrite, and -1 to undo that.
    pub fn rewrite(self, code: &mut [u8], start: usize, sign: i32) {
        match self {
            Self::None => {}
            Self::X86 => x86(code, start, sign),
            Self::Arm64 => arm64(code, start, sign),
        }
    }
}

fn x86(code: &mut [u8], start: usize, sign: i32) {
    let mut at = 0;
    while let Some(&[first, second]) = code[at..].first_chunk() {
        // A call, or a load, a store or an indirect call whose operand is relative to the next instruction.
        at += match (first, second & 0xc7) {
            (0xe8, _) => 1,
            (0x8b | 0x8d | 0x89 | 0xff | 0x10 | 0x28 | 0x59 | 0x6f, 0x05) => 2,
            _ => {
                at += 1;
                continue;
            }
        };
        let Some(field) = code[at..].first_chunk_mut::<4>() else { return };
        if matches!(field[3], 0 | 0xff) {
            // The sum keeps to 25 bits, so that its top byte passes the same test.
            let sum = i32::from_le_bytes(*field).wrapping_add(((start + at) as i32).wrapping_mul(sign));
            *field = (sum << 7 >> 7).to_le_bytes();
        }
        at += 4;
    }
}

fn arm64(code: &mut [u8], start: usize, sign: i32) {
    let aligned = code.get_mut(start.wrapping_neg() % 4..).unwrap_or_default();
    for (place, field) in (start.div_ceil(4)..).zip(aligned.as_chunks_mut().0) {
        let instruction = u32::from_le_bytes(*field);
        if instruction >> 26 == 0b10_0101 {
            let target = instruction.wrapping_add_signed(place as i32 * sign) & 0x03ff_ffff;
            *field = (instruction & 0xfc00_0000 | target).to_le_bytes();
        }
    }
}
