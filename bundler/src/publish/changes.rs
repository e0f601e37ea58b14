//! Compares a build with what a channel holds.

use std::collections::BTreeSet;

use baler_manifest::format::is_marker;
use baler_manifest::whole_game::{GameFile, file_hash, file_of_part};
use baler_manifest::{Asset, Hash, Manifest};
use foldhash::{HashMap, HashSet};

use crate::pairs;
use crate::versions::Versions;

/// How a build's assets differ from those of a channel's newest release. Each list is sorted by path.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// New paths with new content.
    pub added: Vec<String>,
    /// Paths that are gone, and whose content has not moved to a new one.
    pub removed: Vec<String>,
    /// Paths with other content. Where a hash in the path has changed with it, this is the new path.
    pub changed: Vec<String>,
    /// Content that has moved: the old path and the new.
    pub renamed: Vec<(String, String)>,
    /// How many of `removed` an engine's earlier builds had left behind. Clearing those out changes no game.
    pub(super) cleared: usize,
}

impl Changes {
    pub(super) fn between(old: Option<&Manifest>, new: &Manifest) -> Self {
        let Some(old) = old else {
            return Self { added: files(new).map(|asset| asset.path().to_owned()).collect(), ..Self::default() };
        };
        let (mut changes, mut gone) = (Self::default(), Vec::new());
        let mut arrivals: HashMap<Hash, Vec<Asset<'_>>> = HashMap::default();
        for pair in pairs::by_name(files(old), files(new), Asset::path) {
            match pair {
                (Some(was), Some(now)) if content(was) == content(now) => {}
                (Some(_), Some(now)) => changes.changed.push(now.path().to_owned()),
                (None, Some(now)) => arrivals.entry(content(now)).or_default().push(now),
                (was, None) => gone.extend(was),
            }
        }
        gone.retain(|&asset| {
            let moved = arrivals.get_mut(&content(asset)).and_then(Vec::pop);
            changes.renamed.extend(moved.map(|to| (asset.path().to_owned(), to.path().to_owned())));
            moved.is_none()
        });
        let mut added = Vec::from_iter(arrivals.into_values().flatten());
        added.sort_unstable_by_key(|asset| asset.index());
        let versions = Versions::new(old);
        let (replaced, rehashed): (HashSet<_>, HashSet<_>) = versions.pair(&gone, &added).into_iter().unzip();
        let path = |asset: &Asset<'_>| asset.path().to_owned();
        gone.retain(|it| !replaced.contains(it));
        changes.removed = gone.iter().map(path).collect();
        changes.cleared = gone.iter().filter(|&&it| versions.is_superseded(it)).count();
        changes.added = added.iter().filter(|it| !rehashed.contains(it)).map(path).collect();
        changes.changed.extend(rehashed.iter().map(path));
        changes.changed.sort_unstable();
        changes
    }

    /// For a build of an engine's export: names the project's own files, in place of those that were made of them.
    pub(super) fn of_sources(self, old: Option<&Manifest>, new: &Manifest) -> Self {
        if !new.assets().any(|asset| is_marker(asset) && asset.sidecars().next().is_some()) {
            return self;
        }
        let assets = self.paths().filter_map(|path| new.exact_asset(path).or_else(|| old?.exact_asset(path)));
        let mut changes = Self::default();
        for source in BTreeSet::from_iter(assets.map(|asset| asset.owner().unwrap_or(asset).path())) {
            match (old.and_then(|old| old.exact_asset(source)), new.exact_asset(source)) {
                (Some(_), Some(_)) => &mut changes.changed,
                (None, _) => &mut changes.added,
                (_, None) => &mut changes.removed,
            }
            .push(source.to_owned());
        }
        changes
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &String> {
        let renamed = self.renamed.iter().flat_map(|(from, to)| [from, to]);
        self.changed.iter().chain(&self.added).chain(&self.removed).chain(renamed)
    }

    /// How many assets differ.
    pub(super) fn count(&self) -> usize {
        self.added.len() + self.removed.len() - self.cleared + self.changed.len() + self.renamed.len()
    }
}

/// The assets, without the parts of a whole game's large files. A part's number changes by chance, and says nothing.
fn files(manifest: &Manifest) -> impl Iterator<Item = Asset<'_>> {
    manifest.assets().filter(|asset| file_of_part(asset.path()).is_none())
}

/// A hash of the asset's bytes, or of all its parts.
pub(super) fn content(asset: Asset<'_>) -> Hash {
    match &GameFile::of(asset).contents[..] {
        [only] => only.hash(),
        parts => file_hash(parts.iter().map(|part| part.hash())),
    }
}

/// The asset of `manifest` that has the same path.
pub(super) fn namesake<'a>(manifest: &'a Manifest, asset: Asset<'_>) -> Option<Asset<'a>> {
    manifest.exact_asset(asset.path()).filter(|found| found.path() == asset.path())
}
