//! A build's output folder.
//!
//! ```text
//! current.baler               the pointer: the only file that is ever replaced
//! manifests/HASH.manifest     readers hold a shared lock on the one that they use
//! bundles/NAME-HASH.bale
//! .baler/                     an install's state; in a builder's output, only a running build's lock and staging
//! ```

mod clear;
mod disk;
mod lock;
mod pointer;
mod retired;
mod state;
mod writer;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

pub use disk::{Disk, DiskFile, Operation, Replacement, list};
pub use pointer::{POINTER_FILE, Pointer};
pub use retired::open_bundle_file;
pub use state::{CACHE_VARIABLE, state_folders, state_roots};
pub use writer::FolderWriter;

use crate::{Cause, ContentKey, Error, Manifest, limits};
use baler_common::internal::files::{self, LockMode};
use lock::Lock;

/// The line of a pointer that [`Folder::is_partial`] looks for.
pub(crate) const PARTIAL: &str = "bundles some";

/// An output folder, which need not exist yet.
#[derive(Debug, Clone)]
pub struct Folder(PathBuf);

/// One build of a folder, marked as in use: while this lives, [`open_bundle_file`] finds its bundles.
#[derive(Debug)]
pub struct Pin {
    pointer: Pointer,
    path: PathBuf,
    file: File,
    _registration: Option<File>,
}

impl Folder {
    /// The folder at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The path of one of the writer's own files.
    pub fn state(&self, name: &str) -> PathBuf {
        self.0.join(".baler").join(name)
    }

    /// Whether it holds a published site. That has bundles in the same place, which a writer would clear away.
    pub fn is_site(&self) -> bool {
        list(&self.0.join("channels")).iter().any(|file| file.extension().is_some_and(|it| it == "release"))
    }

    /// Whether a build or an update has written to it.
    pub fn is_build(&self) -> bool {
        [".baler", POINTER_FILE].iter().any(|name| self.0.join(name).exists())
    }

    /// Whether it holds anything but dot files and what a file manager leaves.
    pub fn holds_files(&self) -> bool {
        self.holds_files_but(&[])
    }

    /// Whether it holds files but no build, and those are not what an unfinished build leaves.
    pub fn holds_only_foreign_files(&self) -> bool {
        let was_written = self.is_build() || !self.manifests().is_empty();
        !self.0.join(POINTER_FILE).exists()
            && self.holds_files_but(if was_written { &["bundles", "manifests"] } else { &[] })
    }

    fn holds_files_but(&self, own: &[&str]) -> bool {
        let is_incidental = |name: &str| {
            name.starts_with('.') || ["thumbs.db", "desktop.ini", "lost+found"].contains(&&*name.to_lowercase())
        };
        let is_foreign = |name: &str| !is_incidental(name) && !own.contains(&name);
        list(&self.0).iter().any(|path| is_foreign(&path.file_name().unwrap_or_default().to_string_lossy()))
    }

    /// Which build it holds now.
    pub fn pointer(&self) -> Result<Pointer, Error> {
        let path = self.0.join(POINTER_FILE);
        let mut bytes = Vec::with_capacity(256);
        match File::open(&path).and_then(|file| file.take(Pointer::MAX_LEN).read_to_end(&mut bytes)) {
            Ok(_) => Pointer::parse(&bytes).map_err(Error::at(&path)),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::new(path, error)),
            Err(_) if self.0.is_dir() => Err(Error::new(&self.0, Cause::NotA("build: it holds no `current.baler`"))),
            Err(error) => Err(Error::new(&self.0, error)),
        }
    }

    /// Whether it is an install that is not meant to hold every bundle of its release.
    pub fn is_partial(&self) -> bool {
        self.pointer_text().is_some_and(|text| text.lines().any(|line| line.trim() == PARTIAL))
    }

    fn pointer_text(&self) -> Option<String> {
        std::io::read_to_string(File::open(self.0.join(POINTER_FILE)).ok()?.take(Pointer::MAX_LEN)).ok()
    }

    /// Opens the current manifest's file, and marks its build as in use.
    pub fn pin(&self) -> Result<Pin, Error> {
        let mut pointer = self.pointer()?;
        loop {
            let pin = self.pin_build(pointer.clone());
            // A writer may have switched, and cleared the old build away, before the lock was taken.
            let latest = self.pointer()?;
            if latest == pointer {
                return pin;
            }
            pointer = latest;
        }
    }

    /// As [`pin`](Self::pin), for a build that need not be the current one.
    pub fn pin_build(&self, pointer: Pointer) -> Result<Pin, Error> {
        let path = self.0.join(pointer.manifest_file());
        let file = File::open(&path).map_err(Error::at(&path))?;
        // Some file systems have no locks. Reading works there all the same.
        _ = files::lock(&file, LockMode::Shared);
        let len = file.metadata().map_err(Error::at(&path))?.len();
        Cause::within(len, limits::MANIFEST_SIZE, "bytes in a manifest").map_err(Error::at(&path))?;
        let _registration = retired::register_reader(&self.0, pointer.manifest);
        Ok(Pin { pointer, path, file, _registration })
    }

    /// Makes the folder if need be, and takes the right to build into it. If another writer has that, this calls
    /// `on_wait` and waits. The writer leaves no file of its own behind.
    pub fn lock(&self, on_wait: impl FnOnce()) -> Result<FolderWriter, Error> {
        FolderWriter::new(self.clone(), Disk::default(), Lock::wait(self, on_wait)?)
    }

    /// Takes the right to change an install, on the given disk. `None` if another writer has the folder.
    pub fn try_lock(&self, disk: &Disk) -> Result<Option<FolderWriter>, Error> {
        disk.make_folder(&self.state("receipts"))?;
        Lock::try_install(self)?.map(|lock| FolderWriter::new(self.clone(), disk.clone(), lock)).transpose()
    }
}

impl Drop for Pin {
    /// Closing the file is not enough while a child process that is being started shares it.
    fn drop(&mut self) {
        _ = self.file.unlock();
    }
}

impl Pin {
    /// The build that is pinned.
    pub fn pointer(&self) -> &Pointer {
        &self.pointer
    }

    /// The manifest's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The manifest's file, to read or to map.
    pub fn file(&self) -> &File {
        &self.file
    }
}

impl Manifest {
    /// Opens the current manifest of a build's output folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with_keys(folder, &[])
    }

    /// The same, for a build that may be encrypted with one of `keys`.
    pub fn open_with_keys(folder: impl AsRef<Path>, keys: &[ContentKey]) -> Result<Self, Error> {
        let pin = Folder::new(folder.as_ref()).pin()?;
        let mut bytes = Vec::new();
        pin.file().read_to_end(&mut bytes).map_err(Error::at(pin.path()))?;
        pin.pointer().open_manifest(bytes.into(), keys).map_err(Error::at(pin.path()))
    }
}
