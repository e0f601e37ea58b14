//! An install in a folder on disk.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::Arc;

use baler_common::internal::files::{self, LockMode};
use baler_manifest::format::{DiskFile, FolderWriter, Pointer, Replacement, list};
use baler_manifest::{Bundle, ContentKey, Manifest};

use super::layout::StagedBundle;
use super::native::Native;
use super::sweep::sweep;
use crate::internal::ShippedBuild;
use crate::update::Result;
use crate::update::core::{SavedSelection, Storage, Transaction, Unpacker, paths};
use crate::update::error::Error;
use crate::{Build, SourceFile};

const STARTS_LOCK: &str = ".baler/starts.lock";

pub(crate) struct FolderTransaction<'a> {
    native: &'a Native,
    writer: FolderWriter,
}

impl Storage for Native {
    type Scope = SavedSelection;
    type File = DiskFile;
    type Transaction<'a> = FolderTransaction<'a>;

    fn describe(&self, path: &str) -> String {
        self.path(path).display().to_string()
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        fs::read(self.path(path)).ok()
    }

    fn len(&self, path: &str) -> u64 {
        self.path(path).metadata().map_or(0, |metadata| metadata.len())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let name = |path: PathBuf| Some(format!("{folder}/{}", path.file_name()?.to_str()?));
        list(&self.path(folder)).into_iter().filter_map(name).collect()
    }

    fn open(&self, path: &str) -> Result<SourceFile> {
        SourceFile::open(self.path(path)).map_err(self.blame(path))
    }

    fn open_build(&self, keys: &[ContentKey]) -> Option<Build> {
        Build::open_with_keys(self.folder.path(), keys).ok()
    }

    fn shipped(&self) -> Option<&ShippedBuild> {
        self.shipped.as_ref()
    }

    fn unpacker(&self, manifest: &Manifest) -> Option<Arc<dyn Unpacker>> {
        self.plain_files.release(manifest).map(|release| release as _)
    }

    fn draw_number(&self) -> Option<u64> {
        // The system seeds each `RandomState`.
        Some(RandomState::new().hash_one(()))
    }

    fn create(&self, path: &str) -> Result<DiskFile> {
        self.disk.create(&self.path(path)).map_err(Error::on_disk)
    }

    fn append(&self, path: &str) -> Result<DiskFile> {
        self.disk.append(&self.path(path)).map_err(Error::on_disk)
    }

    fn place(&self, from: &str, to: &str) -> Result<()> {
        self.disk.place(&self.path(from), &self.path(to)).map_err(Error::on_disk)
    }

    fn place_bundle(&self, bundle: Bundle<'_>, from: &str, to: &str) -> Result<()> {
        self.layout.store(StagedBundle { disk: &self.disk, bundle, from: self.path(from), to: self.path(to) })
    }

    fn remove(&self, path: &str) {
        self.disk.remove(&self.path(path));
    }

    /// Some file systems have no locks, and a game starts there all the same.
    fn lock_starts(&self) -> impl Sized {
        let file = files::open_lock_file(&self.path(STARTS_LOCK)).ok();
        file.filter(|file| files::lock(file, LockMode::Exclusive).is_ok())
    }

    fn try_begin(&self) -> Result<Option<FolderTransaction<'_>>> {
        let Some(writer) = self.folder.try_lock(&self.disk).map_err(Error::on_disk)? else { return Ok(None) };
        for folder in [paths::DOWNLOADS, paths::RELEASES] {
            self.disk.make_folder(&self.path(folder)).map_err(Error::on_disk)?;
        }
        Ok(Some(FolderTransaction { native: self, writer }))
    }
}

impl Transaction for FolderTransaction<'_> {
    fn replace(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.writer.replace(&self.native.path(path), bytes).map_err(Error::on_disk)
    }

    fn write_receipt(&self, pointer: &Pointer, manifest: &Manifest) -> Result<()> {
        self.writer.write_receipt(pointer, manifest).map_err(Error::on_disk)
    }

    fn switch(&self, pointer: &Pointer, manifest: &Manifest, text: &str) -> Result<()> {
        self.native.plain_files.forget();
        let next = self.writer.prepare_pointer(pointer, manifest, text);
        next.and_then(|next| next.map_or(Ok(()), Replacement::finish)).map_err(Error::on_disk)
    }

    fn sweep(&self, keys: &[ContentKey]) {
        sweep(self.native, &self.writer, keys);
    }
}
