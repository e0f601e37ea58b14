//! Follows a file from one build to the next, where an engine puts a hash of its content into its name.

use baler_manifest::{Asset, Manifest};
use foldhash::{HashMap, HashSet};

use crate::paths::without_hashes;

/// A build's assets whose paths have hashes.
pub(crate) struct Versions<'a> {
    manifest: &'a Manifest,
    /// By the path without its hashes.
    by_name: HashMap<String, Vec<Asset<'a>>>,
}

impl<'a> Versions<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        let mut by_name: HashMap<String, Vec<_>> = HashMap::default();
        for (name, asset) in manifest.assets().filter_map(|asset| Some((without_hashes(asset.path())?, asset))) {
            by_name.entry(name).or_default().push(asset);
        }
        for versions in by_name.values_mut().filter(|versions| versions.iter().any(|&it| is_in_use(it))) {
            versions.retain(|&it| is_in_use(it));
        }
        Self { manifest, by_name }
    }

    /// This build's version of another build's asset. If the name does not tell, an address does.
    pub fn of(&self, asset: Asset<'_>) -> Option<Asset<'a>> {
        match self.by_name.get(&without_hashes(asset.path())?)?[..] {
            [only] => Some(only),
            _ => asset.addresses().find_map(|address| self.manifest.exact_asset(address)),
        }
    }

    /// Each of `added` that is a new version of one of `removed`, after that one.
    pub fn pair<'n>(&self, removed: &[Asset<'a>], added: &[Asset<'n>]) -> Vec<(Asset<'a>, Asset<'n>)> {
        let mut unpaired: HashSet<_> = removed.iter().map(|old| old.index()).collect();
        added.iter().filter_map(|&new| Some((self.of(new).filter(|old| unpaired.remove(&old.index()))?, new))).collect()
    }

    /// Whether the asset is unused, and the build has a later version of it.
    pub fn is_superseded(&self, asset: Asset<'a>) -> bool {
        let versions = without_hashes(asset.path()).and_then(|name| self.by_name.get(&name));
        !is_in_use(asset) && versions.is_some_and(|versions| is_in_use(versions[0]))
    }
}

fn is_in_use(asset: Asset<'_>) -> bool {
    asset.is_declared() || asset.dependents().len() > 0
}
