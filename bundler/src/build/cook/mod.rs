//! Phase 2: turns source files into artifacts, which are all that later phases see.
//!
//! Without a cooker each file is its own artifact, at no cost. A cooker belongs in this folder: it takes
//! [`SourceFile`]s, and gives artifacts whose bytes lie in memory or in a cache, with an [`Origin`] of their own.

mod artifact;
mod godot;

pub(crate) use artifact::{Artifact, Artifacts, Origin, Storage};

use super::index::FileId;
use super::inputs::Inputs;
use super::read::{SourceFile, Sources};
use crate::error::Error;

/// Owns what the cookers have made, which artifacts borrow.
pub(super) struct Cooked {
    godot: Option<godot::Export>,
}

pub(super) fn cook(inputs: &Inputs<'_>, sources: &Sources) -> Result<Cooked, Error> {
    let godot = inputs.options.godot_pack.as_deref().map(|pack| godot::Export::read(pack, sources));
    Ok(Cooked { godot: godot.transpose()? })
}

impl Cooked {
    pub fn artifacts<'a>(&'a self, sources: &'a Sources) -> Artifacts<'a> {
        let files = sources.files.entries().map(|(id, source)| verbatim(sources, id, source));
        match &self.godot {
            Some(export) => export.replace(files),
            None => files.collect(),
        }
    }
}

fn verbatim<'a>(sources: &'a Sources, id: FileId, source: &'a SourceFile) -> Artifact<'a> {
    let SourceFile { file, facts, bytes, .. } = source;
    Artifact {
        name: &file.name,
        size: file.size(),
        digest: facts.digest(),
        kind: facts.kind,
        references: facts.scanned.as_deref(),
        owner: None,
        origin: Origin::Verbatim(id),
        storage: bytes.as_deref().map_or(Storage::File { folder: &sources.root, file }, Storage::Memory),
    }
}
