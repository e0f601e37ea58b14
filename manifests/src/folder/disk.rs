//! Every change to an output folder goes through here, so that it can be synced, and a test can make it fail.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use baler_common::internal::files;

use crate::Error;

/// One change to a disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation<'a> {
    /// A folder is made.
    MakeFolder,
    /// A file is created, or opened to be added to.
    Create,
    /// Bytes are written.
    Write,
    /// A file or a folder is synced.
    Sync,
    /// A file gets this path.
    Rename {
        /// Its name before.
        from: &'a Path,
    },
    /// A file is deleted.
    Remove,
}

type Watcher = dyn Fn(Operation<'_>, &Path) -> io::Result<()> + Send + Sync;

/// Makes changes. The default one never syncs.
#[derive(Clone, Default)]
pub struct Disk {
    is_synced: bool,
    watcher: Option<Arc<Watcher>>,
    room: Option<u64>,
}

/// A file that is being written.
pub struct DiskFile {
    disk: Disk,
    path: PathBuf,
    file: File,
}

/// New content for a file, which is written but not yet in place.
#[must_use]
pub struct Replacement {
    disk: Disk,
    staged: PathBuf,
    path: PathBuf,
}

impl Disk {
    /// A disk whose changes outlast a power cut.
    pub fn synced() -> Self {
        Self { is_synced: true, ..Self::default() }
    }

    /// Asks `watcher` before each change, which fails if it does. A write that fails so is half made.
    pub fn watched(self, watcher: impl Fn(Operation<'_>, &Path) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// Claims to have this much free space.
    pub fn with_room(self, bytes: u64) -> Self {
        Self { room: Some(bytes), ..self }
    }

    /// Makes a folder and those above it.
    pub fn make_folder(&self, path: &Path) -> Result<(), Error> {
        if path.is_dir() {
            return Ok(());
        }
        self.run(Operation::MakeFolder, path, || fs::create_dir_all(path))
    }

    /// Starts a file anew.
    pub fn create(&self, path: &Path) -> Result<DiskFile, Error> {
        let file = self.run(Operation::Create, path, || File::create(path))?;
        Ok(DiskFile { disk: self.clone(), path: path.to_owned(), file })
    }

    /// Goes on with a file, or starts it.
    pub fn append(&self, path: &Path) -> Result<DiskFile, Error> {
        let file = self.run(Operation::Create, path, || File::options().create(true).append(true).open(path))?;
        Ok(DiskFile { disk: self.clone(), path: path.to_owned(), file })
    }

    /// Opens a file to be written from `offset`, or starts it.
    pub fn write_at(&self, path: &Path, offset: u64) -> Result<DiskFile, Error> {
        let open = || {
            let mut file = File::options().create(true).truncate(false).write(true).open(path)?;
            file.seek(SeekFrom::Start(offset)).map(|_| file)
        };
        Ok(DiskFile { file: self.run(Operation::Create, path, open)?, disk: self.clone(), path: path.to_owned() })
    }

    /// Makes many files or many folders last, which all lie in `top`. Linux does that in one step. Other systems
    /// `sync` each, and are quicker if they are asked for several at once.
    pub fn sync_all(
        &self,
        top: &Path,
        paths: &[PathBuf],
        sync: fn(&Self, &Path) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !self.is_synced {
            return Ok(());
        }
        if files::sync_file_system(top).map_err(Error::at(top))? {
            return paths.iter().try_for_each(|path| self.run(Operation::Sync, path, || Ok(())));
        }
        std::thread::scope(|scope| {
            let shares = paths.chunks(paths.len().div_ceil(16).max(64));
            let threads = Vec::from_iter(shares.map(|it| scope.spawn(|| it.iter().try_for_each(|it| sync(self, it)))));
            threads.into_iter().try_for_each(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// How many more bytes may be written in `folder`, if that is known.
    pub fn free_space(&self, folder: &Path) -> Option<u64> {
        self.room.or_else(|| files::free_space(folder))
    }

    /// Gives a finished file its name. Its bytes reach the disk first; the name does with its folder.
    pub fn place(&self, from: &Path, to: &Path) -> Result<(), Error> {
        self.sync_file(from)?;
        self.run(Operation::Rename { from }, to, || files::rename_over_open(from, to))
    }

    /// Writes `bytes` to `staged`, ready to take the place of `path`.
    pub fn prepare(&self, staged: PathBuf, path: &Path, bytes: &[u8]) -> Result<Replacement, Error> {
        self.create(&staged)?.write_all(bytes).map_err(Error::at(path))?;
        self.sync_file(&staged)?;
        Ok(Replacement { disk: self.clone(), staged, path: path.to_owned() })
    }

    /// Makes the names in a folder last.
    pub fn sync_folder(&self, path: &Path) -> Result<(), Error> {
        if self.is_synced { self.run(Operation::Sync, path, || files::sync_folder(path)) } else { Ok(()) }
    }

    /// Deletes a file. Returns whether it is gone.
    pub fn remove(&self, path: &Path) -> bool {
        self.run(Operation::Remove, path, || files::remove(path)).is_ok()
    }

    /// Deletes the files in a folder, as far as it can.
    pub fn empty(&self, folder: &Path) {
        for path in list(folder) {
            self.remove(&path);
        }
    }

    /// Makes a file's bytes last.
    pub fn sync_file(&self, path: &Path) -> Result<(), Error> {
        let sync = || File::options().write(true).open(path)?.sync_all();
        if self.is_synced { self.run(Operation::Sync, path, sync) } else { Ok(()) }
    }

    fn ask(&self, operation: Operation<'_>, path: &Path) -> io::Result<()> {
        self.watcher.as_ref().map_or(Ok(()), |watcher| watcher(operation, path))
    }

    /// Makes any other change, with `act`.
    pub fn run<T>(
        &self,
        operation: Operation<'_>,
        path: &Path,
        act: impl FnOnce() -> io::Result<T>,
    ) -> Result<T, Error> {
        self.ask(operation, path).and_then(|()| act()).map_err(Error::at(path))
    }
}

impl Replacement {
    /// Replaces the file in one step.
    pub fn finish(self) -> Result<(), Error> {
        let Self { disk, staged, path } = &self;
        disk.run(Operation::Rename { from: staged }, path, || files::rename(staged, path))?;
        path.parent().map_or(Ok(()), |folder| disk.sync_folder(folder))
    }
}

impl Write for DiskFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Err(fault) = self.disk.ask(Operation::Write, &self.path) {
            self.file.write_all(&bytes[..bytes.len() / 2])?;
            return Err(fault);
        }
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What is in a folder. One that cannot be read counts as empty.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
