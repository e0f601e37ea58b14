//! Phase 2: turns source files into artifacts, which are all that later phases see.
//!
//! There are no cookers yet, so each file is its own artifact, at no cost. A cooker belongs in this folder: it takes a
//! [`SourceFile`], and gives artifacts whose bytes lie in memory or in a cache, with an [`Origin`] of their own.

mod artifact;

pub(crate) use artifact::{Artifact, Artifacts, Origin, Storage};

use super::index::FileId;
use super::read::{SourceFile, Sources};

pub(super) fn cook(sources: &Sources) -> Artifacts<'_> {
    sources.files.entries().map(|(id, source)| verbatim(sources, id, source)).collect()
}

fn verbatim<'a>(sources: &'a Sources, id: FileId, source: &'a SourceFile) -> Artifact<'a> {
    let SourceFile { file, facts, bytes, .. } = source;
    Artifact {
        name: &file.name,
        size: file.size(),
        digest: facts.digest(),
        kind: facts.kind,
        references: facts.scanned.as_deref(),
        origin: Origin::Verbatim(id),
        storage: bytes.as_deref().map_or(Storage::File { folder: &sources.root, file }, Storage::Memory),
    }
}
