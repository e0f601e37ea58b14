//! An output folder on disk.

use std::io;
use std::path::{Path, PathBuf};

use baler_manifest::format::{Folder, bundle_start};
use baler_manifest::{Bundle, BundleKind, Cause};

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
            io::ErrorKind::NotFound if Folder::new(&self.0).is_partial() => {
                let hint =
                    "or it lies in the build that shipped, which a loader finds only if the updater has opened it";
                io::Error::new(error.kind(), format!("{}, {hint}", not_downloaded()))
            }
            _ => error,
        })
    }

    fn open_bundle(&self, bundle: Bundle<'_>, file: &str) -> io::Result<SourceFile> {
        skip_prefix(bundle, self.open(file)?)
    }

    fn folder(&self) -> Option<&Path> {
        Some(&self.0)
    }
}

pub(crate) fn not_downloaded() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "it has not been downloaded")
}

/// The bundle in a file, without the prefix that an install layout may have put before it.
pub(crate) fn skip_prefix(bundle: Bundle<'_>, file: SourceFile) -> io::Result<SourceFile> {
    if bundle.kind() == BundleKind::Raw && file.size() == bundle.source_size() {
        return Ok(file);
    }
    match bundle_start(file.size(), |range| file.read(range)) {
        Ok(Some(start)) => {
            let mut bundle = file.slice(start..file.size())?;
            bundle.is_decrypted = true;
            Ok(bundle)
        }
        Err(Cause::Io(error)) => Err(error),
        // The bundle's own checks then refuse it as damaged.
        Ok(None) | Err(_) => Ok(file),
    }
}
