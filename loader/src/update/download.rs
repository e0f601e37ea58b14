//! Carries an update out: patch, assemble, switch, sweep.

use std::fmt;

use baler_manifest::Manifest;
use baler_manifest::format::FolderWriter;
use baler_manifest::site::Installed;
use foldhash::HashSet;

use super::assemble::Assembly;
use super::check::{Survey, floor, or_else_none};
use super::demand::InstallSource;
use super::install::record;
use super::selection::Wishes;
use super::{Error, ErrorKind, Monitor, ReleaseInfo, Result};
use crate::Build;
use crate::internal::in_parallel;

/// An update that has been checked and measured. Dropping it declines it.
pub struct Update {
    survey: Box<Survey>,
    release: ReleaseInfo,
    size: u64,
    /// The channel's newest release, if this game cannot run it.
    out_of_reach: Option<ReleaseInfo>,
}

impl Update {
    pub(super) fn new(survey: Survey, release: ReleaseInfo, size: u64) -> Self {
        Self { survey: Box::new(survey), release, size, out_of_reach: None }
    }

    pub(super) fn in_place_of(self, newest: ReleaseInfo) -> Self {
        Self { out_of_reach: Some(newest), ..self }
    }

    /// The channel's newest release, if that needs a newer game. This update then only completes or mends the
    /// installed release, and the next check gives [`Check::NeedsNewerGame`](super::Check::NeedsNewerGame).
    pub fn needs_newer_game(&self) -> Option<&ReleaseInfo> {
        self.out_of_reach.as_ref()
    }

    /// The release that it installs.
    pub fn release(&self) -> &ReleaseInfo {
        &self.release
    }

    /// The bytes that it will download, not counting those that an earlier attempt left behind.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Downloads and checks everything, and then makes the release the folder's current one, in one step.
    ///
    /// Builds that are open stay as they are. After a failure the folder holds a whole release, and the next update
    /// goes on from where this one stopped.
    pub fn download(self, monitor: &Monitor) -> Result<Build> {
        let mut survey = *self.survey;
        let settings = survey.offer.settings.clone();
        let install = &settings.install;
        monitor.start(self.size);
        let writer = install.lock(monitor)?;

        // Another process may have updated the folder since the check.
        let before = Installed::read(&install.folder);
        if self.out_of_reach.is_none() {
            survey.offer.check_is_current(floor(before.as_ref(), &settings.channel))?;
        } else if !before.as_ref().is_some_and(|before| survey.offer.is_installed(before)) {
            let why = "another release was installed since the check";
            return Err(Error::new(ErrorKind::Outdated, install.folder.path().display(), why));
        }
        let wishes = install.wishes().unwrap_or_default().and(&survey.selection)?;

        let manifest = survey.patch(&writer, monitor)?;
        let after = survey.pointer(before, &manifest, &wishes)?;
        record(&writer, &install.folder.state("pending"), format!("{}\n", manifest.hash()).as_bytes())?;
        writer.announce(&after.pointer, &manifest)?;
        let made = survey.assemble(&manifest, &wishes, monitor)?;

        record(&writer, &install.release_path(manifest.hash()), &survey.offer.text)?;
        if let Some(bytes) = survey.offer.catalogue_bytes().filter(|_| after.is_partial) {
            record(&writer, &install.catalogue_path(manifest.hash()), bytes)?;
        }
        record(&writer, &install.folder.state("selection"), wishes.to_text().as_bytes())?;
        monitor.go_on()?;
        writer.commit(&after.pointer, &manifest, &after.to_text())?;

        // Damaged bundles that no selection needs were not replaced. Loads fetch them again.
        let still_damaged = &survey.damaged - &made;
        // It has the old release open.
        drop(survey);
        for file in still_damaged {
            install.disk.remove(&install.path(&file));
        }
        install.disk.remove(&install.folder.state("pending"));
        install.disk.empty(&install.downloads());
        install.sweep(&writer);
        let build = Build::from_source(InstallSource::new(&settings));
        build.map_err(|error| Error::new(ErrorKind::Io, install.folder.path().display(), error))
    }
}

impl Survey {
    /// Applies the patch if there is one, and returns the new manifest.
    fn patch(&mut self, writer: &FolderWriter, monitor: &Monitor) -> Result<Manifest> {
        if let Some(patching) = &self.patching
            && let Some(hashes) =
                or_else_none(patching.apply(&self.offer, &mut self.held, &writer.staging("patched"), monitor))?
            && self.manifest.is_none()
        {
            self.manifest = patching.manifest(&hashes, &self.offer).ok();
        }
        self.manifest.take().map_or_else(|| self.offer.manifest(monitor), Ok)
    }

    /// Makes the bundles that are lacking, each in the place of any damaged one, and returns their files.
    fn assemble(&self, manifest: &Manifest, wishes: &Wishes, monitor: &Monitor) -> Result<HashSet<String>> {
        let lacking = self.lacking(manifest, wishes);
        let (routes, size) = self.routes(&lacking, &Default::default(), monitor)?;
        monitor.expect(size);
        let mut jobs: Vec<_> = lacking.into_iter().zip(routes).collect();
        // The longest first, so that no connection is left with one at the end.
        jobs.sort_by_cached_key(|(_, route)| std::cmp::Reverse(route.transfer().map(|transfer| transfer.len())));
        let (offer, scratch) = (&self.offer, &self.offer.settings.install.downloads());
        let run = |&(bundle, ref route): &(_, _)| {
            Assembly { offer, bundle, monitor, scratch, tag: "" }.run(route, &self.held)
        };
        in_parallel(&jobs, offer.settings.connections, run)?;
        let pointer = Installed::pointer_to(manifest.hash());
        Ok(jobs.iter().map(|&(bundle, _)| pointer.bundle_file(bundle)).collect())
    }
}

impl fmt::Debug for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Update").field("release", &self.release).field("size", &self.size).finish()
    }
}
