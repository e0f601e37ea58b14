//! Something that can ship.

use std::path::Path;

use baler_manifest::Hash;

use super::products::Product;
use crate::build::cache::{CookKey, CookStore};
use crate::build::index::{ArtifactId, FileId, IndexVec};
use crate::build::sniff::{ContentKind, Digest};
use crate::build::stamped_file::StampedFile;
use crate::scan::Scanned;

/// Sorted by name.
pub(crate) type Artifacts<'a> = IndexVec<ArtifactId, Artifact<'a>>;

#[derive(Clone, Copy)]
pub(crate) struct Artifact<'a> {
    /// What the game loads it by.
    pub name: &'a str,
    pub size: u64,
    /// It is unknown only if the bytes lie in a file, and no other artifact has their size.
    pub digest: Option<Digest>,
    pub kind: ContentKind,
    pub references: Option<&'a Scanned>,
    /// The artifact that it travels with, where no scanner would tell.
    pub owner: Option<&'a str>,
    pub origin: Origin<'a>,
    pub storage: Storage<'a>,
}

/// What an artifact was made from.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    /// It has the very bytes of this source file, so its hash is the file's too.
    Verbatim(FileId),
    /// A rule matches its source. The cooker may have failed, or kept the source.
    Cooked(&'a Product),
    /// A model's buffer, whose data a cooked model holds. It ships only if something else needs it.
    CookedIn,
    /// The engine's own export holds it, or the build has made it for a whole game, so it ships whatever its name.
    Exported,
    /// A source file that the engine's export leaves out. It only lends its ids and references to the graph.
    NotExported,
}

/// Where an artifact's bytes lie.
#[derive(Clone, Copy)]
pub(crate) enum Storage<'a> {
    File { folder: &'a Path, file: &'a StampedFile },
    Part { folder: &'a Path, file: &'a StampedFile, start: u64 },
    Memory(&'a [u8]),
    Cooked { store: &'a CookStore, key: CookKey },
}

impl<'a> Artifact<'a> {
    pub fn product(&self) -> Option<&'a Product> {
        if let Origin::Cooked(product) = self.origin { Some(product) } else { None }
    }

    pub fn hash(&self) -> Option<Hash> {
        self.digest.map(|digest| digest.hash)
    }
}
