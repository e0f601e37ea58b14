//! Every name that a reference may lead to: the artifacts, variants' shared names, and all that a base has.

use super::base::Base;
use super::names::FoundVariant;
use crate::build::cook::{Artifact, Artifacts, Origin};
use crate::build::index::ArtifactId;
use crate::scan;

/// Names are numbered by their place in `names`, as the scanners' resolver numbers them.
pub(super) struct Catalog<'a> {
    /// Sorted.
    pub names: Vec<scan::File<'a>>,
    pub base: Option<&'a Base>,
    artifacts: &'a Artifacts<'a>,
    artifact_of: Vec<Option<ArtifactId>>,
}

impl<'a> Catalog<'a> {
    pub fn new(artifacts: &'a Artifacts<'a>, base: Option<&'a Base>, variants: &'a [FoundVariant<'_>]) -> Self {
        let bare = |path: &'a str| (scan::File { path, scanned: None }, None);
        let own = artifacts.entries().map(|(id, it)| (scan::File { path: it.name, scanned: it.references }, Some(id)));
        let mut entries: Vec<(scan::File<'a>, Option<ArtifactId>)> = own.collect();
        if let Some(base) = base {
            let assets = base.manifest.assets();
            entries.extend(
                assets.map(|it| (scan::File { path: it.path(), scanned: base.scanned.get(&it.index()) }, None)),
            );
            entries.extend(base.manifest.variant_names().map(bare));
        }
        entries.extend(variants.iter().map(|found| bare(&found.variant.name)));
        if entries.len() > artifacts.len() {
            // Stable, so that an artifact comes before the other holders of its name, and stays.
            entries.sort_by_key(|entry| entry.0.path);
            entries.dedup_by_key(|entry| entry.0.path);
        }
        let (names, artifact_of) = entries.into_iter().unzip();
        Self { names, base, artifacts, artifact_of }
    }

    pub fn path(&self, name: u32) -> &'a str {
        self.names[name as usize].path
    }

    pub fn find(&self, path: &str) -> Option<u32> {
        self.names.binary_search_by_key(&path, |name| name.path).ok().map(|name| name as u32)
    }

    /// Whether this project has something to ship under that name.
    pub fn is_artifact(&self, name: u32) -> bool {
        self.artifact_of[name as usize].is_some_and(|id| !matches!(self.artifacts[id].origin, Origin::NotExported))
    }

    /// Each name that is an artifact of this project.
    pub fn artifacts(&self) -> impl Iterator<Item = (u32, ArtifactId, &'a Artifact<'a>)> + Clone + '_ {
        let ids = self.artifact_of.iter().zip(0..).filter_map(|(id, name)| Some((name, (*id)?)));
        ids.map(|(name, id)| (name, id, &self.artifacts[id]))
    }
}
