//! Follows a path that a source holds, with the index and the rules of the link phase.

use baler_manifest::{Asset, Manifest};

use crate::build::index::FileId;
use crate::build::read::Sources;
use crate::scan::{File, Index};

/// What a path leads to.
#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    File(FileId),
    /// An asset that only the overlay's base has.
    Base(Asset<'a>),
}

pub(super) struct Resolver<'a> {
    pub sources: &'a Sources,
    base: Option<&'a Manifest>,
    index: Index<'a>,
}

/// All that a reference may lead to, sorted.
pub(super) fn names<'a>(sources: &'a Sources, base: Option<&'a Manifest>) -> Vec<File<'a>> {
    let mut names: Vec<&str> = sources.files.iter().map(|source| &*source.file.name).collect();
    if let Some(base) = base {
        names.extend(base.assets().map(|asset| asset.path()));
        names.sort_unstable();
        names.dedup();
    }
    names.into_iter().map(|path| File { path, scanned: None }).collect()
}

impl<'a> Resolver<'a> {
    pub fn new(sources: &'a Sources, base: Option<&'a Manifest>, names: &'a [File<'a>]) -> Self {
        Self { sources, base, index: Index::new(names) }
    }

    pub fn name(&self, file: FileId) -> &'a str {
        &self.sources.files[file].file.name
    }

    /// What `written` names from the folder of `referrer`.
    pub fn find(&self, referrer: FileId, written: &str) -> Option<Target<'a>> {
        self.find_from(self.name(referrer), written)
    }

    pub fn find_from(&self, referrer: &str, written: &str) -> Option<Target<'a>> {
        let name = self.index.path(self.index.follow(referrer, written)?);
        self.sources.find(name).map(Target::File).or_else(|| self.base?.exact_asset(name).map(Target::Base))
    }
}

impl Target<'_> {
    pub fn file(self) -> Option<FileId> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}
