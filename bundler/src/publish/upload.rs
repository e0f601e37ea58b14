//! Gives a site the files that it lacks.

use std::io::{self, BufWriter, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use baler_loader::internal::in_parallel;
use baler_loader::{Build, SourceFile};
use baler_manifest::format::{BundleWriter, MAX_FRAME};
use baler_manifest::site::{Blob, Catalogue, Kind, StoredBundle, compress, pack_content};
use baler_manifest::{Bundle, BundleKind, Cause};
use foldhash::HashMap;
use tempfile::NamedTempFile;

use super::{CONNECTIONS, Site};
use crate::Error;

pub(super) struct Uploader<'a> {
    site: &'a Site,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Each file that the site has or is being given, and its size.
    sizes: HashMap<String, u64>,
    files: usize,
    bytes: u64,
}

impl<'a> Uploader<'a> {
    pub fn new(site: &'a Site) -> Result<Self, Error> {
        let lists = in_parallel(&Kind::ALL[1..], CONNECTIONS, |kind| site.remote.list(kind.folder()))?;
        let sizes = lists.into_iter().flatten().map(|file| (file.key, file.size)).collect();
        Ok(Self { site, state: Mutex::new(State { sizes, ..State::default() }) })
    }

    /// One that takes no file on the site to be sound.
    pub fn repairing(site: &'a Site) -> Self {
        Self { site, state: Mutex::default() }
    }

    /// How many files and bytes have been uploaded.
    pub fn totals(&self) -> (usize, u64) {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        (state.files, state.bytes)
    }

    pub fn has(&self, key: &str, size: u64) -> bool {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).sizes.get(key) == Some(&size)
    }

    pub fn blob(&self, kind: Kind, bytes: &[u8]) -> Result<Blob, Error> {
        let blob = Blob::of(bytes);
        self.if_lacking(&kind.file(blob.hash), blob.size, |key| Ok(self.site.remote.put(key, bytes)?))?;
        Ok(blob)
    }

    /// As [`blob`](Self::blob), for the file at `path`.
    pub fn file(&self, kind: Kind, blob: Blob, path: &Path) -> Result<(), Error> {
        self.if_lacking(&kind.file(blob.hash), blob.size, |key| Ok(self.site.remote.put_file(key, path)?))
    }

    /// Uploads a build's bundles and manifest, and returns what describes them.
    pub fn build(&self, build: &Build) -> Result<Catalogue, Error> {
        let bundles: Vec<Bundle<'_>> = build.manifest().bundles().collect();
        let bundles = in_parallel(&bundles, CONNECTIONS, |&bundle| self.bundle(build, bundle))?;
        let plain = build.manifest().as_bytes();
        let stored = compress(plain, &[], 9).map_err(|error| self.site.fault(Kind::Manifest.folder(), error))?;
        Ok(Catalogue { manifest: self.blob(Kind::Manifest, &stored)?, manifest_size: plain.len() as u64, bundles })
    }

    fn bundle(&self, build: &Build, bundle: Bundle<'_>) -> Result<StoredBundle, Error> {
        let path = build.bundle_file(bundle);
        let mut file = build.open_stored(bundle)?;
        let wrapped = (bundle.kind() == BundleKind::Raw).then(|| wrap(&file)).transpose();
        let wrapped = wrapped.map_err(Error::at(Path::new(&path)))?;
        if let Some(wrapped) = &wrapped {
            file = SourceFile::open(wrapped.path()).map_err(Error::at(wrapped.path()))?;
        }
        let describe = || -> Result<StoredBundle, Cause> {
            let stored = StoredBundle::of(file.size(), |range| file.read(range))?;
            stored.open_index(&file.read(stored.index_range())?, bundle).map(|_| stored)
        };
        let stored = describe().map_err(Error::at(Path::new(&path)))?;
        self.if_lacking(&stored.file(), stored.size, |key| {
            // What is signed must be whole.
            build.verify(bundle)?;
            Ok(self.site.remote.put_from(key, &mut Pieces { file: &file, left: 0..file.size() })?)
        })?;
        Ok(stored)
    }

    fn if_lacking(&self, key: &str, size: u64, upload: impl FnOnce(&str) -> Result<(), Error>) -> Result<(), Error> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.sizes.insert(key.to_owned(), size) == Some(size) {
            return Ok(());
        }
        state.files += 1;
        state.bytes += size;
        drop(state);
        upload(key)
    }
}

/// A raw asset as a bundle, whose index lets players fetch only the chunks that changed.
fn wrap(raw: &SourceFile) -> io::Result<NamedTempFile> {
    let wrapped = NamedTempFile::new()?;
    let mut writer = BundleWriter::new(BufWriter::new(wrapped.as_file()))?;
    let read = |start, len, out: &mut Vec<u8>| raw.read(start..start + len).map(|bytes| out.extend_from_slice(&bytes));
    pack_content(&mut writer, raw.size(), read, |error| error)?;
    writer.finish()?;
    Ok(wrapped)
}

struct Pieces<'a> {
    file: &'a SourceFile,
    left: Range<u64>,
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.left.end.min(self.left.start + buffer.len().min(MAX_FRAME) as u64);
        let piece = self.file.read(std::mem::replace(&mut self.left.start, end)..end)?;
        buffer[..piece.len()].copy_from_slice(&piece);
        Ok(piece.len())
    }
}
