//! Switches an output folder from one whole build to the next, and clears old ones away.
//!
//! Before a release's files are moved into an install, a receipt in `.baler/receipts/` lists them. Only listed files are
//! ever deleted, and a writer that is killed leaves nothing that the next cannot find. A builder's output can keep no
//! receipts, so `clear.rs` is for that.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Disk, Folder, Lock, POINTER_FILE, Pointer, Replacement, list};
use baler_common::internal::files;

use crate::{Error, Hash, Manifest};

/// The right to change an output folder.
pub struct FolderWriter {
    folder: Folder,
    disk: Disk,
    _lock: Lock,
}

impl FolderWriter {
    pub(super) fn new(folder: Folder, disk: Disk, lock: Lock) -> Result<Self, Error> {
        for path in [folder.state("staging"), folder.0.join("bundles"), folder.0.join("manifests")] {
            disk.make_folder(&path)?;
        }
        let writer = Self { folder, disk, _lock: lock };
        writer.clear_staging();
        Ok(writer)
    }

    /// The folder that is held.
    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// A place to write a file before it has its name. What is not moved away is deleted.
    pub fn staging(&self, name: &str) -> PathBuf {
        self.folder.state("staging").join(name)
    }

    /// Replaces `path`, which is in this folder, with `bytes` in one step, unless it holds them already.
    pub fn replace(&self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        self.prepare(path, bytes)?.map_or(Ok(()), Replacement::finish)
    }

    /// Does all of [`replace`](Self::replace) but the last rename. `None` if there is nothing to change.
    pub fn prepare(&self, path: &Path, bytes: &[u8]) -> Result<Option<Replacement>, Error> {
        let has_len = || path.metadata().is_ok_and(|metadata| metadata.len() == bytes.len() as u64);
        if has_len() && fs::read(path).is_ok_and(|stored| stored == bytes) {
            return Ok(None);
        }
        let staged = self.staging(&format!("next-{}", path.file_name().unwrap_or_default().to_string_lossy()));
        self.disk.prepare(staged, path, bytes).map(Some)
    }

    /// Moves a new build's files in, and readies its pointer: finishing that makes it the current build.
    ///
    /// `staged` pairs each new bundle's staging path with its [`Pointer::bundle_file`]. The other bundles must be
    /// there already.
    pub fn add_build<'a>(
        &self,
        pointer: &Pointer,
        manifest: &Manifest,
        staged: impl IntoIterator<Item = (impl AsRef<Path>, &'a str)>,
    ) -> Result<Option<Replacement>, Error> {
        self.add_manifest(pointer, manifest)?;
        for (from, file) in staged {
            self.disk.place(from.as_ref(), &self.folder.0.join(file))?;
        }
        self.prepare(&self.folder.0.join(POINTER_FILE), pointer.to_text().as_bytes())
    }

    /// Adds a build's manifest. In a builder's output, that comes before its bundles.
    pub fn add_manifest(&self, pointer: &Pointer, manifest: &Manifest) -> Result<(), Error> {
        // An equal manifest is left in place: readers hold their locks on that very file.
        self.replace(&self.folder.0.join(pointer.manifest_file()), manifest.as_bytes())
    }

    /// Writes a release's receipt in an install, after which its bundles may be moved in.
    pub fn write_receipt(&self, pointer: &Pointer, manifest: &Manifest) -> Result<(), Error> {
        let files = manifest.bundles().map(|bundle| pointer.bundle_file(bundle)).chain([pointer.manifest_file()]);
        let receipt = self.folder.state("receipts").join(receipt_name(pointer));
        self.replace(&receipt, files.map(|file| file + "\n").collect::<String>().as_bytes())
    }

    /// Adds the manifest of a build whose bundles are in place, and readies its pointer, which is stored as `text`.
    pub fn prepare_pointer(
        &self,
        pointer: &Pointer,
        manifest: &Manifest,
        text: &str,
    ) -> Result<Option<Replacement>, Error> {
        self.disk.sync_folder(&self.folder.0.join("bundles"))?;
        self.add_manifest(pointer, manifest)?;
        self.prepare(&self.folder.0.join(POINTER_FILE), text.as_bytes())
    }

    /// Deletes the files of an install's builds that are neither in `keep` nor in use. What cannot go now is tried next time.
    pub fn clear_builds_but(&self, keep: &[&Pointer]) {
        let receipts = list(&self.folder.state("receipts")).into_iter();
        let receipts: Vec<(Pointer, PathBuf)> = receipts.filter_map(|path| Some((build_of(&path)?, path))).collect();
        if receipts.iter().all(|(build, _)| keep.contains(&build)) {
            return;
        }
        let (mut kept, mut old) = (String::new(), Vec::new());
        for (build, receipt) in receipts {
            let is_needed = keep.contains(&&build) || self.is_in_use(&build);
            match fs::read(&receipt).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()) {
                Ok(files) if is_needed => kept.push_str(&files),
                Ok(files) => old.push((receipt, files)),
                // Any old file might be one that this build shares.
                Err(_) if is_needed => return,
                Err(_) => {}
            }
        }
        let kept: HashSet<&str> = kept.lines().collect();
        for (receipt, files) in &old {
            let unneeded = files.lines().filter(|file| !kept.contains(file) && is_build_file(file));
            if unneeded.filter(|file| !self.disk.remove(&self.folder.0.join(file))).count() == 0 {
                self.disk.remove(receipt);
            }
        }
    }

    /// A reader that locks the manifest after this has looked finds that the pointer has moved on, and follows it.
    fn is_in_use(&self, build: &Pointer) -> bool {
        // In doubt the files stay: a game may be reading them.
        files::is_locked(&self.folder.0.join(build.manifest_file())).unwrap_or(true)
    }

    fn clear_staging(&self) {
        self.disk.empty(&self.folder.state("staging"));
    }
}

impl Drop for FolderWriter {
    fn drop(&mut self) {
        self.clear_staging();
    }
}

fn receipt_name(pointer: &Pointer) -> String {
    format!("{}-{}", pointer.manifest, pointer.encoding)
}

/// The build that a receipt is for. A stray file, such as `.DS_Store`, is for none.
fn build_of(receipt: &Path) -> Option<Pointer> {
    let (manifest, encoding) = receipt.file_name()?.to_str()?.split_once('-')?;
    Some(Pointer::new(Hash::from_hex(manifest)?, encoding))
}

/// A damaged receipt must not lead a deletion out of the two folders.
fn is_build_file(file: &str) -> bool {
    let name = file.strip_prefix("bundles/").or_else(|| file.strip_prefix("manifests/"));
    name.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)))
}
