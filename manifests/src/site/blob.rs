//! Files that are named by the hash of their bytes.

use crate::{Cause, Hash};

/// The hash and size of some stored bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Blob {
    /// The hash of the stored bytes.
    pub hash: Hash,
    /// Their length.
    pub size: u64,
}

/// The folders of a site whose files never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A copy of a channel's pointer.
    Release,
    /// Where a release's manifest and bundles are.
    Catalogue,
    /// A compressed manifest.
    Manifest,
    /// A part of a patch.
    Patch,
    /// A bundle.
    Bundle,
}

impl Blob {
    /// What stands for `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self { hash: Hash::of(bytes), size: bytes.len() as u64 }
    }

    /// Refuses any other bytes.
    pub fn check(self, bytes: &[u8]) -> Result<(), Cause> {
        Cause::unless(Self::of(bytes) == self, "it does not match its signed hash")
    }
}

impl Kind {
    /// Each before those that it names.
    pub const ALL: [Self; 5] = [Self::Release, Self::Catalogue, Self::Manifest, Self::Patch, Self::Bundle];

    /// The folder's name.
    pub fn folder(self) -> &'static str {
        self.names().0
    }

    /// A file's path on the site.
    pub fn file(self, hash: Hash) -> String {
        let (folder, extension) = self.names();
        format!("{folder}/{hash}.{extension}")
    }

    /// The hash whose [`file`](Self::file) is `path`.
    pub fn hash_of(self, path: &str) -> Option<Hash> {
        let hash = Hash::from_hex(path.rsplit_once('/')?.1.split_once('.')?.0)?;
        (self.file(hash) == path).then_some(hash)
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Release => ("releases", "release"),
            Self::Catalogue => ("catalogues", "catalogue"),
            Self::Manifest => ("manifests", "zmanifest"),
            Self::Patch => ("patches", "patch"),
            Self::Bundle => ("bundles", "bale"),
        }
    }
}
