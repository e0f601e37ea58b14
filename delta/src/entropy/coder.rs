//! A binary arithmetic coder. A model is written once, against [`Coder`], and serves to encode and to decode.

/// Turns decisions into bytes, or bytes into decisions.
pub(crate) trait Coder {
    /// Codes one decision that is true with a `chance` in 65,536. A decoder ignores `bit`. Both return the decision.
    fn code(&mut self, bit: bool, chance: u16) -> bool;
}

/// The values that the decisions so far leave open.
struct Interval {
    low: u32,
    high: u32,
}

pub(crate) struct Encoder {
    interval: Interval,
    out: Vec<u8>,
}

pub(crate) struct Decoder<'a> {
    interval: Interval,
    value: u32,
    input: &'a [u8],
    read: usize,
}

impl Interval {
    const ALL: Self = Self { low: 0, high: u32::MAX };

    /// The highest value that means true.
    #[inline]
    fn split(&self, chance: u16) -> u32 {
        self.low + ((u64::from(self.high - self.low) * u64::from(chance)) >> 16) as u32
    }

    /// Gives `shift` each leading byte that is settled.
    #[inline]
    fn narrow(&mut self, split: u32, bit: bool, mut shift: impl FnMut(u8)) {
        (self.low, self.high) = if bit { (self.low, split) } else { (split + 1, self.high) };
        while (self.low ^ self.high) >> 24 == 0 {
            shift((self.low >> 24) as u8);
            (self.low, self.high) = (self.low << 8, self.high << 8 | 0xff);
        }
    }
}

impl Encoder {
    pub fn new() -> Self {
        Self { interval: Interval::ALL, out: Vec::new() }
    }

    /// The decoder reads zeros after the end, so one more byte is enough.
    pub fn finish(mut self) -> Vec<u8> {
        self.out.extend((self.interval.low > 0).then_some((self.interval.high >> 24) as u8));
        self.out
    }
}

impl Coder for Encoder {
    #[inline]
    fn code(&mut self, bit: bool, chance: u16) -> bool {
        self.interval.narrow(self.interval.split(chance), bit, |byte| self.out.push(byte));
        bit
    }
}

impl<'a> Decoder<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        let value = u32::from_be_bytes(std::array::from_fn(|place| input.get(place).copied().unwrap_or(0)));
        Self { interval: Interval::ALL, value, input, read: 4 }
    }

    /// Whether it has read further than any encoder's output lets it.
    pub fn is_overrun(&self) -> bool {
        self.read > self.input.len() + 4
    }
}

impl Coder for Decoder<'_> {
    #[inline]
    fn code(&mut self, _: bool, chance: u16) -> bool {
        let split = self.interval.split(chance);
        let bit = self.value <= split;
        self.interval.narrow(split, bit, |_| {
            self.value = self.value << 8 | u32::from(self.input.get(self.read).copied().unwrap_or(0));
            self.read += 1;
        });
        bit
    }
}
