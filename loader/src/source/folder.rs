//! An output folder on disk.

use std::io;
use std::path::{Path, PathBuf};

use baler_manifest::format::Folder;
use baler_manifest::{Bundle, BundleKind, Cause, godot};

use super::{Source, SourceFile};

/// The output folder of `baler build`, or a folder that the updater keeps.
#[derive(Debug, Clone)]
pub struct FolderSource(PathBuf);

impl FolderSource {
    /// The folder at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }
}

impl Source for FolderSource {
    fn open(&self, file: &str) -> io::Result<SourceFile> {
        SourceFile::open(self.0.join(file)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound if Folder::new(&self.0).is_partial() => not_downloaded(),
            _ => error,
        })
    }

    fn open_bundle(&self, bundle: Bundle<'_>, file: &str) -> io::Result<SourceFile> {
        unwrap_godot_pack(bundle, self.open(file)?)
    }

    fn folder(&self) -> Option<&Path> {
        Some(&self.0)
    }
}

pub(crate) fn not_downloaded() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "it has not been downloaded")
}

/// The bundle in a file of a Godot game's, which has a pack's directory before it. Any other file stays as it is.
pub(crate) fn unwrap_godot_pack(bundle: Bundle<'_>, file: SourceFile) -> io::Result<SourceFile> {
    if bundle.kind() == BundleKind::Raw && file.size() == bundle.source_size() {
        return Ok(file);
    }
    match godot::bundle_start(file.size(), |range| file.read(range)) {
        Ok(Some(start)) => file.slice(start..file.size()),
        Err(Cause::Io(error)) => Err(error),
        // The bundle's own checks then refuse it as damaged.
        Ok(None) | Err(_) => Ok(file),
    }
}
