//! A staged release, which reaches only a share of the players.

use std::fmt;
use std::str::FromStr;

use super::Blob;

/// A share of a game's players, in steps of 0.01%. It prints as, and parses from, a percentage such as `2.5%`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share(pub(super) u64);

/// The line of a channel's pointer that names its staged release. Updaters that do not know the line ignore it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rollout {
    /// The staged release's number.
    pub sequence: u64,
    /// Who takes it.
    pub share: Share,
    /// Its record.
    pub record: Blob,
}

impl Share {
    /// The share of a halted rollout.
    pub const NOBODY: Self = Self(0);
    /// All players.
    pub const EVERYONE: Self = Self(10_000);

    /// A whole percentage. More than 100 counts as 100.
    pub fn percent(percent: u8) -> Self {
        Self(u64::from(percent.min(100)) * 100)
    }

    /// As a percentage.
    pub fn to_percent(self) -> f64 {
        self.0 as f64 / 100.0
    }

    /// Whether it includes the install that drew this random number. A larger share includes all that a smaller does.
    pub fn includes(self, number: u64) -> bool {
        number % Self::EVERYONE.0 < self.0
    }
}

impl FromStr for Share {
    type Err = &'static str;

    /// The sign is required, since `0.5` could mean half of the players or half a percent.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let percent = text.trim().strip_suffix('%').and_then(|it| it.trim().replace(',', ".").parse::<f64>().ok());
        let percent = percent.filter(|percent| (0.01..=100.0).contains(percent));
        percent.map(|percent| Self((percent * 100.0).round() as u64)).ok_or("give a share from `0.01%` to `100%`")
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.to_percent())
    }
}
