//! Locks on whole files, which end when the file is closed or its process dies.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

/// Whether others may hold the same lock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LockMode {
    /// Any number of holders. On NFS the file must be open for reading.
    Shared,
    /// One holder. On NFS the file must be open for writing.
    Exclusive,
}

/// Opens or creates a file that exists only to be locked, in either mode.
pub fn open_lock_file(path: &Path) -> io::Result<File> {
    File::options().create(true).truncate(false).read(true).write(true).open(path)
}

/// Waits for the lock.
pub fn lock(file: &File, mode: LockMode) -> io::Result<()> {
    request(file, mode, true)
}

/// Returns whether it got the lock.
pub fn try_lock(file: &File, mode: LockMode) -> io::Result<bool> {
    match request(file, mode, false) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(false),
        result => result.map(|()| true),
    }
}

/// Whether anyone holds a lock on the file at `path`. An error means that this cannot be told, not that no one does.
pub fn is_locked(path: &Path) -> io::Result<bool> {
    // A read-only file can still be locked everywhere but on NFS.
    match File::options().read(true).write(true).open(path).or_else(|_| File::open(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        file => try_lock(&file?, LockMode::Exclusive).map(|is_ours| !is_ours),
    }
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "`File::lock` is unsupported on Android, although the system has `flock`")]
fn request(file: &File, mode: LockMode, waits: bool) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    let operation = match mode {
        LockMode::Shared => libc::LOCK_SH,
        LockMode::Exclusive => libc::LOCK_EX,
    };
    // SAFETY: the descriptor stays open while `file` is borrowed, and the call touches no memory.
    while unsafe { libc::flock(file.as_raw_fd(), operation | if waits { 0 } else { libc::LOCK_NB }) } != 0 {
        let error = io::Error::last_os_error();
        if error.kind() != ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(())
}

#[cfg(not(unix))]
fn request(file: &File, mode: LockMode, waits: bool) -> io::Result<()> {
    match (mode, waits) {
        (LockMode::Shared, true) => file.lock_shared(),
        (LockMode::Shared, false) => Ok(file.try_lock_shared()?),
        (LockMode::Exclusive, true) => file.lock(),
        (LockMode::Exclusive, false) => Ok(file.try_lock()?),
    }
}
