//! How the common encoders look for repeats. A recipe names one by its place in [`PROFILES`].

/// How a place's first bytes choose its chain of earlier places.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    /// zlib's, of three bytes, with this many bits.
    Shifted(u32),
    /// zlib-ng's and libdeflate's, of four bytes times this factor.
    Multiplied(u32),
    /// Chromium's, which Node.js and Android use.
    Chromium,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    /// Takes the first repeat. The places in one that is longer than `lazy` are not remembered.
    Greedy,
    /// Takes a literal if the next place has a longer repeat, unless this one has `lazy` bytes.
    Lazy,
    /// zlib-ng's middle levels: drops a repeat if the next one can be stretched back over it.
    Medium,
    /// Only repeats the last byte.
    Runs,
}

#[derive(Clone, Copy)]
pub(super) struct Profile {
    pub key: Key,
    pub strategy: Strategy,
    /// With a repeat this long in hand, only a quarter of the chain is tried.
    pub good: u16,
    pub lazy: u16,
    /// A repeat this long ends the search.
    pub nice: u16,
    /// How many places are tried.
    pub chain: u16,
    pub shortest: u16,
    /// How far back a repeat of the shortest length may lie.
    pub near: u16,
    /// How far back any may lie.
    pub reach: u16,
}

const fn zlib(strategy: Strategy, good: u16, lazy: u16, nice: u16, chain: u16) -> Profile {
    let near = if matches!(strategy, Strategy::Lazy) { 4096 } else { u16::MAX };
    Profile { key: Key::Shifted(15), strategy, good, lazy, nice, chain, shortest: 3, near, reach: 32506 }
}

const fn zlib_ng(strategy: Strategy, good: u16, lazy: u16, nice: u16, chain: u16) -> Profile {
    let key = Key::Multiplied(2_654_435_761);
    Profile { key, shortest: 4, near: u16::MAX, ..zlib(strategy, good, lazy, nice, chain) }
}

/// With the most memory, which Pillow, ImageMagick and optipng ask for.
const fn large(profile: Profile) -> Profile {
    Profile { key: Key::Shifted(16), ..profile }
}

/// libpng's default strategy.
const fn filtered(profile: Profile) -> Profile {
    Profile { shortest: 6, near: u16::MAX, ..profile }
}

const fn chromium(profile: Profile) -> Profile {
    Profile { key: Key::Chromium, shortest: 4, near: u16::MAX, ..profile }
}

const fn miniz(chain: u16) -> Profile {
    Profile { near: 8191, reach: 32510, ..zlib(Lazy, 32, 128, 258, chain) }
}

const fn libdeflate(nice: u16, chain: u16) -> Profile {
    Profile { key: Key::Multiplied(0x1e35_a7bd), reach: 32767, ..zlib_ng(Lazy, 258, nice, nice, chain) }
}

use Strategy::{Greedy, Lazy, Medium, Runs};

const LEVEL_6: Profile = zlib(Lazy, 8, 16, 128, 128);
const LEVEL_9: Profile = zlib(Lazy, 32, 258, 258, 4096);

/// The commonest come first, since the search for one that fits ends at the first that does.
pub(super) const PROFILES: [Profile; 34] = [
    LEVEL_6,
    zlib_ng(Medium, 8, 16, 128, 128),
    filtered(LEVEL_6),
    large(LEVEL_6),
    large(filtered(LEVEL_6)),
    chromium(LEVEL_6),
    LEVEL_9,
    filtered(LEVEL_9),
    large(LEVEL_9),
    large(filtered(LEVEL_9)),
    chromium(LEVEL_9),
    zlib(Greedy, 4, 4, 8, 4),
    zlib(Greedy, 4, 5, 16, 8),
    zlib(Greedy, 4, 6, 32, 32),
    zlib(Lazy, 4, 4, 16, 16),
    zlib(Lazy, 8, 16, 32, 32),
    zlib(Lazy, 8, 32, 128, 256),
    zlib(Lazy, 32, 128, 258, 1024),
    filtered(zlib(Lazy, 8, 32, 128, 256)),
    zlib(Runs, 0, 0, 258, 1),
    zlib_ng(Greedy, 258, 0, 258, 1),
    zlib_ng(Greedy, 4, 4, 8, 4),
    zlib_ng(Greedy, 4, 96, 16, 6),
    zlib_ng(Greedy, 4, 192, 32, 24),
    zlib_ng(Medium, 8, 16, 32, 32),
    zlib_ng(Lazy, 8, 32, 128, 256),
    zlib_ng(Lazy, 32, 128, 258, 1024),
    zlib_ng(Lazy, 32, 258, 258, 4096),
    Profile { near: u16::MAX, ..LEVEL_9 },
    miniz(100),
    miniz(600),
    libdeflate(65, 35),
    libdeflate(258, 600),
    // For encoders whose choices nothing here predicts, such as 7-Zip and Zopfli.
    Profile { reach: 32768, ..zlib(Lazy, 258, 258, 258, 256) },
];
