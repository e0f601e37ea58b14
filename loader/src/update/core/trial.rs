//! Chooses the build that a game starts on, so that a release which fails to start never traps a player.
//!
//! The *candidates* are the installed release, the last one that the game confirmed, and the build that shipped. The
//! game starts on the first that has not been abandoned. A start on trial counts as failed until the game confirms it.
//! Going back never moves the install's pointer, so the next release is patched from the newest one, as usual.

use std::io::Write;

use baler_manifest::Hash;
use baler_manifest::site::{AbandonReason, ReleaseInfo, Starts};

use super::context::Context;
use super::paths;
use super::platform::Storage;
use crate::update::Result;

/// One failed start may be a player who closed the window, so a new release gets two.
const CHANCES_IF_NEW: u32 = 2;
/// When a build that has worked here stops starting, the cause is more likely to lie elsewhere.
const CHANCES_IF_PROVEN: u32 = 5;

/// An installed release that the game no longer starts on.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abandoned {
    /// The release.
    pub release: ReleaseInfo,
    /// Why it was abandoned.
    pub reason: AbandonReason,
}

impl<P: Storage> Context<P> {
    /// A failure may have been the fault of the executable, so a new one gives every release another chance.
    pub fn starts(&self) -> Starts {
        let saved = Starts::parse(&self.platform.read(paths::STARTS).unwrap_or_default());
        let (game_version, shipped) = (self.game_version, self.shipped_build().map(|build| build.manifest().hash()));
        if (saved.game_version, saved.shipped) == (game_version, shipped) {
            return saved;
        }
        // A release leans on the build that shipped when it was installed.
        let confirmed = saved.confirmed.filter(|_| saved.shipped == shipped);
        Starts { game_version, shipped, confirmed, ..Starts::default() }
    }

    /// The builds that the game may start on, best first. `installed` is the installed release, if the game can run it.
    pub fn candidates(&self, installed: Option<Hash>) -> Vec<Hash> {
        let Starts { confirmed, shipped, .. } = self.starts();
        let mut candidates = Vec::from_iter([installed, confirmed, shipped].into_iter().flatten());
        candidates.dedup();
        candidates
    }

    /// Gives the first candidate that is not abandoned and that `open` accepts, or else an abandoned one.
    pub fn choose<B>(&self, candidates: &[Hash], open: impl FnMut(Hash) -> Option<B>) -> Option<B> {
        choose(&self.starts(), candidates, open).map(|(_, build)| build)
    }

    /// As [`choose`](Self::choose), for a start on trial. It first abandons a build that has used up its chances.
    pub fn begin_trial<B>(&self, candidates: &[Hash], open: impl FnMut(Hash) -> Option<B>) -> Option<B> {
        let mut chosen = None;
        // The game must start even if nothing can be written.
        _ = self.edit_starts(|starts| {
            if let Some((last, failed)) = starts.unconfirmed
                && let is_proven = [starts.confirmed, starts.shipped].contains(&Some(last))
                && failed >= if is_proven { CHANCES_IF_PROVEN } else { CHANCES_IF_NEW }
                && starts.reason(last).is_none()
            {
                starts.abandoned.push((last, AbandonReason::FailedStarts(failed)));
            }
            starts.abandoned.retain(|(hash, _)| candidates.contains(hash));
            let Some((hash, build)) = choose(starts, candidates, open) else { return };
            if starts.reason(hash).is_some() {
                // Nothing starts, so the releases are not at fault, and each gets its turn again.
                starts.abandoned.clear();
            }
            let failed = starts.unconfirmed.filter(|&(last, _)| last == hash).map_or(0, |(_, failed)| failed);
            starts.unconfirmed = Some((hash, failed.saturating_add(1)));
            chosen = Some(build);
        });
        chosen
    }

    /// How many starts in a row failed before the one on trial.
    pub fn failed_starts(&self) -> u32 {
        self.starts().unconfirmed.map_or(0, |(_, count)| count.saturating_sub(1))
    }

    /// What the game has reported about a build outweighs a confirmation, which may be automatic.
    pub fn confirm(&self, build: Hash) -> Result<()> {
        self.edit_starts(|starts| {
            if !matches!(starts.reason(build), Some(AbandonReason::Reported(_))) {
                starts.confirmed = Some(build);
                pardon(starts, build);
            }
        })
    }

    /// Takes the start that is on trial off the count.
    #[cfg(feature = "update")]
    pub fn withdraw(&self, build: Hash) -> Result<()> {
        self.edit_starts(|starts| {
            let counted = starts.unconfirmed.take_if(|(last, _)| *last == build);
            starts.unconfirmed =
                starts.unconfirmed.or(counted.filter(|it| it.1 > 1).map(|(last, count)| (last, count - 1)));
        })
    }

    /// Returns false, and changes nothing, if no other candidate opens.
    pub fn abandon(&self, build: Hash, why: &str, candidates: &[Hash], opens: impl Fn(Hash) -> bool) -> Result<bool> {
        let mut goes_back = false;
        self.edit_starts(|starts| {
            goes_back = Some(build) != starts.shipped
                && candidates.iter().any(|&other| other != build && starts.reason(other).is_none() && opens(other));
            if goes_back {
                pardon(starts, build);
                starts.abandoned.push((build, AbandonReason::reported(why)));
            }
        })?;
        Ok(goes_back)
    }

    /// Gives an abandoned build its chances again.
    pub fn retry(&self, build: Hash) -> Result<()> {
        if self.starts().reason(build).is_none() {
            return Ok(());
        }
        self.edit_starts(|starts| pardon(starts, build))
    }

    /// Why the game no longer starts on `release`, if it does not.
    pub fn abandoned(&self, release: &ReleaseInfo) -> Option<Abandoned> {
        Some(Abandoned { reason: self.starts().reason(release.manifest)?.clone(), release: release.clone() })
    }

    /// It takes no transaction, so a game never waits for a download to end.
    fn edit_starts(&self, edit: impl FnOnce(&mut Starts)) -> Result<()> {
        let storage = &self.platform;
        let _lock = storage.lock_starts();
        let mut starts = self.starts();
        edit(&mut starts);
        let text = starts.to_text();
        // Without a release there is nothing to go back from, and the folder may not even be the updater's.
        if self.installed().is_none() || storage.read(paths::STARTS).is_some_and(|stored| stored == text.as_bytes()) {
            return Ok(());
        }
        storage.create(paths::NEXT_STARTS)?.write_all(text.as_bytes()).map_err(storage.blame(paths::STARTS))?;
        storage.place(paths::NEXT_STARTS, paths::STARTS)
    }
}

fn choose<B>(starts: &Starts, candidates: &[Hash], mut open: impl FnMut(Hash) -> Option<B>) -> Option<(Hash, B)> {
    [false, true].into_iter().find_map(|is_abandoned| {
        let mut these = candidates.iter().filter(|&&hash| starts.reason(hash).is_some() == is_abandoned);
        these.find_map(|&hash| Some((hash, open(hash)?)))
    })
}

fn pardon(starts: &mut Starts, build: Hash) {
    starts.unconfirmed.take_if(|(last, _)| *last == build);
    starts.abandoned.retain(|(hash, _)| *hash != build);
}
