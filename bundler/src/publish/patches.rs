//! Chooses the earlier releases that get a patch to a new one, and makes and uploads those patches.

use std::sync::Arc;

use baler_loader::Build;
use baler_manifest::site::{Blob, Catalogue, Kind, Release};
use baler_manifest::{ContentKey, Hash};
use foldhash::{HashMap, HashSet};

use super::delta;
use super::history::Entry;
use super::mirror::Mirror;
use super::publication::PatchInfo;
use super::store::SiteStore;
use super::upload::Uploader;
use crate::error::Error;

/// Releases that repeat a manifest get no patch of their own. This many of them are looked past.
const MOST_REPEATS: usize = 64;

pub(super) struct Patcher<'a> {
    pub site: &'a SiteStore,
    pub mirror: &'a Arc<Mirror>,
    pub uploader: &'a Uploader<'a>,
    pub build: &'a Build,
    pub catalogue: &'a Catalogue,
    /// By the manifest that they start from, each with its size for a player. A lost race keeps them.
    pub made: HashMap<Hash, Option<(Blob, u64)>>,
    pub warnings: Vec<String>,
}

impl Patcher<'_> {
    /// Gives `release` up to `count` patches, from `head` and those before it.
    pub fn add_to(&mut self, release: &mut Release, head: Entry, count: usize) -> Result<Vec<PatchInfo>, Error> {
        let (mut patches, mut seen) = (Vec::new(), HashSet::from_iter([release.manifest]));
        for entry in self.site.history(head).take(count + MOST_REPEATS) {
            if seen.len() > count {
                break;
            }
            let old = match entry {
                Ok(entry) if seen.insert(entry.release.manifest) => entry.release,
                Ok(_) => continue,
                Err(error) => {
                    self.warnings.push(format!("no patches from earlier releases: {error}"));
                    break;
                }
            };
            if let Some((blob, size)) = self.patch_from(&old)? {
                release.patches.push((old.manifest, blob));
                patches.push(PatchInfo { from: old.sequence, size });
            }
        }
        Ok(patches)
    }

    /// Makes and uploads the patches that `head` names.
    pub fn remake(&mut self, head: &Entry) -> Result<Vec<PatchInfo>, Error> {
        let (mut patches, mut left) = (Vec::new(), head.release.patches.clone());
        let (count, mut history) = (left.len(), self.site.history(head.clone()));
        while !left.is_empty()
            && let Some(Ok(Entry { release: old, .. })) = history.next()
        {
            let Some(place) = left.iter().position(|patch| patch.0 == old.manifest) else { continue };
            let (_, named) = left.swap_remove(place);
            let patch = self.patch_from(&old)?.filter(|patch| patch.0 == named);
            patches.extend(patch.map(|(_, size)| PatchInfo { from: old.sequence, size }));
        }
        if patches.len() < count {
            let lost = count - patches.len();
            self.warnings
                .push(format!("{lost} of its patches cannot be made again; players do without any that are damaged"));
        }
        Ok(patches)
    }

    fn patch_from(&mut self, old: &Release) -> Result<Option<(Blob, u64)>, Error> {
        if let Some(&patch) = self.made.get(&old.manifest) {
            return Ok(patch);
        }
        let patch = self.make(old)?;
        self.made.insert(old.manifest, patch);
        Ok(patch)
    }

    /// `None` if it cannot be made, or would save nothing.
    fn make(&mut self, old: &Release) -> Result<Option<(Blob, u64)>, Error> {
        // After a change of key, players still make the new bundles from the content that they have.
        if old.content_key != self.build.manifest().content_key().map(ContentKey::id) {
            return Ok(None);
        }
        let made = self.mirror.open(old).and_then(|(old, _)| {
            let delta = delta::make(&old, self.build, self.mirror.folder());
            Ok((delta.map_err(Error::at(Kind::Patch.folder().as_ref()))?, old))
        });
        // Damage to an old release must not hold a new one up.
        let warn = |error| self.warnings.push(format!("no patch from release {}: {error}", old.sequence));
        let Ok((delta, old)) = made.map_err(warn) else { return Ok(None) };

        let had: HashSet<Hash> = old.manifest().bundles().map(|bundle| bundle.hash()).collect();
        let bundles = self.build.manifest().bundles().zip(&self.catalogue.bundles);
        let changed: u64 = bundles.filter(|(bundle, _)| !had.contains(&bundle.hash())).map(|it| it.1.size).sum();
        if delta.size() >= changed + self.catalogue.manifest.size {
            return Ok(None);
        }
        Ok(Some((delta.upload(self.uploader)?, delta.size())))
    }
}
