//! Opens the store at a location, and gives each failure its place.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use baler_loader::internal::without_secrets;

use super::error::{self, Fault, RemoteError, RemoteErrorKind};
use super::folder::Folder;
use super::store::{Listed, Purpose, Store, Version};

type Result<T, E = RemoteError> = std::result::Result<T, E>;

/// A folder, or a prefix in a bucket. Threads may share it.
pub(crate) struct Remote {
    /// As messages show it.
    location: String,
    store: Box<dyn Store>,
}

impl Remote {
    /// Takes a folder's path, `s3://BUCKET/PREFIX` or, to read a site, its URL. Nothing is made or contacted yet.
    pub fn open(location: impl AsRef<Path>, purpose: Purpose) -> Result<Self> {
        let (path, typed) = (location.as_ref(), location.as_ref().to_string_lossy());
        let store: Result<Box<dyn Store>, Fault> = match typed.trim().split_once("://") {
            None => Ok(Box::new(Folder::new(path.to_owned(), purpose))),
            #[cfg(feature = "s3")]
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("s3") => super::s3::open(rest, purpose),
            #[cfg(not(feature = "s3"))]
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("s3") => {
                Err(error::settings("Baler was built without its `s3` feature"))
            }
            #[cfg(feature = "publish")]
            Some((scheme, rest)) if super::web::is_scheme(scheme) && matches!(purpose, Purpose::Site(_)) => {
                super::web::open(scheme, rest)
            }
            Some(_) => Err(error::read_only()),
        };
        let location = without_secrets(typed.trim());
        match store {
            Ok(store) => Ok(Self { location, store }),
            Err(fault) => Err(RemoteError::new(location, fault)),
        }
    }

    /// What messages call `key`.
    pub fn describe(&self, key: &str) -> String {
        format!("{}/{key}", self.location.trim_end_matches('/'))
    }

    /// A file of at most `limit` bytes, if it exists.
    pub fn get(&self, key: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        Ok(self.get_into(key, limit, &mut bytes)?.then_some(bytes))
    }

    /// Streams a file of at most `limit` bytes into `out`. Returns whether it exists.
    pub fn get_into(&self, key: &str, limit: u64, out: &mut dyn Write) -> Result<bool> {
        Ok(self.at(key, |store| store.read(key, limit, out))?.is_some())
    }

    /// Writes a file whose key always stands for these bytes.
    pub fn put(&self, key: &str, bytes: &[u8]) -> Result<()> {
        self.put_with(key, bytes.len() as u64, |out| out.write_all(bytes))
    }

    /// As [`put`](Self::put), streamed from `path`.
    pub fn put_file(&self, key: &str, path: &Path) -> Result<()> {
        let file = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (size, mut file) = file.map_err(|error| RemoteError::new(path.display().to_string(), error::io(error)))?;
        self.put_with(key, size, |out| io::copy(&mut file, out).map(drop))
    }

    /// As [`put`](Self::put), for `size` bytes that `fill` writes. If it fails, nothing is stored.
    pub fn put_with(&self, key: &str, size: u64, mut fill: impl FnMut(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.at(key, |store| store.write(key, size, &mut fill))
    }

    pub fn exists(&self, key: &str) -> Result<bool> {
        self.at(key, |store| store.exists(key))
    }

    /// Whether `folder` holds a file at any depth.
    pub fn holds_any(&self, folder: &str) -> Result<bool> {
        self.at(folder, |store| store.holds_any(folder))
    }

    /// Deletes what interrupted writes have left in `folder`, as far as it can.
    pub fn clear_litter(&self, folder: &str) {
        self.store.clear_litter(folder);
    }

    fn at<T>(&self, key: &str, call: impl FnOnce(&dyn Store) -> Result<T, Fault>) -> Result<T> {
        let is_plain = !key.contains(['\\', ':']) && baler_manifest::format::check_name(key).is_ok();
        let result = if is_plain { call(&*self.store) } else { Err(error::settings("not a plain path")) };
        result.map_err(|fault| RemoteError::new(self.describe(key), fault))
    }
}

#[cfg_attr(not(feature = "publish"), expect(dead_code, reason = "a cache needs none of these"))]
impl Remote {
    /// As [`get`](Self::get), with what [`swap`](Self::swap) needs.
    pub fn get_versioned(&self, key: &str, limit: u64) -> Result<Option<(Vec<u8>, Version)>> {
        let mut bytes = Vec::new();
        let version = self.at(key, |store| store.read(key, limit, &mut bytes))?;
        Ok(version.map(|version| (bytes, version)))
    }

    /// Replaces a file if it is still `seen`, where `None` is absent. Returns whether it did.
    pub fn swap(&self, key: &str, seen: Option<&Version>, bytes: &[u8]) -> Result<bool> {
        self.at(key, |store| store.swap(key, seen, bytes))
    }

    /// Fails if the store ignores the conditions of a [`swap`](Self::swap). `key` is an empty file that exists.
    pub fn check_conditional_writes(&self, key: &str) -> Result<()> {
        let other = Version(format!("\"{}\"", "0".repeat(32)));
        if self.swap(key, None, b"")? || self.swap(key, Some(&other), b"")? {
            let why = "the store ignores conditional writes (`If-Match` and `If-None-Match`), so publishers could lose \
                       each other's releases; publish to a folder, and copy that to the store";
            return Err(RemoteError::new(self.location.clone(), (RemoteErrorKind::Unsupported, why.into())));
        }
        Ok(())
    }

    /// All files under `folder`, at any depth, sorted by key.
    pub fn list(&self, folder: &str) -> Result<Vec<Listed>> {
        let mut files = self.at(folder, |store| store.list(folder))?;
        files.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        Ok(files)
    }

    /// A file that is already gone is no error.
    pub fn delete(&self, key: &str) -> Result<()> {
        self.at(key, |store| store.delete(key))
    }

    /// Where the file lies, if it is on a disk.
    pub fn local_path(&self, key: &str) -> Option<PathBuf> {
        self.store.local_path(key)
    }
}
