//! A whole build in one file, on disk or in memory.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use baler_manifest::format::SingleFile;

use super::{Source, SourceFile};
use crate::Error;

/// The file that `baler build --single-file` makes.
#[derive(Debug)]
pub struct SingleFileSource {
    name: PathBuf,
    file: SourceFile,
    table: SingleFile,
}

impl SingleFileSource {
    /// Opens the file at `path`, and keeps one descriptor on it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let file = File::open(path).and_then(SourceFile::from_descriptor);
        Self::new(path, file.map_err(|error| Error::stored(path, error))?)
    }

    /// The same, for a build that lies in `range` of that file.
    pub(crate) fn open_at(path: impl AsRef<Path>, range: Range<u64>) -> Result<Self, Error> {
        let path = path.as_ref();
        let file = File::open(path).and_then(SourceFile::from_descriptor).and_then(|file| file.slice(range));
        Self::new(path, file.map_err(|error| Error::stored(path, error))?)
    }

    /// Reads the build from `file`, wherever that is kept. Messages call it `name`.
    pub fn new(name: impl Into<PathBuf>, file: SourceFile) -> Result<Self, Error> {
        let name = name.into();
        let table = SingleFile::read(file.size(), |range| file.read(range));
        Ok(Self { table: table.map_err(|cause| Error::stored(&name, cause))?, name, file })
    }
}

impl Source for SingleFileSource {
    fn open(&self, file: &str) -> io::Result<SourceFile> {
        self.file.slice(self.table.find(file).ok_or(io::ErrorKind::NotFound)?)
    }

    fn describe(&self, file: &str) -> PathBuf {
        self.name.join(file)
    }
}
