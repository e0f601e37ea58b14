//! Temporary files and folders. Each has a unique name and is locked while it is in use, so that a later run can tell
//! what a killed process left behind.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::lock::{LockMode, is_locked, open_lock_file, try_lock};
use super::name::{PREFIX, unique_name};
use super::rename::{remove, rename_over_open};

const LOCK_FILE: &str = "lock";
/// A file is created and then locked. An empty one that is younger than this may be between the two.
const CREATION_TIME: Duration = Duration::from_secs(60);
/// Where the file system has no locks, a file that has not changed for this long is abandoned.
const LONGEST_IDLE: Duration = Duration::from_hours(24);

/// A file that is being written, and gets its name only when it is whole. Dropping it deletes it.
#[derive(Debug)]
pub struct StagedFile {
    file: File,
    path: PathBuf,
}

/// A folder of the user's own in the system's temporary folder. Dropping it deletes it.
#[derive(Debug)]
pub struct TemporaryFolder {
    path: PathBuf,
    lock: Option<File>,
}

impl StagedFile {
    /// Starts a file in `folder`.
    pub fn create_in(folder: &Path) -> io::Result<Self> {
        let path = folder.join(unique_name());
        let file = File::options().read(true).write(true).create_new(true).open(&path)?;
        _ = try_lock(&file, LockMode::Exclusive);
        Ok(Self { file, path })
    }

    /// Starts a file in the folder of `target`.
    pub fn create_beside(target: &Path) -> io::Result<Self> {
        Self::create_in(&target.with_file_name("."))
    }

    /// The open file. On Windows, the lock keeps any other handle from reading it.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Gives it the name `target`, in place of any file or link there.
    pub fn persist(self, target: &Path) -> io::Result<()> {
        self.persist_with(|staged| rename_over_open(staged, target))
    }

    /// Lets `place` rename or link the file.
    pub fn persist_with(self, place: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        // On Windows the lock would keep readers from the file under its new name.
        if cfg!(windows) {
            _ = self.file.unlock();
        }
        place(&self.path)
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        _ = remove(&self.path);
    }
}

impl TemporaryFolder {
    /// Makes one, and clears those that killed processes left.
    pub fn create() -> io::Result<Self> {
        let parent = std::env::temp_dir();
        clear_litter(&parent);
        let mut folder = Self { path: parent.join(unique_name()), lock: None };
        let builder = &mut DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        builder.create(&folder.path)?;
        let lock = folder.lock.insert(open_lock_file(&folder.path.join(LOCK_FILE))?);
        _ = try_lock(lock, LockMode::Exclusive);
        // A lock file with content is past its creation.
        lock.set_len(1)?;
        Ok(folder)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        self.lock = None;
        _ = fs::remove_dir_all(&self.path);
    }
}

/// Replaces the file at `path` in one step, and clears what an earlier attempt left beside it.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    clear_litter(&path.with_file_name("."));
    let staged = StagedFile::create_beside(path)?;
    staged.file().write_all(bytes)?;
    staged.persist(path)
}

/// Deletes the temporary files and folders in `folder` that no process uses any more, as far as it can.
pub fn clear_litter(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())) {
        let path = entry.path();
        match entry.file_type() {
            Ok(kind) if kind.is_file() && is_abandoned(&path) => _ = fs::remove_file(path),
            Ok(kind) if kind.is_dir() && is_abandoned(&path.join(LOCK_FILE)) => _ = fs::remove_dir_all(path),
            _ => {}
        }
    }
}

fn is_abandoned(path: &Path) -> bool {
    let Ok(metadata) = path.symlink_metadata().and_then(|it| Ok((it.is_file(), it.len(), it.modified()?))) else {
        return false;
    };
    let (is_file, len, idle) = (metadata.0, metadata.1, metadata.2.elapsed().unwrap_or_default());
    is_file && (len > 0 || idle > CREATION_TIME) && is_locked(path).map_or(idle > LONGEST_IDLE, |locked| !locked)
}
