//! What a manifest says of one asset.

use super::relation::reachable;
use super::sections::AssetRecord;
use super::{Bundle, Manifest, view};
use crate::Hash;

view! {
    /// One asset of a [`Manifest`].
    Asset, shown by path
}

impl<'a> Asset<'a> {
    /// Its path from the project's folder, with forward slashes.
    pub fn path(self) -> &'a str {
        self.manifest.0.paths.get(self.index)
    }

    /// The usual extension of its content's format. It is its path's, unless a cooker has converted it: a cooked
    /// `wood.png` says `ktx2`.
    pub fn format(self) -> &'a str {
        let own = || self.path().rsplit('/').next()?.rsplit_once('.').map(|(_, extension)| extension);
        self.converted_format().or_else(own).unwrap_or_default()
    }

    /// Its [`format`](Self::format), if that is not its path's.
    pub fn converted_format(self) -> Option<&'a str> {
        self.manifest.0.formats.names_of(self.index).next()
    }

    /// Its length in bytes, uncompressed.
    pub fn size(self) -> u64 {
        self.record().size.get()
    }

    /// The hash of its content.
    pub fn hash(self) -> Hash {
        Hash::from_bytes(self.record().hash)
    }

    /// The one bundle that holds it.
    pub fn bundle(self) -> Bundle<'a> {
        Bundle::new(self.manifest, self.record().bundle.get())
    }

    /// Which of its bundle's entries holds its content.
    pub fn slot(self) -> u32 {
        self.record().slot.get()
    }

    /// Whether a game may load it first: nothing refers to it, something refers to it weakly, or it is declared.
    pub fn is_root(self) -> bool {
        self.record().flags & AssetRecord::ROOT != 0
    }

    /// Whether the settings declare it as a root.
    pub fn is_declared(self) -> bool {
        self.record().flags & AssetRecord::DECLARED != 0
    }

    /// For a sidecar, such as a `.meta` file, the asset that it describes. Its references count as its owner's.
    pub fn owner(self) -> Option<Self> {
        self.manifest.assets_at(self.manifest.0.owners.forward.row(self.index)).next()
    }

    /// The assets whose [`owner`](Self::owner) it is.
    pub fn sidecars(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.manifest.assets_at(self.manifest.0.owners.backward(self.index))
    }

    /// The assets that it refers to directly, and that load with it.
    pub fn dependencies(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.manifest.assets_at(self.manifest.0.strong.forward.row(self.index))
    }

    /// All that loads with it, directly or not, dependencies first.
    pub fn all_dependencies(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        let strong = &self.manifest.0.strong;
        self.manifest.assets_at(reachable(self.index, |asset| strong.forward.row(asset)).into_iter())
    }

    /// The assets that refer to it directly.
    pub fn dependents(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.manifest.assets_at(self.manifest.0.strong.backward(self.index))
    }

    /// All that loads it, directly or not.
    pub fn all_dependents(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        let strong = &self.manifest.0.strong;
        self.manifest.assets_at(reachable(self.index, |asset| strong.backward(asset)).into_iter())
    }

    /// The assets that it names for the game to load later.
    pub fn weak_dependencies(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.manifest.assets_at(self.manifest.0.weak.forward.row(self.index))
    }

    /// The assets that refer to it weakly.
    pub fn weak_dependents(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.manifest.assets_at(self.manifest.0.weak.backward(self.index))
    }

    /// Names that load with it but are resolved only then: a variant's name, or an asset of an overlay's base.
    pub fn late_dependencies(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        self.manifest.0.late_strong.names_of(self.index)
    }

    /// Like [`late_dependencies`](Self::late_dependencies), for weak references.
    pub fn late_weak_dependencies(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        self.manifest.0.late_weak.names_of(self.index)
    }

    /// Its labels, sorted.
    pub fn labels(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        self.manifest.0.labels.names_of(self.index)
    }

    /// The other names that it can be loaded by, sorted.
    pub fn addresses(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        self.manifest.0.addresses.names_of(self.index)
    }

    /// The name that it shares with its other variants.
    pub fn variant_name(self) -> Option<&'a str> {
        self.manifest.0.variant_names.names_of(self.index).next()
    }

    /// Which variant it is, as pairs of axis and value such as `("locale", "pt-BR")`, sorted by axis.
    pub fn variant_values(self) -> impl Iterator<Item = (&'a str, &'a str)> + Clone {
        self.variant_pairs().filter_map(|pair| pair.split_once('='))
    }

    /// Its [`variant_values`](Self::variant_values) as they are stored: `axis=value`.
    #[doc(hidden)]
    pub fn variant_pairs(self) -> impl Iterator<Item = &'a str> + Clone {
        self.manifest.0.variant_values.names_of(self.index)
    }

    fn record(self) -> &'a AssetRecord {
        &self.manifest.asset_records()[self.index()]
    }
}
