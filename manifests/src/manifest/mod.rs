//! The manifest: plain facts about a build's assets and bundles, whatever their compression.

mod asset;
mod bundle;
mod draft;
mod lists;
mod relation;
mod sections;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use asset::Asset;
pub use bundle::{Bundle, BundleKind};
use bytes::Bytes;
pub use draft::{AssetDraft, BundleDraft, Draft};
use lists::StoredStrings;
pub use lists::{Lists, Number};
use relation::{NameTable, Relation};
pub(crate) use sections::Check;
use sections::{AssetRecord, BundleRecord, Sections};
use zerocopy::FromBytes;

use crate::codec::Codec;
use crate::content_key::{ContentKey, Purpose};
use crate::name::{clean_name, fold_case};
use crate::{Cause, Hash, limits};

/// The assets and bundles of one build. Clones share their bytes.
#[derive(Clone)]
pub struct Manifest(Arc<Tables>);

struct Tables {
    /// As it is stored, which may be encrypted.
    bytes: Bytes,
    #[cfg(feature = "site")]
    plain: Bytes,
    codec: Codec,
    hash: Hash,
    paths: StoredStrings,
    assets: Bytes,
    strong: Relation,
    weak: Relation,
    owners: Relation,
    bundle_names: StoredStrings,
    bundles: Bytes,
    bundle_needs: Relation,
    labels: NameTable,
    addresses: NameTable,
    variant_names: NameTable,
    variant_values: NameTable,
    late_strong: NameTable,
    late_weak: NameTable,
    formats: NameTable,
    members: OnceLock<Lists>,
    /// Assets by their case-folded paths and addresses; `None` where several share one.
    folded: OnceLock<Folded>,
    /// A variant of each shared name, in the same way.
    folded_variants: OnceLock<Folded>,
}

type Folded = foldhash::HashMap<String, Option<u32>>;

impl Manifest {
    /// Checks the bytes of a manifest file, such as a `Vec<u8>` or a `&'static [u8]`, and reads them in place.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Self, Cause> {
        Self::from_bytes_with_keys(bytes, &[])
    }

    /// The same, for a manifest that may be encrypted with one of `keys`.
    pub fn from_bytes_with_keys(bytes: impl AsRef<[u8]> + Send + 'static, keys: &[ContentKey]) -> Result<Self, Cause> {
        Self::parse(Bytes::from_owner(bytes), Check::Hash, keys)
    }

    pub(crate) fn parse(bytes: Bytes, check: Check, keys: &[ContentKey]) -> Result<Self, Cause> {
        if !sections::ENCRYPTED_HEADER.starts(&bytes) {
            sections::ENCRYPTED_HEADER.strip(&bytes)?;
            return Self::of_parts(bytes.clone(), bytes, check, Codec::default());
        }
        let (key, plain) = ContentKey::decrypt_file(keys, &sections::ENCRYPTED_HEADER, Purpose::Manifest, &bytes)?;
        Self::of_parts(bytes, plain.into(), Check::Crc, Codec::default().with_key(Some(key)))
    }

    /// From the bytes of version 1. It is stored encrypted if `codec` has a key.
    pub(crate) fn from_plain(plain: Bytes, check: Check, codec: &Codec) -> Result<Self, Cause> {
        let encrypt =
            |key: &ContentKey| key.encrypt_file(&sections::ENCRYPTED_HEADER, Purpose::Manifest, plain.to_vec());
        let stored = codec.key().map_or_else(|| plain.clone(), |key| encrypt(key).into());
        Self::of_parts(stored, plain, check, Codec::default().with_key(codec.key()))
    }

    fn of_parts(bytes: Bytes, plain: Bytes, check: Check, codec: Codec) -> Result<Self, Cause> {
        let (mut sections, hash) = Sections::parse(&plain, check)?;
        // The plain bytes' hash would confirm a guess at all of a small build.
        let hash = codec.key().map_or(hash, |_| Hash::of(&bytes));
        let paths = StoredStrings::parse(sections.take(sections::ASSET_PATHS))?;
        let bundle_names = StoredStrings::parse(sections.take(sections::BUNDLE_NAMES))?;
        let (assets, bundles) = (paths.len(), bundle_names.len());
        Cause::within(assets as u64, limits::ASSETS as u64, "assets")?;
        let manifest = Self(Arc::new(Tables {
            assets: sections.take(sections::ASSETS),
            strong: Relation::parse(sections.take(sections::STRONG), assets, assets)?,
            weak: Relation::parse(sections.take(sections::WEAK), assets, assets)?,
            owners: Relation::parse(sections.take(sections::OWNERS), assets, assets)?,
            bundles: sections.take(sections::BUNDLES),
            bundle_needs: Relation::parse(sections.take(sections::BUNDLE_NEEDS), bundles, bundles)?,
            labels: NameTable::parse(&mut sections, sections::LABELS, assets)?,
            addresses: NameTable::parse(&mut sections, sections::ADDRESSES, assets)?,
            variant_names: NameTable::parse(&mut sections, sections::VARIANT_NAMES, assets)?,
            variant_values: NameTable::parse(&mut sections, sections::VARIANT_VALUES, assets)?,
            late_strong: NameTable::parse(&mut sections, sections::LATE_STRONG, assets)?,
            late_weak: NameTable::parse(&mut sections, sections::LATE_WEAK, assets)?,
            formats: NameTable::parse(&mut sections, sections::FORMATS, assets)?,
            members: OnceLock::new(),
            folded: OnceLock::new(),
            folded_variants: OnceLock::new(),
            bytes,
            #[cfg(feature = "site")]
            plain,
            codec,
            hash,
            paths,
            bundle_names,
        }));
        sections.finish()?;
        manifest.check_records()?;
        Ok(manifest)
    }

    /// With this, no query can index out of bounds.
    fn check_records(&self) -> Result<(), Cause> {
        let (assets, bundles) = (self.asset_records(), self.bundle_records());
        let counted = assets.len() == self.0.paths.len() && bundles.len() == self.0.bundle_names.len();
        Cause::unless(counted, "its names and records differ in number")?;
        let (bundle, size) =
            assets.iter().fold((0, 0), |most, asset| (asset.bundle.get().max(most.0), asset.size.get().max(most.1)));
        Cause::unless(assets.is_empty() || (bundle as usize) < bundles.len(), "an asset has no bundle")?;
        Cause::within(size, limits::ASSET_SIZE, "bytes in an asset")?;
        let depth = |bundle: u32| bundles[bundle as usize].depth.get();
        let ordered = self.0.bundle_needs.forward.pairs().all(|(bundle, needed)| depth(bundle) > depth(needed));
        Cause::unless(ordered, "its bundles form a cycle")
    }

    /// Identifies the build. Equal assets and settings give an equal hash, however they are compressed.
    pub fn hash(&self) -> Hash {
        self.0.hash
    }

    /// The manifest as it is stored, and so encrypted if its build is.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    #[cfg(feature = "site")]
    pub(crate) fn plain_bytes(&self) -> &[u8] {
        &self.0.plain
    }

    /// The key that its build is encrypted with.
    pub fn content_key(&self) -> Option<&ContentKey> {
        self.0.codec.key()
    }

    /// The codec that decodes its bundles. Only tools that handle stored files need it.
    pub fn codec(&self) -> &Codec {
        &self.0.codec
    }

    /// Every asset, sorted by path.
    pub fn assets(&self) -> impl ExactSizeIterator<Item = Asset<'_>> + Clone {
        self.assets_at(0..self.0.paths.len() as u32)
    }

    /// The asset with this path or address. Failing the exact spelling, it is the only one that differs by letter
    /// case, Unicode form or the direction of slashes.
    pub fn asset(&self, name: &str) -> Option<Asset<'_>> {
        self.exact_asset(name).or_else(|| self.exact_asset(&clean_name(name))).or_else(|| {
            let names = || fold(self.assets().map(Asset::path).zip(0..).chain(self.0.addresses.pairs()));
            self.respelled(self.0.folded.get_or_init(names), name)
        })
    }

    /// The asset whose path, or else whose address, is exactly `name`.
    pub fn exact_asset(&self, name: &str) -> Option<Asset<'_>> {
        let index = self.0.paths.find(name).or_else(|| self.0.addresses.assets(name).next())?;
        Some(Asset::new(self, index))
    }

    /// The asset whose [`Asset::index`] this is.
    pub fn asset_at(&self, index: usize) -> Option<Asset<'_>> {
        (index < self.0.paths.len()).then(|| Asset::new(self, index as u32))
    }

    /// The assets in `folder` and all folders below it, sorted by path. An empty name means the whole project.
    pub fn assets_in(&self, folder: &str) -> impl ExactSizeIterator<Item = Asset<'_>> + Clone + use<'_> {
        let prefix = match clean_name(folder).trim_end_matches('/') {
            "" | "." => String::new(),
            folder => format!("{folder}/"),
        };
        self.assets_at(self.0.paths.starting_with(&prefix))
    }

    /// Every label, sorted.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.labels.names()
    }

    /// The assets that carry `label`.
    pub fn labelled(&self, label: &str) -> impl ExactSizeIterator<Item = Asset<'_>> + Clone + use<'_> {
        self.assets_at(self.0.labels.assets(label))
    }

    /// Every name that stands for a choice of variants, sorted.
    pub fn variant_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.variant_names.names()
    }

    /// The one of [`variant_names`](Self::variant_names) that `name` means, spelled as for [`asset`](Self::asset).
    pub fn variant_name(&self, name: &str) -> Option<&str> {
        let first = |name: &str| self.variants(name).next();
        let found = first(name).or_else(|| first(&clean_name(name))).or_else(|| {
            let firsts = self.variant_names().filter_map(|name| Some((name, first(name)?.index() as u32)));
            self.respelled(self.0.folded_variants.get_or_init(|| fold(firsts)), name)
        });
        found?.variant_name()
    }

    /// The assets that `name` may stand for. One with no [`Asset::variant_values`] is the fallback.
    pub fn variants(&self, name: &str) -> impl ExactSizeIterator<Item = Asset<'_>> + Clone + use<'_> {
        self.assets_at(self.0.variant_names.assets(name))
    }

    /// The assets that have `name` among their [`Asset::late_dependencies`].
    pub fn late_dependents(&self, name: &str) -> impl ExactSizeIterator<Item = Asset<'_>> + Clone + use<'_> {
        self.assets_at(self.0.late_strong.assets(name))
    }

    /// Every bundle, sorted by name.
    pub fn bundles(&self) -> impl ExactSizeIterator<Item = Bundle<'_>> + Clone {
        self.bundles_at(0..self.0.bundle_names.len() as u32)
    }

    /// The bundle with this name.
    pub fn bundle(&self, name: &str) -> Option<Bundle<'_>> {
        self.0.bundle_names.find(name).map(|index| Bundle::new(self, index))
    }

    /// The bundle whose [`Bundle::index`] this is.
    pub fn bundle_at(&self, index: usize) -> Option<Bundle<'_>> {
        (index < self.0.bundle_names.len()).then(|| Bundle::new(self, index as u32))
    }

    fn assets_at(
        &self,
        indexes: impl ExactSizeIterator<Item = u32> + Clone,
    ) -> impl ExactSizeIterator<Item = Asset<'_>> + Clone {
        indexes.map(|index| Asset::new(self, index))
    }

    fn bundles_at(
        &self,
        indexes: impl ExactSizeIterator<Item = u32> + Clone,
    ) -> impl ExactSizeIterator<Item = Bundle<'_>> + Clone {
        indexes.map(|index| Bundle::new(self, index))
    }

    fn asset_records(&self) -> &[AssetRecord] {
        <[AssetRecord]>::ref_from_bytes(&self.0.assets).unwrap_or_default()
    }

    fn bundle_records(&self) -> &[BundleRecord] {
        <[BundleRecord]>::ref_from_bytes(&self.0.bundles).unwrap_or_default()
    }

    fn members(&self) -> &Lists {
        let pairs = self.asset_records().iter().zip(0..).map(|(asset, index)| (asset.bundle.get(), index));
        self.0.members.get_or_init(|| Lists::new(self.0.bundle_names.len(), pairs))
    }

    fn respelled(&self, folded: &Folded, name: &str) -> Option<Asset<'_>> {
        self.asset_at((*folded.get(&fold_case(&clean_name(name)))?)? as usize)
    }
}

fn fold<'a>(names: impl Iterator<Item = (&'a str, u32)>) -> Folded {
    let mut folded = Folded::default();
    for (name, index) in names {
        let only = folded.entry(fold_case(name)).or_insert(Some(index));
        *only = only.filter(|&first| first == index);
    }
    folded
}

impl fmt::Debug for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Manifest({}, {} assets, {} bundles)", self.hash(), self.assets().len(), self.bundles().len())
    }
}

/// Defines a `Copy` view of one row of a manifest. Views are equal when they show the same row of the same build.
macro_rules! view {
    ($(#[$doc:meta])* $name:ident, shown by $shown:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'a> {
            manifest: &'a Manifest,
            index: u32,
        }

        impl<'a> $name<'a> {
            pub(super) fn new(manifest: &'a Manifest, index: u32) -> Self {
                Self { manifest, index }
            }

            /// Its place in the manifest's sorted list, from 0. Another build may give it another.
            pub fn index(self) -> usize {
                self.index as usize
            }
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.index == other.index && self.manifest.hash() == other.manifest.hash()
            }
        }

        impl Eq for $name<'_> {}

        impl std::hash::Hash for $name<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_u32(self.index);
            }
        }

        impl std::fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.$shown()).finish()
            }
        }
    };
}
use view;
