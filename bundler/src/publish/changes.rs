//! Compares a build with what a channel holds, and objects to one that would cost players their game.

use baler_manifest::{Asset, Hash, Manifest};
use foldhash::HashMap;

use crate::overlay::refers_to_base;

/// How a build's assets differ from those of a channel's newest release. Each list is sorted by path.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// New paths with new content.
    pub added: Vec<String>,
    /// Paths that are gone, and whose content has not moved to a new one.
    pub removed: Vec<String>,
    /// Paths with other content.
    pub changed: Vec<String>,
    /// Content that has moved: the old path and the new.
    pub renamed: Vec<(String, String)>,
}

/// A build or a release.
#[derive(Clone, Copy)]
pub(super) struct Content<'a> {
    pub manifest: &'a Manifest,
    pub is_overlay: bool,
}

impl Changes {
    pub(super) fn between(old: Option<&Manifest>, new: &Manifest) -> Self {
        let mut changes = Self::default();
        let mut arrivals: HashMap<Hash, Vec<&str>> = HashMap::default();
        for asset in new.assets() {
            match old.and_then(|old| namesake(old, asset)) {
                Some(before) if before.hash() == asset.hash() => {}
                Some(_) => changes.changed.push(asset.path().to_owned()),
                None => arrivals.entry(asset.hash()).or_default().push(asset.path()),
            }
        }
        for asset in old.into_iter().flat_map(Manifest::assets).filter(|&asset| namesake(new, asset).is_none()) {
            match arrivals.get_mut(&asset.hash()).and_then(Vec::pop) {
                Some(path) => changes.renamed.push((asset.path().to_owned(), path.to_owned())),
                None => changes.removed.push(asset.path().to_owned()),
            }
        }
        changes.added = arrivals.into_values().flatten().map(str::to_owned).collect();
        changes.added.sort_unstable();
        changes
    }

    /// Why `new` is most likely a mistake in the place of `old`, where these are the changes between them.
    pub(super) fn objection(&self, old: Option<Content<'_>>, new: Content<'_>) -> Option<String> {
        if new.manifest.assets().len() == 0 {
            return Some("the build has no assets".to_owned());
        }
        let old = old?;
        let (total, kept) = (old.manifest.assets().len(), old.manifest.assets().len() - self.removed.len());
        let was_whole = !old.is_overlay && !refers_to_base(old.manifest);
        if new.is_overlay && was_whole && (kept < total || refers_to_base(new.manifest)) {
            Some("the build is an overlay, and the channel holds a whole game; give it a channel of its own".to_owned())
        } else {
            (2 * kept < total).then(|| format!("the build keeps only {kept} of the channel's {total} assets"))
        }
    }
}

/// The asset of `manifest` that has the same path.
pub(super) fn namesake<'a>(manifest: &'a Manifest, asset: Asset<'_>) -> Option<Asset<'a>> {
    manifest.exact_asset(asset.path()).filter(|found| found.path() == asset.path())
}
