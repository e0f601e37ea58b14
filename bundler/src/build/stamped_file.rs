//! A file as a listing saw it, and a reader that notices if it has changed since.

use std::fs;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use baler_common::internal::files::Stamp;
use baler_manifest::format::check_name;
use baler_manifest::{Cause, limits, nfc};

use super::sniff::{Digest, Digester};
use crate::error::Error;

pub(crate) struct StampedFile {
    /// Its name as an asset.
    pub name: String,
    /// Its path from the project's folder, where that is not its name.
    spelling: Option<Box<str>>,
    pub stamp: Stamp,
}

/// Reads a file as it was stamped, or fails with [`Error::Changed`].
pub(crate) struct Reader {
    file: fs::File,
    path: PathBuf,
    stamp: Stamp,
    left: u64,
}

impl StampedFile {
    /// `path` is where the file is, and `spelling` is that path from the project's folder.
    pub fn new(path: &Path, spelling: String, metadata: &fs::Metadata) -> Result<Self, Error> {
        let (name, spelling) = match nfc(&spelling) {
            name if name != spelling => (name.into_owned(), Some(spelling.into())),
            _ => (spelling, None),
        };
        check_name(&name).map_err(Error::at(path))?;
        Cause::within(metadata.len(), limits::ASSET_SIZE, "bytes in an asset").map_err(Error::at(path))?;
        let stamp = Stamp::of_path(path, metadata).map_err(|error| read_error(path.to_owned(), error))?;
        Ok(Self { name, spelling, stamp })
    }

    pub fn spelling(&self) -> &str {
        self.spelling.as_deref().unwrap_or(&self.name)
    }

    pub fn size(&self) -> u64 {
        self.stamp.size()
    }

    pub fn check_unchanged(&self, root: &Path) -> Result<(), Error> {
        let Reader { file, path, stamp, .. } = self.open(root)?;
        if Stamp::of_file(&file).map_err(Error::at(&path))? == stamp { Ok(()) } else { Err(Error::Changed { path }) }
    }

    /// Reads `len` bytes from `start`.
    pub fn open_part(&self, root: &Path, start: u64, len: u64) -> Result<Reader, Error> {
        let mut reader = self.open(root)?;
        reader.file.seek(SeekFrom::Start(start)).map_err(Error::at(&reader.path))?;
        Ok(Reader { left: len, ..reader })
    }

    pub fn open(&self, root: &Path) -> Result<Reader, Error> {
        let path = root.join(self.spelling());
        match fs::File::open(&path) {
            Ok(file) => Ok(Reader { file, path, stamp: self.stamp, left: self.size() }),
            Err(error) => Err(read_error(path, error)),
        }
    }
}

impl Reader {
    /// Fills as much of `buffer` as is left of the file, and says how much that was.
    pub fn fill(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        let len = self.left.min(buffer.len() as u64) as usize;
        self.file.read_exact(&mut buffer[..len]).map_err(|error| read_error(self.path.clone(), error))?;
        self.left -= len as u64;
        if self.is_done() && Stamp::of_file(&self.file).map_err(Error::at(&self.path))? != self.stamp {
            return Err(self.changed());
        }
        Ok(len)
    }

    pub fn is_done(&self) -> bool {
        self.left == 0
    }

    pub fn changed(&self) -> Error {
        Error::Changed { path: self.path.clone() }
    }

    /// Reads the whole file through `buffer` into `digester`, and shows each piece to `each`.
    pub fn digest(
        &mut self,
        mut digester: Digester,
        buffer: &mut [u8],
        mut each: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<Digest, Error> {
        loop {
            let len = self.fill(buffer)?;
            digester.update(&buffer[..len], self.is_done());
            each(&buffer[..len])?;
            if self.is_done() {
                return Ok(digester.finish());
            }
        }
    }
}

/// What was there a moment ago, and is now gone or shorter, has changed.
pub(super) fn read_error(path: PathBuf, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::UnexpectedEof => Error::Changed { path },
        _ => Error::at(&path)(error),
    }
}
