use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use baler_common::internal::files::{self, LockMode};

use super::SaveError;

const LOCK: &str = "saves.lock";

/// A flat set of named files. Saves are built from these steps so that a failure or a crash at any
/// of them loses nothing. Names hold only `a-z`, `0-9`, `_`, `-` and `.`.
pub trait Storage {
    /// The file's bytes, or `None` if there is no such file.
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>>;

    /// Creates or overwrites a file. A failure may leave part of it.
    fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<()>;

    /// Returns once the file's bytes would survive a power cut.
    fn sync(&mut self, name: &str) -> io::Result<()>;

    /// Gives a file a new name, atomically and lastingly, replacing any file that has it.
    fn rename(&mut self, from: &str, to: &str) -> io::Result<()>;

    /// Removes a file, and says whether there was one.
    fn remove(&mut self, name: &str) -> io::Result<bool>;

    /// The names of all files, in any order.
    fn list(&self) -> io::Result<Vec<String>>;

    /// How error messages refer to a file.
    fn describe(&self, name: &str) -> String {
        name.to_owned()
    }
}

/// Files in one folder, which it has to itself until it is dropped or its process ends.
#[derive(Debug)]
pub struct FolderStorage {
    folder: PathBuf,
    lock: File,
}

impl FolderStorage {
    /// Creates `folder` if need be, and locks it. While another storage has it, as when the game is
    /// started twice, this is [`SaveError::InUse`]: each would overwrite the other's progress.
    pub fn open(folder: impl Into<PathBuf>) -> Result<Self, SaveError> {
        let folder = folder.into();
        let (name, path) = (|| folder.display().to_string(), folder.join(LOCK));
        let failed = |action, source| SaveError::Storage { action, file: name(), source };
        let lock = fs::create_dir_all(&folder).and_then(|()| files::open_lock_file(&path));
        let lock = lock.map_err(|source| failed("open", source))?;
        match files::try_lock(&lock, LockMode::Exclusive) {
            Ok(false) => Err(SaveError::InUse(name())),
            // A platform without locks must still be able to save.
            Err(source) if source.kind() != ErrorKind::Unsupported => Err(failed("lock", source)),
            _ => Ok(Self { folder, lock }),
        }
    }
}

impl Drop for FolderStorage {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started shares the file.
        _ = self.lock.unlock();
    }
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

impl Storage for FolderStorage {
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        unless_missing(fs::read(self.folder.join(name)))
    }

    fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        fs::write(self.folder.join(name), bytes)
    }

    fn sync(&mut self, name: &str) -> io::Result<()> {
        // Windows flushes only through a handle that may write.
        OpenOptions::new().write(true).open(self.folder.join(name))?.sync_all()
    }

    fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        files::rename(&self.folder.join(from), &self.folder.join(to))?;
        files::sync_folder(&self.folder.join("."))
    }

    fn remove(&mut self, name: &str) -> io::Result<bool> {
        let path = self.folder.join(name);
        let was_there = unless_missing(path.symlink_metadata())?.is_some();
        files::remove(&path).map(|()| was_there)
    }

    fn list(&self) -> io::Result<Vec<String>> {
        let entries = unless_missing(fs::read_dir(self.folder.join(".")))?.into_iter().flatten();
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    fn describe(&self, name: &str) -> String {
        self.folder.join(name).display().to_string()
    }
}
