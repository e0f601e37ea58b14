//! Tells from its metadata that a file has not changed.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// A program can set a file's date back, but not its change time, so an edit that keeps size and date is still seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub size: u64,
    modified: u64,
    /// `None` where the standard library gives no change time. Such files are hashed in every build.
    changed: Option<u64>,
    inode: u64,
}

const SECOND: u64 = 1_000_000_000;

impl Stamp {
    /// The stamp of the file at `path`, whose `metadata` a listing has given.
    pub fn of_path(_path: &Path, metadata: &Metadata) -> io::Result<Self> {
        Ok(Self::of(metadata))
    }

    /// The stamp of an open file.
    pub fn of_file(file: &File) -> io::Result<Self> {
        Ok(Self::of(&file.metadata()?))
    }

    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = (metadata.ctime() as u64).wrapping_mul(SECOND);
            (Some(seconds.wrapping_add(metadata.ctime_nsec() as u64)), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (None, 0);
        Self { size: metadata.len(), modified: metadata.modified().map_or(0, nanoseconds), changed, inode }
    }

    /// Whether any edit after `taken` is sure to give another stamp. Within one tick of the clock, it might not.
    pub fn is_settled(&self, taken: SystemTime) -> bool {
        self.changed.is_some_and(|changed| {
            let tick = if changed.is_multiple_of(SECOND) { Duration::from_secs(2) } else { Duration::from_millis(20) };
            changed < nanoseconds(taken - tick)
        })
    }
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}
