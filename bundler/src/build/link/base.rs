//! The build that an overlay refers into.

use baler_loader::Build;
use baler_manifest::{Asset, Bundle, Manifest};
use rayon::prelude::*;

use crate::build::cook::Artifact;
use crate::error::Error;
use crate::scan::{MAX_SCAN_SIZE, Scanned, Scanners};

pub(super) struct Base {
    pub manifest: Manifest,
    /// By asset, for those that the project has no artifact of: references by GUID or uid lead to them too.
    pub scanned: foldhash::HashMap<usize, Scanned>,
}

impl Base {
    pub fn scan(build: &Build, scanners: &Scanners, artifacts: &[Artifact<'_>]) -> Result<Self, Error> {
        let is_wanted = |asset: &Asset<'_>| {
            let is_absent = || artifacts.binary_search_by_key(&asset.path(), |artifact| artifact.name).is_err();
            asset.size() <= MAX_SCAN_SIZE && scanners.claims(asset.path()) && is_absent()
        };
        let scan_bundle = |bundle: &Bundle<'_>| -> Result<Vec<_>, Error> {
            let wanted: Vec<Asset<'_>> = bundle.assets().filter(is_wanted).collect();
            if wanted.is_empty() {
                return Ok(Vec::new());
            }
            let reader = build.open_bundle(*bundle)?;
            wanted.iter().map(|&asset| Ok((asset.index(), scanners.scan(asset.path(), &reader.read(asset)?)))).collect()
        };
        let bundles: Vec<Bundle<'_>> = build.manifest().bundles().collect();
        let scanned: Vec<Vec<_>> = bundles.par_iter().map(scan_bundle).collect::<Result<_, _>>()?;
        Ok(Self { manifest: build.manifest().clone(), scanned: scanned.into_iter().flatten().collect() })
    }

    /// Whether the base has this very artifact.
    pub fn holds(&self, artifact: &Artifact<'_>) -> bool {
        let asset = self.manifest.exact_asset(artifact.name);
        asset.is_some_and(|asset| asset.path() == artifact.name && Some(asset.hash()) == artifact.hash())
    }
}
