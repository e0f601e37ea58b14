//! Where a project stands in its history, so that one build can be told to be older than another.

use std::path::Path;
use std::time::SystemTime;

use baler_manifest::format::{Date, Identity};
use baler_manifest::nfc;
use foldhash::HashSet;

use crate::error::Error;
use crate::git::{git, output};

/// The variable of reproducible builds, which holds the time of the sources.
const SOURCE_DATE: &str = "SOURCE_DATE_EPOCH";

pub(super) struct History<'a> {
    project: &'a Path,
    /// Its hash and its time.
    commit: Option<(String, u64)>,
    stated_time: Option<u64>,
}

impl<'a> History<'a> {
    pub fn read(project: &'a Path) -> Result<Self, Error> {
        let stated = std::env::var(SOURCE_DATE).ok().filter(|text| !text.trim().is_empty());
        let wrong = |_| Error::refusal(SOURCE_DATE.as_ref(), "it is not a whole number of seconds since 1970");
        let stated_time = stated.map(|text| text.trim().parse().map_err(wrong)).transpose()?;
        let head = || {
            project.ancestors().find(|folder| folder.join(".git").exists())?;
            let line = output(git(project).args(["log", "-1", "--no-show-signature", "--format=%H %ct"]))?;
            let (hash, time) = line.trim().split_once(' ')?;
            Some((hash.to_owned(), time.parse().ok()?))
        };
        Ok(Self { project, commit: head(), stated_time })
    }

    pub fn commit(&self) -> Option<String> {
        self.commit.as_ref().map(|commit| commit.0.clone())
    }

    /// The date of a build of the source `files`. `before` is the identity of an earlier build of the same content.
    pub fn date<'f>(&self, before: Option<&Identity>, files: impl Iterator<Item = &'f str>) -> Date {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let by_clock = |seconds: u64| Date { seconds, later: now.saturating_sub(seconds.saturating_mul(1000)) + 1 };
        let kept = before.filter(|before| before.commit == self.commit()).and_then(|before| before.date);
        match (self.stated_time, &self.commit) {
            (Some(seconds), _) => Date { seconds, later: 0 },
            (None, &Some((_, seconds))) => kept.filter(|date| date.seconds == seconds).unwrap_or_else(|| {
                if self.is_committed(files) == Some(true) { Date { seconds, later: 0 } } else { by_clock(seconds) }
            }),
            (None, None) => kept.filter(|date| !date.is_committed()).unwrap_or_else(|| by_clock(now / 1000)),
        }
    }

    /// Whether the commit holds the project as it is.
    fn is_committed<'f>(&self, mut files: impl Iterator<Item = &'f str>) -> Option<bool> {
        let tracked = output(git(self.project).args(["ls-files", "-z"]))?;
        let tracked: HashSet<_> = tracked.split('\0').map(nfc).collect();
        files.all(|file| tracked.contains(file)).then_some(())?;

        // To compare files, Git would run the filters that the repository's settings name.
        let filters = output(git(self.project).args(["config", "--name-only", "--get-regexp", r"^filter\."]));
        let mut diff = git(self.project);
        for (number, key) in filters.unwrap_or_default().lines().enumerate() {
            diff.env(format!("GIT_CONFIG_KEY_{number}"), key).env(format!("GIT_CONFIG_VALUE_{number}"), "");
            diff.env("GIT_CONFIG_COUNT", (number + 1).to_string());
        }
        let flags = ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules", "--no-renames", "--", "."];
        Some(output(diff.args(flags))?.is_empty())
    }
}
