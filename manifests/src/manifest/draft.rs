//! Writes a manifest from the facts that nothing else implies.

use zerocopy::IntoBytes;

use super::lists::{Lists, encode_strings};
use super::relation::NameTable;
use super::sections::{self, AssetRecord, BundleRecord, Check, Sections};
use super::{BundleKind, Manifest};
use crate::codec::Codec;
use crate::hash::content_hash;
use crate::{Cause, Hash, limits};

/// A manifest before it is written. Numbers are indexes into `assets`, and lists of pairs may be in any order.
///
/// Equal facts give equal bytes in every release that writes this format version, so a patch may carry a draft.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Draft<'a> {
    /// Sorted by path.
    pub assets: Vec<AssetDraft<'a>>,
    /// Sorted by name.
    pub bundles: Vec<BundleDraft<'a>>,
    /// Referrer and target.
    pub strong: Vec<(u32, u32)>,
    /// Referrer and target.
    pub weak: Vec<(u32, u32)>,
    /// Sidecar and owner.
    pub owners: Vec<(u32, u32)>,
    /// Label and asset.
    pub labels: Vec<(&'a str, u32)>,
    /// Address and asset.
    pub addresses: Vec<(&'a str, u32)>,
    /// A variant's shared name, and the asset.
    pub variant_names: Vec<(&'a str, u32)>,
    /// `axis=value` and the asset.
    pub variant_values: Vec<(&'a str, u32)>,
    /// A name to resolve at load, and its referrer.
    pub late_strong: Vec<(&'a str, u32)>,
    /// The same, for weak references.
    pub late_weak: Vec<(&'a str, u32)>,
    /// A format, and an asset whose path has another extension.
    pub formats: Vec<(&'a str, u32)>,
}

/// The fields are those of [`Asset`](crate::Asset).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AssetDraft<'a> {
    /// Its name.
    pub path: &'a str,
    /// Its plain length.
    pub size: u64,
    /// The hash of its plain bytes.
    pub hash: Hash,
    /// Its place in the list of bundles.
    pub bundle: u32,
    /// Whether a game may load it first.
    pub is_root: bool,
    /// Whether the settings name it as a root.
    pub is_declared: bool,
}

/// The fields are those of [`Bundle`](crate::Bundle).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BundleDraft<'a> {
    /// Its name.
    pub name: &'a str,
    /// Why it exists.
    pub kind: BundleKind,
    /// Whether smaller bundles were merged into it.
    pub is_merged: bool,
    /// Whether it is a part of one that was too large.
    pub is_cut: bool,
}

type Named<'a> = [(&'a str, u32)];

impl Draft<'_> {
    /// Works out each bundle's entries, hash, dependencies and depth, and writes the manifest.
    pub fn finish(&self) -> Result<Manifest, Cause> {
        self.finish_with(&Codec::default())
    }

    /// The same, for a build that `codec` may encrypt.
    pub fn finish_with(&self, codec: &Codec) -> Result<Manifest, Cause> {
        self.check()?;
        let by_asset = |pairs: &[(u32, u32)]| Lists::new(self.assets.len(), pairs.iter().copied()).encode();
        let needs = self.bundle_needs();
        let (assets, bundles) = self.records(&needs.heights().ok_or(Cause::Damaged("its bundles form a cycle"))?);
        let mut sections = vec![
            (sections::ASSET_PATHS, encode_strings(self.assets.iter().map(|asset| asset.path))),
            (sections::ASSETS, assets.as_bytes().to_vec()),
            (sections::STRONG, by_asset(&self.strong)),
            (sections::WEAK, by_asset(&self.weak)),
            (sections::OWNERS, by_asset(&self.owners)),
            (sections::BUNDLE_NAMES, encode_strings(self.bundles.iter().map(|bundle| bundle.name))),
            (sections::BUNDLES, bundles.as_bytes().to_vec()),
            (sections::BUNDLE_NEEDS, needs.encode()),
        ];
        drop((assets, bundles, needs));
        sections.extend(self.name_tables().into_iter().flat_map(|(tags, pairs)| NameTable::encode(tags, pairs)));
        Manifest::from_plain(Sections::encode(sections)?.into(), Check::Crc, codec)
    }

    fn name_tables(&self) -> [([sections::Tag; 2], &Named<'_>); 7] {
        [
            (sections::LABELS, &self.labels),
            (sections::ADDRESSES, &self.addresses),
            (sections::VARIANT_NAMES, &self.variant_names),
            (sections::VARIANT_VALUES, &self.variant_values),
            (sections::LATE_STRONG, &self.late_strong),
            (sections::LATE_WEAK, &self.late_weak),
            (sections::FORMATS, &self.formats),
        ]
    }

    fn check(&self) -> Result<(), Cause> {
        Cause::within(self.assets.len() as u64, limits::ASSETS as u64, "assets")?;
        let sorted =
            self.assets.is_sorted_by(|a, b| a.path < b.path) && self.bundles.is_sorted_by(|a, b| a.name < b.name);
        Cause::unless(sorted, "its names are not sorted and distinct")?;
        let linked = self.strong.iter().chain(&self.weak).chain(&self.owners).flat_map(|&(from, to)| [from, to]);
        let named = self.name_tables().into_iter().flat_map(|(_, pairs)| pairs.iter().map(|pair| pair.1));
        let known = linked.chain(named).all(|asset| (asset as usize) < self.assets.len())
            && self.assets.iter().all(|asset| (asset.bundle as usize) < self.bundles.len());
        Cause::unless(known, "it names an asset or bundle that does not exist")
    }

    fn bundle_needs(&self) -> Lists {
        let bundle = |asset: u32| self.assets[asset as usize].bundle;
        let pairs = self.strong.iter().map(|&(from, to)| (bundle(from), bundle(to)));
        Lists::new(self.bundles.len(), pairs.filter(|(from, to)| from != to))
    }

    fn records(&self, depths: &[u32]) -> (Vec<AssetRecord>, Vec<BundleRecord>) {
        let flag = |set: bool, bit: u8| if set { bit } else { 0 };
        let mut assets: Vec<AssetRecord> = (self.assets.iter())
            .map(|asset| AssetRecord {
                hash: asset.hash.to_bytes(),
                size: asset.size.into(),
                bundle: asset.bundle.into(),
                slot: 0.into(),
                flags: flag(asset.is_root, AssetRecord::ROOT) | flag(asset.is_declared, AssetRecord::DECLARED),
            })
            .collect();
        let members = Lists::new(self.bundles.len(), self.assets.iter().map(|asset| asset.bundle).zip(0u32..));
        let mut bundles = Vec::with_capacity(self.bundles.len());
        for (bundle, index) in self.bundles.iter().zip(0..) {
            let members = members.row(index);
            let mut slots = foldhash::HashMap::with_capacity_and_hasher(members.len(), Default::default());
            let mut contents = Vec::with_capacity(members.len());
            for &member in members {
                let AssetDraft { hash, size, .. } = self.assets[member as usize];
                let slot = *slots.entry(hash).or_insert_with(|| {
                    contents.push((hash, size));
                    contents.len() as u32 - 1
                });
                assets[member as usize].slot = slot.into();
            }
            bundles.push(BundleRecord {
                hash: content_hash(&contents).to_bytes(),
                depth: depths[index as usize].into(),
                kind: bundle.kind as u8,
                flags: flag(bundle.is_merged, BundleRecord::MERGED) | flag(bundle.is_cut, BundleRecord::CUT),
            });
        }
        (assets, bundles)
    }
}

impl Manifest {
    /// The facts that [`Draft::finish`] makes this manifest from.
    pub fn draft(&self) -> Draft<'_> {
        let assets = self.assets().map(|asset| AssetDraft {
            path: asset.path(),
            size: asset.size(),
            hash: asset.hash(),
            bundle: asset.bundle().index() as u32,
            is_root: asset.is_root(),
            is_declared: asset.is_declared(),
        });
        let bundles = self.bundles().map(|bundle| BundleDraft {
            name: bundle.name(),
            kind: bundle.kind(),
            is_merged: bundle.is_merged(),
            is_cut: bundle.is_cut(),
        });
        let tables = &self.0;
        Draft {
            assets: assets.collect(),
            bundles: bundles.collect(),
            strong: tables.strong.forward.pairs().collect(),
            weak: tables.weak.forward.pairs().collect(),
            owners: tables.owners.forward.pairs().collect(),
            labels: tables.labels.pairs().collect(),
            addresses: tables.addresses.pairs().collect(),
            variant_names: tables.variant_names.pairs().collect(),
            variant_values: tables.variant_values.pairs().collect(),
            late_strong: tables.late_strong.pairs().collect(),
            late_weak: tables.late_weak.pairs().collect(),
            formats: tables.formats.pairs().collect(),
        }
    }
}
