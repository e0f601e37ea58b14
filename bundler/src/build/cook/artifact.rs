//! Something that can ship.

use std::path::Path;

use baler_manifest::Hash;

use crate::build::index::{ArtifactId, FileId, IndexVec};
use crate::build::sniff::{ContentKind, Digest};
use crate::build::stamped_file::StampedFile;
use crate::scan::Scanned;

/// Sorted by name.
pub(crate) type Artifacts<'a> = IndexVec<ArtifactId, Artifact<'a>>;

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
    pub origin: Origin,
    pub storage: Storage<'a>,
}

/// What an artifact was made from.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// It has the very bytes of this source file, so its hash is the file's too.
    Verbatim(FileId),
    /// The engine's own export holds it, so it ships whatever its name.
    Exported,
    /// A source file that the engine's export leaves out. It only lends its ids and references to the graph.
    NotExported,
}

/// Where an artifact's bytes lie.
#[derive(Clone, Copy)]
pub(crate) enum Storage<'a> {
    File { folder: &'a Path, file: &'a StampedFile },
    Memory(&'a [u8]),
}

impl Artifact<'_> {
    pub fn hash(&self) -> Option<Hash> {
        self.digest.map(|digest| digest.hash)
    }
}
