//! What a build says about itself, in its pointer. A release signs the same lines.

use std::fmt;

use crate::lines::{add, value};

/// The facts about a build that its manifest does not hold, because they may differ where the content is the same.
///
/// A build from before Baler recorded them has the default.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Identity {
    /// `[game] name`.
    pub game: Option<String>,
    /// `--target`, in lower case.
    pub target: Option<String>,
    /// The least game version that can run it.
    pub requires: u64,
    /// What it needs of the executable besides, as words such as `engine=4.6`. A game takes only releases with its own.
    pub runtime: Option<String>,
    /// The channel that a game which ships with it follows.
    pub channel: Option<String>,
    /// Whether it needs a base beneath it.
    pub is_overlay: bool,
    /// Whether it is installed as plain files.
    pub is_whole_game: bool,
    /// The commit that it was built from.
    pub commit: Option<String>,
    /// Where it stands in the game's history.
    pub date: Option<Date>,
    /// Whether it is over one of its `[budgets]`.
    pub is_over_budget: bool,
}

/// A build's place in its game's history. Of two builds, the one with the greater date is the newer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    /// Since 1970: the time of the commit or, outside a repository, of the build.
    pub seconds: u64,
    /// For content that no commit holds, how many milliseconds after that it was built. Otherwise it is 0.
    pub later: u64,
}

impl Identity {
    /// The most bytes in the name of a game or a target.
    pub const MAX_NAME: usize = 64;

    /// Whether its date says when its content was made. The clock says only when that content was last built.
    pub fn has_reliable_date(&self) -> bool {
        self.date.is_some_and(|date| date.is_committed() || self.commit.is_some())
    }

    /// Whether the two are known to need different executables.
    pub fn has_other_runtime(&self, other: &Self) -> bool {
        self.runtime.is_some() && other.runtime.is_some() && self.runtime != other.runtime
    }

    pub(crate) fn parse(text: &str) -> Self {
        let owned = |key| value(text, key).map(str::to_owned);
        Self {
            game: owned("game"),
            target: owned("target"),
            requires: value(text, "requires").and_then(|number| number.parse().ok()).unwrap_or(0),
            runtime: owned("runtime"),
            channel: owned("follows"),
            is_overlay: value(text, "content") == Some("overlay"),
            is_whole_game: value(text, "content") == Some("whole-game"),
            commit: owned("commit"),
            date: value(text, "date").and_then(Date::parse),
            is_over_budget: value(text, "budgets") == Some("over"),
        }
    }

    /// Adds a line for each fact but `requires`, which each kind of file writes in its own way.
    pub(crate) fn write(&self, text: &mut String) {
        add(text, "game", &self.game);
        add(text, "target", &self.target);
        add(text, "runtime", &self.runtime);
        add(text, "follows", &self.channel);
        add(text, "content", self.is_overlay.then_some("overlay").or(self.is_whole_game.then_some("whole-game")));
        add(text, "commit", &self.commit);
        add(text, "date", self.date);
        add(text, "budgets", self.is_over_budget.then_some("over"));
    }
}

impl Date {
    /// Whether a commit, or the revision that `SOURCE_DATE_EPOCH` stands for, holds all of the content.
    pub fn is_committed(self) -> bool {
        self.later == 0
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (seconds, later) = text.split_once(' ').unwrap_or((text, "0"));
        Some(Self { seconds: seconds.parse().ok()?, later: later.parse().ok()? })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.later {
            0 => write!(f, "{}", self.seconds),
            later => write!(f, "{} {later}", self.seconds),
        }
    }
}
