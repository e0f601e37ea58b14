//! Finds out what an update would download, without changing anything.

use std::sync::Arc;

use baler_manifest::site::{Installed, ReleaseInfo};
use baler_manifest::{Bundle, Hash, Manifest};
use foldhash::HashSet;

use super::assemble::Assembly;
use super::offer::Offer;
use super::patching::Patching;
use super::plan::{Planner, Route};
use super::selection::Wishes;
use super::updater::Settings;
use super::{Error, ErrorKind, Monitor, Result, Selection, Update};
use crate::Build;
use crate::internal::{LocalContent, in_parallel};

/// What a channel holds, for this install.
#[derive(Debug)]
#[non_exhaustive]
pub enum Check {
    /// The release is installed, with all that is selected.
    UpToDate(ReleaseInfo),
    /// There is a newer release, or more of this one to fetch. See also [`Update::needs_newer_game`].
    Available(Update),
    /// The release needs a newer game. The installed one stays.
    NeedsNewerGame(ReleaseInfo),
}

/// What a check has found out, for the download to go on from.
pub(super) struct Survey {
    pub offer: Offer,
    pub selection: Selection,
    pub held: LocalContent,
    /// Bundles' files that a repair found to be damaged.
    pub damaged: HashSet<String>,
    pub patching: Option<Patching>,
    /// `None` until the patch has made the content whose hashes it needs.
    pub manifest: Option<Manifest>,
}

pub(super) fn check(
    settings: &Arc<Settings>,
    selection: &Selection,
    verifies: bool,
    monitor: &Monitor,
) -> Result<Check> {
    monitor.start(0);
    let installed = Installed::read(&settings.install.folder);
    let wishes = settings.install.wishes().unwrap_or_default().and(selection)?;
    let offer = Offer::fetch(settings, floor(installed.as_ref(), &settings.channel), monitor)?;
    let newest = ReleaseInfo::from(&offer.release);
    let compare = |offer| compare(offer, installed.as_ref(), (selection, &wishes), verifies, monitor);
    if newest.requires <= settings.game_version {
        return compare(offer);
    }

    // The release that this game is left with may still be completed and mended.
    match installed.as_ref().and_then(|installed| Offer::installed(settings, installed)).map(compare) {
        Some(Ok(Check::Available(update))) => Ok(Check::Available(update.in_place_of(newest))),
        // A label that it lacks, or files that were pruned, only the newer game can give.
        Some(Err(error)) if error.kind() != ErrorKind::Settings && !error.spares_other_routes() => Err(error),
        _ => Ok(Check::NeedsNewerGame(newest)),
    }
}

/// What the folder lacks of a release that this game can run.
fn compare(
    offer: Offer,
    installed: Option<&Installed>,
    (selection, wishes): (&Selection, &Wishes),
    verifies: bool,
    monitor: &Monitor,
) -> Result<Check> {
    let (settings, info) = (offer.settings.clone(), ReleaseInfo::from(&offer.release));
    let install = &settings.install;

    // An install that cannot be opened is replaced.
    let current = Build::open(install.folder.path()).ok();
    let builds = || current.iter().chain(&settings.shipped);
    let (damaged, held) = Default::default();
    let manifest = builds().map(Build::manifest).find(|manifest| manifest.hash() == info.manifest).cloned();
    let mut survey = Survey { offer, selection: selection.clone(), held, damaged, patching: None, manifest };
    if let Some(current) = current.as_ref().filter(|_| verifies) {
        survey.damaged = &find_damage(current, settings.connections, monitor)? & &install.bundle_files();
    }
    if let Some(manifest) = &survey.manifest
        && current.is_some()
        && survey.damaged.is_empty()
        && install.wishes().as_ref() == Some(wishes)
        && installed == Some(&survey.pointer(installed.cloned(), manifest, wishes)?)
        && survey.lacking(manifest, wishes).is_empty()
    {
        return selection.check_labels(manifest).map(|()| Check::UpToDate(info));
    }

    if let Some(current) = &current {
        let files = survey.sound_files();
        survey.held.add(current, |bundle| files.contains(&current.bundle_file(bundle)));
    }
    settings.shipped.iter().for_each(|shipped| survey.held.add(shipped, |_| true));
    if survey.manifest.is_none() {
        survey.patching =
            or_else_none(Patching::fetch(&survey.offer, builds().map(Build::manifest), monitor))?.flatten();
    }
    let size = survey.estimate(wishes, monitor)?;
    Ok(Check::Available(Update::new(survey, info, size)))
}

/// The lowest sequence number that may be installed.
pub(super) fn floor(installed: Option<&Installed>, channel: &str) -> u64 {
    installed.and_then(|installed| installed.sequences.get(channel).copied()).unwrap_or(0)
}

/// A patch only saves bytes, so one that cannot be had or used is done without.
pub(super) fn or_else_none<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.spares_other_routes() => Ok(None),
        result => result.map(Some),
    }
}

fn find_damage(build: &Build, threads: usize, monitor: &Monitor) -> Result<HashSet<String>> {
    let bundles: Vec<Bundle<'_>> = build.manifest().bundles().collect();
    let damage =
        |&bundle: &Bundle<'_>| monitor.go_on().map(|()| build.verify(bundle).err().map(|_| build.bundle_file(bundle)));
    Ok(in_parallel(&bundles, threads, damage)?.into_iter().flatten().collect())
}

impl Survey {
    /// The wanted bundles that are neither in the folder nor in the build that shipped.
    pub fn lacking<'a>(&self, manifest: &'a Manifest, wishes: &Wishes) -> Vec<Bundle<'a>> {
        let (wanted, files) = (wishes.bundles(manifest), self.sound_files());
        let pointer = Installed::pointer_to(manifest.hash());
        let is_there =
            |bundle| self.offer.settings.shipped_as(bundle).is_some() || files.contains(&pointer.bundle_file(bundle));
        manifest.bundles().filter(|&bundle| wanted[bundle.index()] && !is_there(bundle)).collect()
    }

    /// The folder's pointer after the update.
    pub fn pointer(&self, before: Option<Installed>, manifest: &Manifest, wishes: &Wishes) -> Result<Installed> {
        let Offer { settings, release, .. } = &self.offer;
        let mut sequences = before.map(|installed| installed.sequences).unwrap_or_default();
        sequences.insert(release.channel.clone(), release.sequence);
        if sequences.len() > Installed::MAX_CHANNELS {
            let why = format!("one folder can follow at most {} channels", Installed::MAX_CHANNELS);
            return Err(Error::new(ErrorKind::Settings, &release.channel, why));
        }
        Ok(Installed {
            pointer: Installed::pointer_to(manifest.hash()),
            sequences,
            requires: release.requires,
            shipped: settings.shipped.as_ref().map(|build| build.manifest().hash()),
            is_partial: wishes.bundles(manifest).contains(&false)
                || manifest.bundles().any(|bundle| settings.shipped_as(bundle).is_some()),
        })
    }

    /// How each bundle is got once the `promised` content is made, and how many bytes that still takes.
    pub fn routes(
        &self,
        bundles: &[Bundle<'_>],
        promised: &HashSet<Hash>,
        monitor: &Monitor,
    ) -> Result<(Vec<Route>, u64)> {
        let routes = Planner { offer: &self.offer, held: &self.held, promised, monitor }.routes(bundles)?;
        let scratch = &self.offer.settings.install.downloads();
        let left = |(&bundle, route): (&Bundle<'_>, &Route)| {
            let transfer = route.transfer()?;
            Some(
                transfer
                    .left(&Assembly { offer: &self.offer, bundle, monitor, scratch, tag: "" }.download_path(transfer)),
            )
        };
        let size = bundles.iter().zip(&routes).filter_map(left).sum();
        Ok((routes, size))
    }

    fn estimate(&mut self, wishes: &Wishes, monitor: &Monitor) -> Result<u64> {
        let downloads = self.offer.settings.install.downloads();
        if let Some(patching) = &self.patching {
            if wishes.is_everything() && !self.selection.has_labels() && patching.suffices(&self.held) {
                return Ok(patching.left(&downloads));
            }
            self.manifest = or_else_none(patching.fetch_manifest(&self.offer, monitor))?;
            self.patching.take_if(|_| self.manifest.is_none());
        }
        let manifest = self.manifest.take().map_or_else(|| self.offer.manifest(monitor), Ok)?;
        self.selection.check_labels(&manifest)?;
        let lacking = self.lacking(&manifest, wishes);
        let promised = self.patching.as_mut().map(|patching| patching.choose(&manifest, &lacking, &self.held));
        let (_, size) = self.routes(&lacking, &promised.unwrap_or_default(), monitor)?;
        self.manifest = Some(manifest);
        Ok(size + self.patching.as_ref().map_or(0, |patching| patching.left(&downloads)))
    }

    fn sound_files(&self) -> HashSet<String> {
        &self.offer.settings.install.bundle_files() - &self.damaged
    }
}
