//! Gives a site the files that it lacks, and checks each as it goes.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use baler_loader::internal::in_parallel;
use baler_loader::{Build, SourceFile};
use baler_manifest::format::{BundleCheck, BundleWriter, Codec, CopyError};
use baler_manifest::site::{Blob, Catalogue, Kind, StoredBundle};
use baler_manifest::{Bundle, BundleKind, Cause};
use foldhash::{HashMap, HashSet};

use super::store::{CONNECTIONS, SiteStore};
use crate::error::Error;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum UploadMode {
    Lacking,
    /// No file on the site is taken to be sound.
    All,
}

pub(super) struct Uploader<'a> {
    site: &'a SiteStore,
    /// The size of each file that the site had.
    sizes: HashMap<String, u64>,
    /// Whether it only counts.
    is_dry: bool,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    seen: HashSet<String>,
    files: usize,
    bytes: u64,
    damaged: usize,
}

impl<'a> Uploader<'a> {
    pub fn new(site: &'a SiteStore, mode: UploadMode) -> Result<Self, Error> {
        let kinds = if mode == UploadMode::All { &[] } else { &Kind::ALL[1..] };
        let lists = in_parallel(kinds, CONNECTIONS, |kind| site.remote.list(kind.folder()))?;
        let sizes = lists.into_iter().flatten().map(|file| (file.key, file.size)).collect();
        Ok(Self { site, sizes, is_dry: false, tally: Mutex::default() })
    }

    pub fn dry(self) -> Self {
        Self { is_dry: true, ..self }
    }

    /// How many files and bytes have been uploaded.
    pub fn totals(&self) -> (usize, u64) {
        let tally = self.tally();
        (tally.files, tally.bytes)
    }

    pub fn warning(&self) -> Option<String> {
        let damaged = Some(self.tally().damaged).filter(|&count| count > 0)?;
        Some(format!("{damaged} of the site's files were damaged, and were written again; purge any CDN's copies"))
    }

    /// Whether the site has a bundle of `build`, as far as that can be told without a download.
    pub fn has_whole(&self, build: &Build, bundle: Bundle<'_>, stored: StoredBundle) -> bool {
        self.has(&stored.file(), stored.size, |path| {
            let check = as_stored(build.codec(), bundle).checksums_only();
            SourceFile::open(path).is_ok_and(|file| check.run(file.size(), |range| file.read(range)).is_ok())
        })
    }

    pub fn blob(&self, kind: Kind, bytes: &[u8]) -> Result<Blob, Error> {
        let blob = Blob::of(bytes);
        let key = kind.file(blob.hash);
        self.unless_there(&key, blob.size, || self.has_blob(&key, blob), || Ok(self.site.remote.put(&key, bytes)?))?;
        Ok(blob)
    }

    /// Uploads a build's bundles and manifest, and returns what describes them. `scratch` is a temporary folder.
    pub fn build(&self, build: &Build, scratch: &Path) -> Result<Catalogue, Error> {
        let bundles: Vec<Bundle<'_>> = build.manifest().bundles().collect();
        let bundles = in_parallel(&bundles, CONNECTIONS, |&bundle| {
            let wrapped = scratch.join(format!("{}.wrapped", bundle.index()));
            let stored = self.bundle(build, bundle, &wrapped)?;
            if bundle.kind() == BundleKind::Raw {
                _ = fs::remove_file(&wrapped);
            }
            Ok::<_, Error>(stored)
        })?;
        let stored = Catalogue::store_manifest(build.manifest());
        let (stored, manifest_size) = stored.map_err(|error| self.site.fault(Kind::Manifest.folder(), error))?;
        Ok(Catalogue { manifest: self.blob(Kind::Manifest, &stored)?, manifest_size, bundles })
    }

    /// A raw asset is first made into a bundle at `wrapped`.
    fn bundle(&self, build: &Build, bundle: Bundle<'_>, wrapped: &Path) -> Result<StoredBundle, Error> {
        let path = build.bundle_file(bundle);
        let blame = Error::at::<Cause>(Path::new(&path));
        let mut file = build.open_stored(bundle)?;
        if bundle.kind() == BundleKind::Raw {
            file = wrap(&file, wrapped).map_err(Error::at(wrapped))?;
        }
        let read = |range| file.read(range);
        let stored = StoredBundle::of(build.codec(), file.size(), read).map_err(&blame)?;
        read(stored.index_range()).map_err(Cause::Io).and_then(|it| stored.open_index(&it, bundle)).map_err(&blame)?;

        // What is signed must be whole, so the very bytes that go up are the ones that are checked.
        let (check, key) = (as_stored(build.codec(), bundle), stored.file());
        self.unless_there(
            &key,
            stored.size,
            || self.has_whole(build, bundle, stored),
            || {
                let mut damage = None;
                let uploaded =
                    self.site.remote.put_with(&key, stored.size, |out| match check.copy(stored.size, read, out) {
                        Ok(()) => Ok(()),
                        Err(CopyError::Write(error)) => Err(error),
                        Err(CopyError::Read(cause)) => Err(io::Error::other(damage.insert(cause).to_string())),
                    });
                damage.map_or(uploaded.map_err(Error::from), |cause| Err(blame(cause)))
            },
        )?;
        Ok(stored)
    }

    fn has_blob(&self, key: &str, blob: Blob) -> bool {
        self.has(key, blob.size, |path| fs::read(path).is_ok_and(|bytes| blob.check(&bytes).is_ok()))
    }

    /// A bucket checks its own files, and a download would cost money. A folder's are read.
    fn has(&self, key: &str, size: u64, is_whole: impl FnOnce(&Path) -> bool) -> bool {
        self.sizes.get(key) == Some(&size) && self.site.remote.local_path(key).is_none_or(|path| is_whole(&path))
    }

    fn unless_there(
        &self,
        key: &str,
        size: u64,
        is_there: impl FnOnce() -> bool,
        upload: impl FnOnce() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let is_first = self.tally().seen.insert(key.to_owned());
        if !is_first || is_there() {
            return Ok(());
        }
        let mut tally = self.tally();
        tally.files += 1;
        tally.bytes += size;
        tally.damaged += usize::from(self.sizes.contains_key(key));
        drop(tally);
        if self.is_dry { Ok(()) } else { upload() }
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The check of a bundle as a site stores it, where a raw asset has frames too.
fn as_stored<'a>(codec: &'a Codec, bundle: Bundle<'_>) -> BundleCheck<'a> {
    BundleCheck::of_entries(codec, BundleKind::Shared, bundle.contents().map(|asset| (asset.hash(), asset.size())))
}

/// Writes a raw asset as a bundle, whose index lets players fetch only the chunks that changed.
fn wrap(raw: &SourceFile, path: &Path) -> io::Result<SourceFile> {
    let mut writer = BundleWriter::new(&Codec::default(), BufWriter::new(File::create(path)?))?;
    let read = |start, len, out: &mut Vec<u8>| raw.read(start..start + len).map(|bytes| out.extend_from_slice(&bytes));
    writer.add_streamed(raw.size(), read, |error| error)?;
    writer.finish()?;
    SourceFile::open(path)
}
