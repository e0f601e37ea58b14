//! What an install remembers of the game's starts.

use std::fmt;

use crate::Hash;
use crate::lines::{add, value, values};

/// Which release last worked, and which have failed. Builds are named by their manifests' hashes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Starts {
    /// The version of the game that made these starts.
    pub game_version: u64,
    /// The build that shipped with that game.
    pub shipped: Option<Hash>,
    /// The build that the game last confirmed.
    pub confirmed: Option<Hash>,
    /// The build that was started last, and how many of its starts in a row were not confirmed.
    pub unconfirmed: Option<(Hash, u32)>,
    /// The builds that the game no longer starts on.
    pub abandoned: Vec<(Hash, AbandonReason)>,
}

/// Why a release was abandoned.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum AbandonReason {
    /// So many starts in a row ended before the game confirmed the release.
    FailedStarts(u32),
    /// The game abandoned the release, and gave this reason.
    Reported(String),
}

impl Starts {
    /// Lines that cannot be read are ignored, since a game must start whatever the file holds.
    pub fn parse(bytes: &[u8]) -> Self {
        fn about_build(line: &str) -> Option<(Hash, &str)> {
            let (hash, rest) = line.split_once(' ').unwrap_or((line, ""));
            Some((Hash::from_hex(hash)?, rest))
        }
        let text = String::from_utf8_lossy(bytes);
        let counted = |line| about_build(line).and_then(|(hash, count)| Some((hash, count.parse().ok()?)));
        let failed = values(&text, "failed").filter_map(counted);
        let reported = values(&text, "reported").filter_map(about_build);
        Self {
            game_version: value(&text, "game-version").and_then(|number| number.parse().ok()).unwrap_or(0),
            shipped: value(&text, "shipped").and_then(Hash::from_hex),
            confirmed: value(&text, "confirmed").and_then(Hash::from_hex),
            unconfirmed: value(&text, "unconfirmed").and_then(counted),
            abandoned: (failed.map(|(hash, count)| (hash, AbandonReason::FailedStarts(count))))
                .chain(reported.map(|(hash, why)| (hash, AbandonReason::Reported(why.to_owned()))))
                .collect(),
        }
    }

    /// The record as it is stored.
    pub fn to_text(&self) -> String {
        let mut text = format!("game-version {}\n", self.game_version);
        add(&mut text, "shipped", self.shipped);
        add(&mut text, "confirmed", self.confirmed);
        text.extend(self.unconfirmed.map(|(hash, count)| format!("unconfirmed {hash} {count}\n")));
        text.extend(self.abandoned.iter().map(|(hash, reason)| match reason {
            AbandonReason::FailedStarts(count) => format!("failed {hash} {count}\n"),
            AbandonReason::Reported(why) => format!("reported {hash} {why}\n"),
        }));
        text
    }

    /// Why a build was abandoned, if it was.
    pub fn reason(&self, build: Hash) -> Option<&AbandonReason> {
        self.abandoned.iter().find(|(hash, _)| *hash == build).map(|(_, reason)| reason)
    }
}

impl AbandonReason {
    /// How many characters of a reported reason are kept.
    pub const MAX_LEN: usize = 500;

    /// The game's own reason, shortened to one line that can be stored.
    pub fn reported(why: &str) -> Self {
        Self::Reported(why.chars().take(Self::MAX_LEN).map(|it| if it < ' ' { ' ' } else { it }).collect())
    }
}

impl fmt::Display for AbandonReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FailedStarts(count) => write!(f, "it failed to start {count} times in a row"),
            Self::Reported(why) => f.write_str(why),
        }
    }
}
