//! Lets the writers of one folder take turns.
//!
//! The lock lies in the folder, so it also holds between users and machines that share nothing else. A build deletes it
//! at its end, since all that stays in the folder ships.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use baler_common::internal::files::{self, LockMode, Stamp};

use super::Folder;
use crate::Error;

const FILE_NAME: &str = "lock";
/// How often in a row the lock's folder may vanish before that counts as a fault, and not as another build's end.
const ATTEMPTS: usize = 100;

pub(super) struct Lock {
    file: Option<File>,
    /// The folder of a build, which is tidied as the lock ends.
    output: Option<Folder>,
}

impl Lock {
    pub fn wait(folder: &Folder, on_wait: impl FnOnce()) -> Result<Self, Error> {
        let (path, mut on_wait) = (folder.state(FILE_NAME), Some(on_wait));
        fs::create_dir_all(folder.path()).map_err(Error::at(folder.path()))?;
        let mut take = || loop {
            let file = open(&path)?;
            if !files::try_lock(&file, LockMode::Exclusive)? {
                on_wait.take().into_iter().for_each(|tell| tell());
                files::lock(&file, LockMode::Exclusive)?;
            }
            if is_at(&file, &path)? {
                return io::Result::Ok(file);
            }
        };
        Ok(Self { file: Some(take().map_err(Error::at(&path))?), output: Some(folder.clone()) })
    }

    pub fn try_install(folder: &Folder) -> Result<Option<Self>, Error> {
        let path = folder.state(FILE_NAME);
        let file = files::open_lock_file(&path).map_err(Error::at(&path))?;
        let is_ours = files::try_lock(&file, LockMode::Exclusive).map_err(Error::at(&path))?;
        Ok(is_ours.then_some(Self { file: Some(file), output: None }))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let Some(folder) = &self.output else {
            // Closing the file is not enough while a child process that is being started shares it.
            return self.file.iter().for_each(|file| _ = file.unlock());
        };
        // Only empty folders go.
        _ = fs::remove_dir(folder.state("staging"));
        if folder.pointer().is_err() {
            ["bundles", "manifests"].iter().for_each(|name| _ = fs::remove_dir(folder.path().join(name)));
        }
        _ = files::remove(&folder.state(FILE_NAME));
        // On Windows, a deleted file may stay in its folder until it is closed.
        self.file = None;
        _ = fs::remove_dir(folder.state(""));
    }
}

fn open(path: &Path) -> io::Result<File> {
    let attempt = || fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| files::open_lock_file(path));
    let has_vanished = |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::AlreadyExists);
    (1..ATTEMPTS).map(|_| attempt()).find(|it| !it.as_ref().is_err_and(has_vanished)).unwrap_or_else(attempt)
}

/// Whether `file` still has its name. The build that held it before has deleted it, unless that was killed.
fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    match path.metadata().and_then(|metadata| Stamp::of_path(path, &metadata)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        stamp => Ok(stamp?.file_id() == Stamp::of_file(file)?.file_id()),
    }
}
