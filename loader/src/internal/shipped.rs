//! The build that shipped with a game, on which an install leans.

use std::io;
use std::path::{Path, PathBuf};

use baler_manifest::{Bundle, ContentKey, Hash};
use foldhash::HashMap;

use crate::{Build, Error, FolderSource, Source, SourceFile};

/// In an install: where the build that shipped was at the last update.
pub const SHIPPED_LOCATION: &str = ".baler/shipped";

/// The build that came with a game. An install does not repeat its bundles.
pub struct ShippedBuild {
    /// The build.
    pub build: Build,
    /// The index of each bundle that it has, by [`identity`].
    bundles: HashMap<(Hash, bool), usize>,
}

struct Leaning {
    install: FolderSource,
    shipped: ShippedBuild,
}

impl ShippedBuild {
    /// Looks at which bundles it has.
    pub fn new(build: Build) -> Self {
        let present = build.manifest().bundles().filter(|&bundle| !build.omits(bundle));
        Self { bundles: present.map(|it| (identity(it), it.index())).collect(), build }
    }

    /// Its bundle whose file can stand for that of `bundle`.
    pub fn twin(&self, bundle: Bundle<'_>) -> Option<Bundle<'_>> {
        self.build.manifest().bundle_at(*self.bundles.get(&identity(bundle))?)
    }

    /// Opens the install in `folder`, with this build behind it.
    pub fn behind(self, folder: impl Into<PathBuf>, keys: &[ContentKey]) -> Result<Build, Error> {
        Build::from_source_with_keys(Leaning { install: FolderSource::new(folder), shipped: self }, keys)
    }
}

/// Bundles under different keys never stand for each other, nor a raw one for one that is not.
fn identity(bundle: Bundle<'_>) -> (Hash, bool) {
    (bundle.manifest().codec().mask(bundle.hash()), bundle.kind() == baler_manifest::BundleKind::Raw)
}

impl Source for Leaning {
    fn open(&self, file: &str) -> io::Result<SourceFile> {
        self.install.open(file)
    }

    fn open_bundle(&self, bundle: Bundle<'_>, file: &str) -> io::Result<SourceFile> {
        self.install.open_bundle(bundle, file).or_else(|error| match self.shipped.twin(bundle) {
            Some(twin) if error.kind() == io::ErrorKind::NotFound => Ok(self.shipped.build.open_stored(twin)?),
            _ => Err(error),
        })
    }

    fn folder(&self) -> Option<&Path> {
        self.install.folder()
    }
}
