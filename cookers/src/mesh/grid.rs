//! Rounds floats to multiples of a power of two. They stay floats, so no node needs a transform and no material a UV
//! range. Each number has an exponent of its own, so one that needs more precision costs the others nothing.

use super::quantize::first_within;
use super::stream::{FLOAT, Filter, Layout, Stream};

/// The exponential filter's mantissa has 24 bits with its sign.
const MANTISSA_BITS: i32 = 23;
/// The exponents that the filter allows.
const POWERS: (i32, i32) = (-100, 100);

/// Two spacings, as powers of two.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    coarse: i32,
    /// A byte finer if the mantissa has room. That byte is zero in coarse numbers, and compresses to nothing.
    fine: i32,
}

/// The least power of two that is at least `extent`, divided by `2^bits`.
pub(super) fn step_for(extent: f64, bits: i32) -> f64 {
    two_to(power_below(extent.next_down().max(0.0)) + 1 - bits)
}

impl Grid {
    /// With a spacing of at most `step`. `None` if the mantissa has no room for `largest` then.
    pub fn new(step: f64, largest: f64) -> Option<Self> {
        let (coarse, finest) = (power_below(step), finest_power(largest));
        (finest <= coarse).then_some(Self { coarse, fine: finest.max(coarse - 8) })
    }

    pub fn fine_step(self) -> f64 {
        two_to(self.fine)
    }

    /// Rounds each element to the coarsest spacing that is at most its `step`.
    pub fn round(self, stream: Stream, step: impl Fn(usize) -> f64) -> Stream {
        if stream.layout.component != FLOAT {
            return stream;
        }
        let spacing = |at| [self.coarse, self.fine].into_iter().find(|&it| two_to(it) <= step(at)).unwrap_or(POWERS.0);
        let powers: Vec<i32> = (0..stream.count()).map(spacing).collect();
        let shared = if powers.iter().all(|&it| it == self.coarse) { self.coarse } else { self.fine };
        let words = stream.numbers().enumerate().map(|(at, number)| {
            let power = powers[at / stream.layout.width].max(finest_power(number));
            let rounded = (number / two_to(power)).round() * two_to(power);
            let exponent = shared.min(power).max(finest_power(rounded));
            ((rounded / two_to(exponent)) as i32 & 0xff_ffff | exponent << 24).to_le_bytes()
        });
        let layout = Layout { filter: Some(Filter::Exponential), ..stream.layout };
        let rounded = Stream { layout, bytes: words.flatten().collect() };
        first_within(stream, [rounded], |at, wanted, got| {
            let bound = |number: f64| two_to(powers[at].max(finest_power(number))) / 2.0;
            wanted.iter().zip(got).all(|(&wanted, got)| (wanted - got).abs() <= bound(wanted))
        })
    }
}

/// Of the finest spacing at which the mantissa holds `number`.
fn finest_power(number: f64) -> i32 {
    (exponent(number) + 1 - MANTISSA_BITS).clamp(POWERS.0, POWERS.1)
}

fn power_below(number: f64) -> i32 {
    exponent(number).clamp(POWERS.0, POWERS.1)
}

/// From the bits, since `log2` may differ between systems.
fn exponent(number: f64) -> i32 {
    (number.to_bits() >> 52 & 0x7ff) as i32 - 1023
}

fn two_to(power: i32) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}
