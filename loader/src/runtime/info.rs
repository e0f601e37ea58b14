//! An asset's facts, without its bytes.

use std::fmt;

use baler_manifest::Asset;

use crate::runtime::Located;
use crate::{Build, BundleReader, Error};

/// The asset that a name stood for when it was looked up. It holds no count.
#[derive(Clone)]
pub struct AssetInfo {
    build: Build,
    index: usize,
}

impl AssetInfo {
    pub(crate) fn new(at: Located<'_>) -> Self {
        Self { build: at.mount.build.clone(), index: at.asset.index() }
    }

    /// What its manifest says of it: path, size, hash, labels, references and more.
    pub fn asset(&self) -> Asset<'_> {
        self.build.manifest().asset_at(self.index).expect("the index came from this manifest")
    }

    /// The build that holds it.
    pub fn build(&self) -> &Build {
        &self.build
    }

    pub(crate) fn open_bundle(&self) -> Result<BundleReader, Error> {
        self.build.open_bundle(self.asset().bundle()).map_err(|error| error.named(self.asset().path()))
    }
}

impl fmt::Debug for AssetInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AssetInfo").field(&self.asset().path()).finish()
    }
}
