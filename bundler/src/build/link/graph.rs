//! The assets that ship, what they refer to, and what the settings say of them.

use baler_manifest::format::Lists;

use super::catalog::Catalog;
use super::declared::Declared;
use super::names::Names;
use super::shipping::Shipping;
use super::tags;
use crate::build::cook::{Artifact, Artifacts, Product};
use crate::build::index::{ArtifactId, AssetId, IndexVec};
use crate::build::inputs::Inputs;
use crate::scan;

pub(crate) struct Graph<'a> {
    artifacts: &'a Artifacts<'a>,
    /// Sorted by path.
    pub assets: IndexVec<AssetId, Asset<'a>>,
    pub strong: Lists<AssetId>,
    pub weak: Vec<(AssetId, AssetId)>,
    pub groups: Vec<Group<'a>>,
    /// Each asset's labels and variant values, as numbers. Those of labels are below `label_count`.
    pub tags: Lists<AssetId, u32>,
    pub label_count: u32,
    pub names: Names<AssetId>,
    /// Whether an engine has built the files. Its index then gives all references, and paths may have hashes in them.
    pub is_engine_output: bool,
}

pub(crate) struct Asset<'a> {
    pub path: &'a str,
    artifact: ArtifactId,
    pub size: u64,
    /// The first asset with the same bytes.
    pub content: AssetId,
    pub owner: Option<AssetId>,
    /// Its place in `groups`.
    pub group: Option<u32>,
    pub is_declared: bool,
    /// A root whatever refers to it: declared, a variant, or the target of a weak reference.
    pub is_entry: bool,
}

pub(crate) struct Group<'a> {
    pub name: &'a str,
    pub is_raw: bool,
}

impl<'a> Graph<'a> {
    /// Renumbers what ships from the catalog's names to assets.
    pub(super) fn new(
        artifacts: &'a Artifacts<'a>,
        inputs: &'a Inputs<'_>,
        catalog: &Catalog<'_>,
        links: scan::Links,
        declared: Declared,
        shipping: &Shipping,
    ) -> Self {
        let mut assets = IndexVec::from(Vec::with_capacity(artifacts.len()));
        let mut asset_of: Vec<Option<AssetId>> = vec![None; catalog.names.len()];
        let mut first_with = foldhash::HashMap::with_capacity_and_hasher(artifacts.len(), Default::default());
        for (name, id, _) in catalog.artifacts().filter(|&(name, ..)| shipping.ships(name)) {
            let (asset, artifact, facts) = (assets.next_id(), &artifacts[id], declared.facts[name as usize]);
            asset_of[name as usize] = Some(asset);
            assets.push(Asset {
                path: artifact.name,
                artifact: id,
                size: artifact.size,
                content: artifact.hash().map_or(asset, |hash| *first_with.entry(hash).or_insert(asset)),
                owner: None,
                group: facts.group,
                is_declared: facts.is_root,
                is_entry: facts.is_root || facts.is_variant,
            });
        }
        for &(sidecar, owner) in &links.owners {
            if let Some(sidecar) = asset_of[sidecar as usize] {
                assets[sidecar].owner = asset_of[owner as usize];
            }
        }

        // A reference to what is not an asset here, or to a variant's name, is resolved at load.
        let split = |edges: Vec<(u32, u32)>| {
            let mut late = Vec::new();
            let known = edges.into_iter().filter_map(|(from, to)| {
                let from = asset_of[from as usize]?;
                let target = asset_of[to as usize].filter(|_| !declared.facts[to as usize].is_variant_name);
                late.extend(target.is_none().then(|| (catalog.path(to).to_owned(), from)));
                Some((from, target?))
            });
            (known.collect::<Vec<_>>(), late)
        };
        let ((strong, late_strong), (weak, late_weak)) = (split(links.strong), split(links.weak));
        weak.iter().for_each(|&(_, target)| assets[target].is_entry = true);

        let renumber = |pairs: Vec<(String, u32)>| -> Vec<(String, AssetId)> {
            pairs.into_iter().filter_map(|(text, name)| Some((text, asset_of[name as usize]?))).collect()
        };
        let names = Names {
            labels: renumber(declared.names.labels),
            addresses: renumber(declared.names.addresses),
            variant_names: renumber(declared.names.variant_names),
            variant_values: renumber(declared.names.variant_values),
            late_strong,
            late_weak,
        };
        let strong = Lists::new(assets.len(), strong.iter().copied());
        let (tags, label_count) = tags::number(&strong, &names);
        // A raw bundle is the plain file, which an encrypted build must not hold.
        let is_clear = inputs.codec.key().is_none();
        Self {
            artifacts,
            strong,
            weak,
            groups: inputs
                .settings
                .groups
                .iter()
                .map(|it| Group { name: &it.name, is_raw: it.raw && is_clear })
                .collect(),
            tags,
            label_count,
            names,
            is_engine_output: inputs.engine_output.is_some(),
            assets,
        }
    }

    pub fn path(&self, asset: AssetId) -> &'a str {
        self.assets[asset].path
    }

    pub fn artifact(&self, asset: AssetId) -> &'a Artifact<'a> {
        &self.artifacts[self.assets[asset].artifact]
    }

    /// The assets that a cook rule is about.
    pub fn products(&self) -> impl Iterator<Item = (AssetId, &'a Product)> {
        self.assets.ids().filter_map(|asset| Some((asset, self.artifact(asset).product()?)))
    }

    pub fn is_raw(&self, asset: AssetId) -> bool {
        self.assets[asset].group.is_some_and(|group| self.groups[group as usize].is_raw)
    }

    /// The asset whose bundle `asset` is in: its owner, unless that one's file must be the plain asset alone.
    pub fn carrier(&self, asset: AssetId) -> AssetId {
        self.assets[asset].owner.filter(|&owner| !self.is_raw(owner)).unwrap_or(asset)
    }

    pub fn variant_tags(&self, asset: AssetId) -> &[u32] {
        let tags = self.tags.row(asset);
        &tags[tags.partition_point(|&tag| tag < self.label_count)..]
    }

    /// The bytes of `assets`, with equal content counted once.
    pub fn distinct_size(&self, assets: impl Iterator<Item = AssetId> + Clone) -> u64 {
        let asset = |index: AssetId| &self.assets[index];
        if assets.clone().all(|index| asset(index).content == index) {
            return assets.map(|index| asset(index).size).sum();
        }
        let contents: foldhash::HashSet<AssetId> = assets.map(|index| asset(index).content).collect();
        contents.into_iter().map(|content| asset(content).size).sum()
    }
}
