//! Where assets lived in an earlier release.

use baler_manifest::format::Number;
use baler_manifest::{Bundle, Manifest};

use crate::build::index::AssetId;
use crate::build::link::Graph;

pub(super) struct PreviousLayout<'a> {
    manifest: Option<&'a Manifest>,
    /// Each asset's earlier bundle. Empty if there is no earlier release.
    bundles: Vec<Option<u32>>,
}

/// What the earlier release says about putting two assets together, most in favour first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Affinity {
    WereTogether,
    OneIsNew,
    WereApart,
}

impl<'a> PreviousLayout<'a> {
    pub fn new(graph: &Graph<'_>, manifest: Option<&'a Manifest>) -> Self {
        let bundle_of = |manifest: &Manifest, path: &str| {
            let asset = manifest.exact_asset(path).filter(|asset| asset.path() == path)?;
            Some(asset.bundle().index() as u32)
        };
        let bundles =
            manifest.map(|manifest| graph.assets.iter().map(|asset| bundle_of(manifest, asset.path)).collect());
        Self { manifest, bundles: bundles.unwrap_or_default() }
    }

    pub fn affinity(&self, a: AssetId, b: AssetId) -> Affinity {
        match (self.of(a), self.of(b)) {
            (Some(a), Some(b)) if a == b => Affinity::WereTogether,
            (Some(_), Some(_)) => Affinity::WereApart,
            _ => Affinity::OneIsNew,
        }
    }

    /// The earlier bundles of `assets`, each with how many of them it held.
    pub fn tally(&self, assets: impl Iterator<Item = AssetId>) -> Vec<(usize, u32)> {
        let mut bundles: Vec<u32> = assets.filter_map(|asset| self.of(asset)).collect();
        bundles.sort_unstable();
        bundles.chunk_by(|a, b| a == b).map(|same| (same.len(), same[0])).collect()
    }

    pub fn bundle(&self, index: u32) -> Option<Bundle<'a>> {
        self.manifest?.bundle_at(index as usize)
    }

    fn of(&self, asset: AssetId) -> Option<u32> {
        *self.bundles.get(asset.index())?
    }
}
