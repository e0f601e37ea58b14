//! Questions about a build: why a file ships, why a root is heavy, and what changed.
//!
//! Each answer is a plain value that serialises to the command's JSON. Nothing here prints, and nothing recurses on the
//! depth of the graph.
#![allow(clippy::mutable_key_type, reason = "assets and bundles hash by index, whatever their manifest caches")]

pub(crate) mod baseline;
pub(crate) mod budgets;
pub(crate) mod cooked;
pub(crate) mod detail;
pub(crate) mod diff;
pub(crate) mod drawing;
pub(crate) mod finding;
mod findings;
pub(crate) mod links;
pub(crate) mod listing;
pub(crate) mod names;
pub(crate) mod page;
pub(crate) mod place;
pub(crate) mod starter;
pub(crate) mod strategies;
pub(crate) mod summary;
pub(crate) mod timeline;
pub(crate) mod traced;
pub(crate) mod tree;
pub(crate) mod why;
pub(crate) mod words;

use std::collections::BTreeMap;

use baler_loader::Build;
use baler_manifest::{Asset, Bundle, Manifest};
use rayon::prelude::*;

use crate::measure::weights::{self, Weights};
use crate::measure::{Part, number, numbered};
use crate::notes::{Notes, Provenance};
use crate::scan::paths::{extension, file_name};

/// A build, with the facts that most answers need and its manifest does not hold.
pub(crate) struct Inspection<'a> {
    pub build: &'a Build,
    pub manifest: &'a Manifest,
    pub weights: Weights<'a>,
    /// Why each bundle's file that could not be measured could not. Such a file counts as empty.
    pub unmeasured: Vec<baler_loader::Error>,
    /// From the build's notes, if it has them.
    pub cooked: BTreeMap<String, Provenance>,
    /// Likewise, from [`Notes::loads_by_label`].
    pub loads_by_label: bool,
    stored: Vec<u64>,
}

impl<'a> Inspection<'a> {
    pub fn new(build: &'a Build, notes: Option<&Notes<'_>>) -> Self {
        let manifest = build.manifest();
        let measure = |bundle| build.stored_size(bundle).map_or_else(|error| (0, Some(error)), |size| (size, None));
        let bundles = Vec::from_iter(manifest.bundles()).into_par_iter().with_min_len(256);
        let (stored, unmeasured): (Vec<u64>, Vec<_>) = bundles.map(measure).unzip();
        Self {
            build,
            manifest,
            weights: Weights::new(manifest, &stored),
            unmeasured: unmeasured.into_iter().flatten().collect(),
            cooked: notes.map(|notes| notes.cooked.clone()).unwrap_or_default(),
            loads_by_label: notes.is_some_and(|notes| notes.loads_by_label),
            stored,
        }
    }

    /// The length of a bundle's file.
    pub fn stored_size(&self, bundle: Bundle<'_>) -> u64 {
        self.stored[bundle.index()]
    }

    /// The length of all bundles' files and the manifest.
    pub fn total_size(&self) -> u64 {
        self.stored.iter().sum::<u64>() + self.manifest.as_bytes().len() as u64
    }

    pub fn roots(&self) -> impl Iterator<Item = Asset<'a>> + use<'a> {
        self.manifest.assets().filter(|asset| asset.is_root())
    }
}

fn paths<'a>(assets: impl IntoIterator<Item = Asset<'a>>) -> Vec<&'a str> {
    assets.into_iter().map(Asset::path).collect()
}

/// A file's extension in lower case, which may be empty.
fn file_type(path: &str) -> String {
    extension(path).to_lowercase()
}

/// The assets that load nothing, and that nothing loads.
fn is_loose(asset: Asset<'_>) -> bool {
    asset.dependencies().len() + asset.dependents().len() == 0
}
