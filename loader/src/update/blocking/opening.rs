//! Opens the build that a game runs, and takes the game's word on whether it works. None of this needs the network.

use std::sync::{Arc, MutexGuard, PoisonError};

use baler_manifest::Hash;
use baler_manifest::site::{Installed, ReleaseInfo, Starts};

use super::native::{TrialLock, block_on};
use super::source::InstallSource;
use super::sweep::sweep;
use super::updater::Updater;
use crate::Build;
use crate::internal::SHIPPED_LOCATION;
use crate::update::Result;
use crate::update::core::{Abandoned, VerifiedRelease, can_stand_in, is_replaced_by_store};
use crate::update::error::{Error, Reason};

impl Updater {
    /// Opens the installed release, without the network, and clears away releases that no one uses any more.
    ///
    /// If that release is damaged, needs a newer game or was [abandoned](Self::abandoned), it gives the last one that
    /// the game [confirmed](Self::confirm), or else the build that shipped. It also gives the build that shipped if
    /// nothing is installed, or if the store has replaced the install with a newer build.
    pub fn open(&self) -> Result<Build> {
        self.open_best(false, |_| true)
    }

    /// As [`open`](Self::open), for the start of a game that will call [`confirm`](Self::confirm). The start counts as
    /// failed until it does.
    ///
    /// A new release is abandoned after two failed starts in a row, and one that has worked here after five. Starts are
    /// not counted while another copy of the game is still on trial.
    pub fn open_on_trial(&self) -> Result<Build> {
        self.open_on_trial_if(|_| true)
    }

    /// As [`open_on_trial`](Self::open_on_trial), but it passes over each build that `can_start` refuses. That holds
    /// for this start alone, so it suits a check for damage, which the next update mends.
    pub fn open_on_trial_if(&self, can_start: impl FnMut(&Build) -> bool) -> Result<Build> {
        let mut trial = self.trial();
        let is_counted = trial.is_none() && {
            *trial = self.context.platform.try_lock_trial();
            trial.is_some()
        };
        self.open_best(is_counted, can_start)
    }

    /// Says that the build which the game runs works. Its files are then kept to go back to, until another is confirmed.
    pub fn confirm(&self, running: &Build) -> Result<()> {
        let result = self.context.confirm(running.manifest().hash());
        *self.trial() = None;
        result
    }

    /// Ends a start on trial that says nothing about its build, as when the player quits on an update screen.
    pub fn withdraw(&self, running: &Build) -> Result<()> {
        self.trial().take().map_or(Ok(()), |_lock| self.context.withdraw(running.manifest().hash()))
    }

    /// Says that a release does not work, so that [`open`](Self::open) gives an earlier one from now on. Returns false,
    /// and changes nothing, if there is none to go back to. The build that shipped cannot be abandoned.
    pub fn abandon(&self, release: &Build, reason: &str) -> Result<bool> {
        let opens = |hash| self.open_candidate(hash, self.usable().ok()).is_ok();
        self.context.abandon(release.manifest().hash(), reason, &self.candidates(&self.usable()), opens)
    }

    /// The installed release, if it was abandoned, and why. That lasts until another release is installed, until this
    /// one is mended or [retried](Self::retry), or until the game's version or the build that shipped changes.
    pub fn abandoned(&self) -> Option<Abandoned> {
        self.context.abandoned(&self.recorded(self.usable().ok()?)?)
    }

    /// Lets the game start on the abandoned release again.
    pub fn retry(&self) -> Result<()> {
        self.usable().map_or(Ok(()), |installed| self.context.retry(installed))
    }

    /// How many starts in a row had failed before this one, on the same build. A game that has nothing to go back to
    /// can use this to check for an update before it loads anything.
    pub fn failed_starts(&self) -> u32 {
        self.context.failed_starts()
    }

    /// The release that [`open`](Self::open) would give, with its version name and notes. It is `None` for the build
    /// that shipped.
    pub fn installed(&self) -> Option<ReleaseInfo> {
        let installed = self.usable();
        let shipped = self.context.shipped_build().map(|build| build.manifest().hash());
        let describe = |hash| match Some(hash) == shipped && installed.as_ref().ok() != Some(&hash) {
            true => Some(None),
            false => self.recorded(hash).map(Some),
        };
        self.context.choose(&self.candidates(&installed), describe)?
    }

    /// The release that gave this build, with its version name and notes. It is `None` for the build that shipped,
    /// unless a release with the same content has been installed.
    pub fn release_of(&self, build: &Build) -> Option<ReleaseInfo> {
        self.recorded(build.manifest().hash())
    }

    /// Opens a release by its manifest's hash, if the folder still has it.
    pub fn open_release(&self, manifest: Hash) -> Result<Build> {
        self.open_pinned(manifest).map_err(|error| self.error(Reason::InstallDamaged(error)))
    }

    fn open_best(&self, is_counted: bool, mut can_start: impl FnMut(&Build) -> bool) -> Result<Build> {
        let (context, native) = (&self.context, &self.context.platform);
        let installed = self.usable();
        let (candidates, newest, mut damage) = (self.candidates(&installed), installed.as_ref().ok().copied(), None);
        let open =
            |hash| self.open_candidate(hash, newest).map_err(|it| _ = damage.insert(it)).ok().filter(&mut can_start);
        let build = if is_counted { context.begin_trial(&candidates, open) } else { context.choose(&candidates, open) };
        match &installed {
            // A damaged install stays as it is, for an update to build on.
            Ok(_) if damage.is_some() => {}
            Ok(_) => {
                let writer = native.folder.try_lock(&native.disk);
                writer.iter().flatten().for_each(|writer| sweep(native, writer, &context.content_keys));
            }
            // Commands that read the install must not go on showing the build that came before.
            Err(Reason::NothingInstalled) if context.installed().is_some() => {
                _ = std::fs::remove_file(native.path(SHIPPED_LOCATION));
            }
            Err(_) => {}
        }
        let reason = installed.err().or(damage.map(Reason::InstallDamaged));
        build.ok_or_else(|| self.error(reason.unwrap_or(Reason::NothingInstalled)))
    }

    /// The installed release's manifest, if this game can run that release.
    fn usable(&self) -> Result<Hash, Reason> {
        let installed = self.context.installed().ok_or(Reason::NothingInstalled)?;
        if installed.requires > self.context.game_version {
            Err(Reason::InstallNeedsGame(installed.requires))
        } else if block_on(is_replaced_by_store(&self.context, &installed)) {
            Err(Reason::NothingInstalled)
        } else {
            Ok(installed.pointer.manifest)
        }
    }

    fn candidates(&self, installed: &Result<Hash, Reason>) -> Vec<Hash> {
        let shipped = self.context.shipped_build().map(|build| build.manifest().hash());
        let mut candidates = self.context.candidates(installed.as_ref().ok().copied());
        // What the store has replaced is no fallback, and neither is a release that needs a newer game.
        let is_replaced = matches!(installed, Err(Reason::NothingInstalled));
        let runs = |hash| self.recorded(hash).is_some_and(|release| release.requires <= self.context.game_version);
        let is_given = |hash| Some(hash) == shipped || installed.as_ref().ok() == Some(&hash);
        candidates.retain(|&hash| is_given(hash) || !is_replaced && runs(hash));
        // Unless the store's build never starts, and the install needs nothing of the store's earlier one.
        let has_failed = |starts: Starts| {
            shipped.is_some_and(|shipped| starts.reason(shipped).is_some())
                || starts.unconfirmed.is_some_and(|it| it.1 > 1)
        };
        let last = self.context.installed().filter(|_| is_replaced && has_failed(self.context.starts()));
        let last = last.filter(|last| runs(last.pointer.manifest) && block_on(can_stand_in(&self.context, last)));
        candidates.extend(last.map(|last| last.pointer.manifest));
        candidates
    }

    fn open_candidate(&self, hash: Hash, installed: Option<Hash>) -> Result<Build, crate::Error> {
        let shipped = self.context.shipped_build().filter(|build| build.manifest().hash() == hash).cloned();
        if Some(hash) == installed {
            // This follows the pointer, should an update have moved it meanwhile.
            let build = Build::from_source_with_keys(self.source(), &self.context.content_keys);
            build.or_else(|error| shipped.ok_or(error))
        } else {
            shipped.map_or_else(|| self.open_pinned(hash), Ok)
        }
    }

    fn open_pinned(&self, manifest: Hash) -> Result<Build, crate::Error> {
        let pin = self.context.platform.folder.pin_build(Installed::pointer_to(manifest))?;
        Build::read_pinned(Arc::new(self.source()), Some(pin), None, &self.context.content_keys)
    }

    fn source(&self) -> InstallSource {
        InstallSource::new(self.context.clone(), self.on_demand.clone())
    }

    fn recorded(&self, manifest: Hash) -> Option<ReleaseInfo> {
        VerifiedRelease::recorded(&self.context, manifest).ok().map(|release| ReleaseInfo::from(&release.claims))
    }

    fn trial(&self) -> MutexGuard<'_, Option<TrialLock>> {
        self.trial.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn error(&self, reason: Reason) -> Error {
        Error::new(self.context.platform.folder.path().display(), reason)
    }
}
