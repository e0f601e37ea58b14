//! Chooses the earlier releases that get a patch to a new one, and makes and uploads those patches.

use std::sync::Arc;

use baler_manifest::site::{Blob, Catalogue, Kind, Patch, PatchLink, Release};
use baler_manifest::{ContentKey, Hash};
use foldhash::{HashMap, HashSet};

use super::candidate::{Candidate, Source};
use super::channel::Head;
use super::delta::{self, Delta};
use super::history::Entry;
use super::mirror::Mirror;
use super::publication::PatchInfo;
use super::situation::Situation;
use super::store::SiteStore;
use super::upload::Uploader;
use crate::error::Error;

/// Releases that repeat a manifest get no patch of their own. This many of them are looked past.
const MOST_REPEATS: usize = 64;
/// How many recent releases get a patch, unless the publisher says.
const DEFAULT_COUNT: usize = 3;
/// How many other channels get one from their newest release.
const MOST_FOLLOWERS: usize = 3;

/// The versions of one patch, the best last.
type Versions = Vec<PatchLink>;

pub(super) struct Patcher<'a> {
    pub site: &'a SiteStore,
    pub mirror: &'a Arc<Mirror>,
    pub uploader: Uploader<'a>,
    pub candidate: &'a Candidate,
    pub catalogue: Catalogue,
    /// By the manifest that they start from. A lost race keeps them.
    pub made: HashMap<Hash, Versions>,
    pub warnings: Vec<String>,
}

impl Patcher<'_> {
    /// Gives `release` patches from the recent releases of its channel. Returns those.
    pub fn add_to(&mut self, release: &mut Release, situation: &Situation<'_>) -> Result<Vec<PatchInfo>, Error> {
        let count = situation.publication.patches.unwrap_or(DEFAULT_COUNT);
        let is_promotion = matches!(self.candidate.source, Source::Promotion(_));
        let makes = !is_promotion || situation.publication.patches.is_some();
        let (mut patches, mut seen) = (Vec::new(), HashSet::from_iter([release.manifest]));
        for old in self.recent(situation.head.as_ref(), release.manifest, count) {
            seen.insert(old.manifest);
            let versions = match self.inherited(old.manifest)? {
                none if none.is_empty() && makes => self.patch_from(&old)?,
                versions => versions,
            };
            patches.extend(versions.last().map(|best| PatchInfo { from: old.sequence, size: best.size }));
            release.patches.extend(versions);
        }

        // A promotion downloads no bundles, so the patches for the channels that are behind this one are made now.
        let is_behind = |old: &&Release| {
            let (old, new) = (&old.identity, &self.candidate.identity);
            (&old.game, &old.target, old.is_overlay) == (&new.game, &new.target, new.is_overlay) && old.date < new.date
        };
        let others = situation.others.iter().map(|other| &other.pointer.release);
        let followers = others.filter(is_behind).filter(|old| makes && count > 0 && seen.insert(old.manifest));
        for old in Vec::from_iter(followers.take(MOST_FOLLOWERS)) {
            release.patches.extend(self.patch_from(old)?);
        }
        release.patches.sort_by_key(|link| link.is_extended);
        release.patches.truncate(Release::MAX_PATCHES);
        Ok(patches)
    }

    /// The channel's last `count` releases with other content than `new`, and in any case the one that all players get.
    fn recent(&mut self, head: Option<&Head>, new: Hash, count: usize) -> Vec<Release> {
        let Some(head) = head.filter(|_| count > 0) else { return Vec::new() };
        let (mut recent, mut seen) = (Vec::new(), HashSet::from_iter([new]));
        let mut history = self.site.history(head.newest.clone()).take(count + MOST_REPEATS);
        while recent.len() < count
            && let Some(entry) = history.next()
        {
            match entry {
                Ok(Entry { release, .. }) => recent.extend(seen.insert(release.manifest).then_some(release)),
                Err(error) => self.warnings.push(format!("no patches from earlier releases: {error}")),
            }
        }
        recent.extend(Some(&head.pointer.release).filter(|full| seen.insert(full.manifest)).cloned());
        recent
    }

    /// The patch from `old` that a promoted release has already.
    fn inherited(&self, old: Hash) -> Result<Versions, Error> {
        let Source::Promotion(stored) = &self.candidate.source else { return Ok(Vec::new()) };
        let mut versions = Vec::new();
        for &link in stored.release.patches.iter().filter(|link| link.from == old) {
            let outline = match self.site.blob(Kind::Patch, link.outline) {
                Err(Error::Site { .. }) => continue,
                outline => outline?,
            };
            // The first file is the list of hashes, which a player with all of the old release does not fetch.
            let size = |files: Vec<Blob>| link.outline.size + files.iter().skip(1).map(|file| file.size).sum::<u64>();
            versions.extend(Patch::files(&outline).ok().map(|files| PatchLink { size: size(files), ..link }));
        }
        Ok(versions)
    }

    /// Makes and uploads the patches that the newest release names.
    pub fn remake(&mut self, head: &Head, others: &[Head]) -> Result<Vec<PatchInfo>, Error> {
        let (mut patches, mut left) = (Vec::new(), head.newest.release.patches.clone());
        let (site, mut lost) = (self.site, left.len());
        let mut history =
            [head].into_iter().chain(others).flat_map(|it| site.history(it.newest.clone()).map_while(Result::ok));
        while !left.is_empty()
            && let Some(Entry { release: old, .. }) = history.next()
        {
            let named = Vec::from_iter(left.extract_if(.., |link| link.from == old.manifest));
            let mut versions = if named.is_empty() { Vec::new() } else { self.patch_from(&old)? };
            versions.retain(|version| named.iter().any(|link| link.outline == version.outline));
            let Some(&PatchLink { size, .. }) = versions.last() else { continue };
            lost -= versions.len();
            patches
                .extend((old.channel == head.newest.release.channel).then_some(PatchInfo { from: old.sequence, size }));
        }
        if lost > 0 {
            self.warnings
                .push(format!("{lost} of its patches cannot be made again; players do without any that are damaged"));
        }
        Ok(patches)
    }

    fn patch_from(&mut self, old: &Release) -> Result<Versions, Error> {
        if let Some(patch) = self.made.get(&old.manifest) {
            return Ok(patch.clone());
        }
        let patch = self.make(old)?;
        self.made.insert(old.manifest, patch.clone());
        Ok(patch)
    }

    /// There are none if it cannot be made, or would save nothing.
    fn make(&mut self, old: &Release) -> Result<Versions, Error> {
        // After a change of key, players still make the new bundles from the content that they have.
        if old.content_key != self.candidate.manifest().content_key().map(ContentKey::id) {
            return Ok(Vec::new());
        }
        let made = self.mirror.open(old).and_then(|(old, _)| {
            let delta = delta::make(&old, &self.candidate.build, self.mirror.folder());
            Ok((delta.map_err(Error::at(Kind::Patch.folder().as_ref()))?, old))
        });
        // Damage to an old release must not hold a new one up.
        let warn = |error| self.warnings.push(format!("no patch from release {}: {error}", old.sequence));
        let Ok((deltas, old)) = made.map_err(warn) else { return Ok(Vec::new()) };

        let had: HashSet<Hash> = old.manifest().bundles().map(|bundle| bundle.hash()).collect();
        let bundles = self.candidate.manifest().bundles().zip(&self.catalogue.bundles);
        let changed: u64 = bundles.filter(|(bundle, _)| !had.contains(&bundle.hash())).map(|it| it.1.size).sum();
        let from = old.manifest().hash();
        let upload = |delta: &Delta| {
            let outline = delta.upload(&self.uploader)?;
            Ok(PatchLink { from, outline, is_extended: delta.is_extended, size: delta.size })
        };
        deltas.iter().filter(|delta| delta.size < changed + self.catalogue.manifest.size).map(upload).collect()
    }
}
