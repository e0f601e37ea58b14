//! One opened file of a source.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use baler_manifest::Bundle;
use baler_manifest::format::{Codec, Compression, MAX_FRAME, open_bundle_file};
use bytes::Bytes;

use super::disk::{self, SMALL};
use crate::NotReady;

/// Up to this length a file is mapped whole. Past it, a pass over the file would leave too many pages resident.
const MEDIUM: u64 = 16 << 20;

type ReadRange = dyn Fn(Range<u64>) -> io::Result<Bytes> + Send + Sync;

/// A file that a [`Source`](super::Source) has opened. Its bytes must not change while it lives.
#[derive(Clone)]
pub struct SourceFile {
    storage: Storage,
    /// The part of the storage that is this file.
    part: Range<u64>,
    /// Whether an install layout has stored this bundle for an engine to read, and so without encryption.
    pub(super) is_decrypted: bool,
}

#[derive(Clone)]
enum Storage {
    Memory(Bytes),
    Mapped(Bytes),
    /// Opened anew for each read, so that any number can be resident.
    Path(Arc<Path>),
    Descriptor(Arc<File>),
    Reader(Arc<ReadRange>),
}

impl SourceFile {
    fn new(part: Range<u64>, storage: Storage) -> Self {
        Self { storage, part, is_decrypted: false }
    }

    /// A file in memory, such as a `Vec<u8>` or the result of `include_bytes!`. Plain content is lent from it.
    pub fn from_bytes(bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self::new(0..bytes.len() as u64, Storage::Memory(bytes))
    }

    /// A file on disk. No descriptor stays open: it is read or mapped now or, if it is large, in parts on demand.
    pub fn open(path: impl Into<PathBuf>) -> io::Result<Self> {
        let path = path.into();
        let file = open_bundle_file(&path)?;
        let part = 0..file.metadata()?.len();
        Ok(Self::take_whole(&file, &part)?.unwrap_or_else(|| Self::new(part, Storage::Path(path.into()))))
    }

    /// A file of `size` bytes, of which `read` gives exactly the range that it is asked for.
    pub fn from_reader(size: u64, read: impl Fn(Range<u64>) -> io::Result<Bytes> + Send + Sync + 'static) -> Self {
        Self::new(0..size, Storage::Reader(Arc::new(read)))
    }

    /// Keeps `file` open, and so keeps its bytes even if another file takes its name.
    pub(super) fn from_descriptor(file: File) -> io::Result<Self> {
        Ok(Self::new(0..file.metadata()?.len(), Storage::Descriptor(Arc::new(file))))
    }

    /// A `part` of a file that others may write to. It is never mapped, so cutting it short cannot kill the process.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn copying(file: Arc<File>, part: Range<u64>) -> Self {
        Self::new(part, Storage::Reader(Arc::new(move |range| disk::copy(&file, range))))
    }

    /// As [`open`](Self::open), for a file that may be deleted while it is in use. A large one keeps a descriptor.
    #[cfg(feature = "update")]
    pub(crate) fn open_for_good(path: &Path) -> io::Result<Self> {
        let file = Self::from_descriptor(File::open(path)?)?;
        file.slice(0..file.size())
    }

    /// What decodes this file of a bundle.
    #[doc(hidden)]
    pub fn codec<'a>(&self, bundle: Bundle<'a>) -> &'a Codec {
        static PLAIN: Codec = Codec::new(Compression::FAST);
        if self.is_decrypted { &PLAIN } else { bundle.manifest().codec() }
    }

    /// Its length in bytes.
    pub fn size(&self) -> u64 {
        self.part.end - self.part.start
    }

    /// The bytes in `range`, lent or mapped where that is cheaper than a copy.
    pub fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        let range = self.locate(range)?;
        let len = range.end - range.start;
        let from_disk = |file: &File| {
            // Touching a mapping past the end of its file would kill the process.
            let maps = len > MAX_FRAME as u64 && file.metadata()?.len() >= range.end;
            let mapped = maps.then(|| disk::try_map(file, &range)).flatten();
            mapped.map_or_else(|| disk::copy(file, range.clone()), Ok)
        };
        let bytes = match &self.storage {
            Storage::Memory(bytes) | Storage::Mapped(bytes) => bytes.slice(range.start as usize..range.end as usize),
            Storage::Path(path) => from_disk(&open_bundle_file(path)?)?,
            Storage::Descriptor(file) => from_disk(file)?,
            Storage::Reader(read) => read(range.clone()).map_err(|error| match NotReady::inside(&error) {
                Some(_) => NotReady { range: Some(range.clone()) }.into(),
                None => error,
            })?,
        };
        if bytes.len() as u64 == len { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    /// Whether a read of any length is quick, because it copies nothing.
    pub(crate) fn lends(&self) -> bool {
        !matches!(self.storage, Storage::Reader(_))
    }

    pub(crate) fn is_mapped(&self) -> bool {
        matches!(self.storage, Storage::Mapped(_))
    }

    /// A range of this file, as a file of its own.
    pub(super) fn slice(&self, range: Range<u64>) -> io::Result<Self> {
        let part = self.locate(range)?;
        let whole = match &self.storage {
            Storage::Descriptor(file) if file.metadata()?.len() < part.end => Err(io::ErrorKind::UnexpectedEof)?,
            Storage::Descriptor(file) => Self::take_whole(file, &part)?,
            _ => None,
        };
        Ok(whole.unwrap_or_else(|| Self::new(part, self.storage.clone())))
    }

    fn locate(&self, range: Range<u64>) -> io::Result<Range<u64>> {
        if range.start > range.end || range.end > self.size() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(self.part.start + range.start..self.part.start + range.end)
    }

    fn take_whole(file: &File, part: &Range<u64>) -> io::Result<Option<Self>> {
        let len = part.end - part.start;
        let storage = match len {
            ..=SMALL => Some(Storage::Memory(disk::copy(file, part.clone())?)),
            _ if len <= MEDIUM => disk::try_map(file, part).map(Storage::Mapped),
            _ => None,
        };
        Ok(storage.map(|storage| Self::new(0..len, storage)))
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SourceFile({} bytes)", self.size())
    }
}
