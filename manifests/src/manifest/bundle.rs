//! What a manifest says of one bundle.

use super::relation::reachable;
use super::sections::BundleRecord;
use super::{Asset, Manifest, view};
use crate::Hash;

/// Why a bundle exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum BundleKind {
    /// It holds a root, with what only that root needs.
    Root,
    /// It holds what several referrers need.
    Shared,
    /// It holds assets that refer to nothing, and that nothing refers to.
    Loose,
    /// The settings pin its assets to it.
    Group,
    /// Its file is one plain asset.
    Raw,
}

impl BundleKind {
    const ALL: [Self; 5] = [Self::Root, Self::Shared, Self::Loose, Self::Group, Self::Raw];

    /// A kind from a later release is only an explanation, so it passes as `Shared`.
    pub fn from_code(code: u8) -> Self {
        Self::ALL.get(usize::from(code)).copied().unwrap_or(Self::Shared)
    }
}

view! {
    /// One bundle of a [`Manifest`].
    Bundle, shown by name
}

impl<'a> Bundle<'a> {
    /// Its readable name, which stays the same from build to build as far as it can.
    pub fn name(self) -> &'a str {
        self.manifest.0.bundle_names.get(self.index)
    }

    /// The hash of its plain content, which does not depend on compression or on names.
    pub fn hash(self) -> Hash {
        Hash::from_bytes(self.record().hash)
    }

    /// Why it exists.
    pub fn kind(self) -> BundleKind {
        BundleKind::from_code(self.record().kind)
    }

    /// Whether the plan made it by merging smaller bundles.
    pub fn is_merged(self) -> bool {
        self.record().flags & BundleRecord::MERGED != 0
    }

    /// Whether it is one piece of a bundle that was over the size limit.
    pub fn is_cut(self) -> bool {
        self.record().flags & BundleRecord::CUT != 0
    }

    /// The length of the longest chain of dependencies below it. Sorting by this puts dependencies first.
    pub fn depth(self) -> u32 {
        self.record().depth.get()
    }

    /// The assets that it holds, sorted by path.
    pub fn assets(self) -> impl ExactSizeIterator<Item = Asset<'a>> + Clone {
        self.manifest.assets_at(self.manifest.members().row(self.index).iter().copied())
    }

    /// The manifest that it is in.
    pub fn manifest(self) -> &'a Manifest {
        self.manifest
    }

    /// One asset for each distinct content that it holds, in stored order.
    pub fn contents(self) -> impl Iterator<Item = Asset<'a>> + Clone {
        self.assets()
            .scan(0, |next: &mut u32, asset| {
                let is_first = asset.slot() == *next;
                *next += u32::from(is_first);
                Some(is_first.then_some(asset))
            })
            .flatten()
    }

    /// The bytes that it holds, uncompressed. Equal content counts once.
    pub fn source_size(self) -> u64 {
        self.contents().map(Asset::size).sum()
    }

    /// The other bundles that hold what its assets refer to.
    pub fn dependencies(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.manifest.bundles_at(self.manifest.0.bundle_needs.forward.row(self.index))
    }

    /// Its dependencies, direct or not, each after its own.
    pub fn all_dependencies(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        let needs = &self.manifest.0.bundle_needs;
        self.manifest.bundles_at(reachable(self.index, |bundle| needs.forward.row(bundle)).into_iter())
    }

    /// The bundles that depend on it directly.
    pub fn dependents(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.manifest.bundles_at(self.manifest.0.bundle_needs.backward(self.index))
    }

    /// The bundles that depend on it, directly or not.
    pub fn all_dependents(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        let needs = &self.manifest.0.bundle_needs;
        self.manifest.bundles_at(reachable(self.index, |bundle| needs.backward(bundle)).into_iter())
    }

    fn record(self) -> &'a BundleRecord {
        &self.manifest.bundle_records()[self.index()]
    }
}
