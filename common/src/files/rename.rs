//! Renames and deletes that outlast another program's hold on a file, as Windows needs.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

use super::name::unique_name;

/// How long a virus scanner or an indexer may hold a file.
const SCANNER_WAIT: Duration = Duration::from_secs(5);
const BRIEF_WAIT: Duration = Duration::from_millis(200);

const ACCESS_DENIED: i32 = 5;
const SHARING_VIOLATION: i32 = 32;
const LOCK_VIOLATION: i32 = 33;

/// Replaces `to` in one step, so that it is never absent.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    retry(SCANNER_WAIT, || fs::rename(from, to))
}

/// As [`rename`], for a `to` that a running game may keep open or mapped.
///
/// Windows may refuse to replace such a file, but lets it move. So it goes beside `from` as litter, and `to` is absent
/// for a moment.
pub fn rename_over_open(from: &Path, to: &Path) -> io::Result<()> {
    match retry(BRIEF_WAIT, || fs::rename(from, to)) {
        Err(error) if is_held(&error) && to.is_file() => {
            let aside = from.with_file_name(unique_name());
            rename(to, &aside)?;
            rename(from, to).inspect_err(|_| drop(rename(&aside, to)))?;
            _ = fs::remove_file(aside);
            Ok(())
        }
        Err(error) if is_held(&error) => rename(from, to),
        result => result,
    }
}

/// Moves a file, also to another file system. It is whole at `to` before it is gone from `from`.
pub fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    retry(BRIEF_WAIT, || fs::rename(from, to)).or_else(|_| fs::copy(from, to).and_then(|_| remove(from)))
}

/// Deletes a file. One that is gone already is no error.
pub fn remove(path: &Path) -> io::Result<()> {
    // Windows may keep the name of a deleted file taken for as long as anyone has it open.
    let aside = cfg!(windows)
        .then(|| path.with_file_name(unique_name()))
        .filter(|it| path.is_file() && fs::rename(path, it).is_ok());
    match retry(BRIEF_WAIT, || fs::remove_file(aside.as_deref().unwrap_or(path))) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Makes the names in a folder outlast a power cut, as far as the file system can.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    // Windows cannot open a folder, and journals renames by itself.
    if cfg!(windows) {
        return Ok(());
    }
    match File::open(path)?.sync_all() {
        // SMB shares, some FUSE mounts and Android's shared storage cannot sync a folder.
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
        #[cfg(unix)]
        Err(error) if matches!(error.raw_os_error(), Some(libc::EBADF | libc::ENOTSUP | libc::ENOTTY)) => Ok(()),
        result => result,
    }
}

fn retry(patience: Duration, mut attempt: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let (mut started, mut pause) = (None, Duration::from_millis(1));
    loop {
        match attempt() {
            Err(error) if is_held(&error) && started.get_or_insert_with(Instant::now).elapsed() < patience => {
                std::thread::sleep(pause);
                pause = (pause * 2).min(Duration::from_millis(100));
            }
            result => return result,
        }
    }
}

fn is_held(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION))
}
