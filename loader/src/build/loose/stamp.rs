//! What the file system tells of a file's state, without a read.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use baler_common::internal::files;

/// File times come from a clock that moves in steps: of up to 16 ms on most systems, and of 2 s on FAT.
const FINE_TICK: Duration = Duration::from_millis(40);
const COARSE_TICK: Duration = Duration::from_millis(2040);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    pub size: u64,
    modified: u64,
    /// The time of the last change of any kind, since 1970. No program can set it back.
    changed: Duration,
    file_id: u64,
}

impl Stamp {
    pub fn of_path(path: &Path, metadata: &Metadata) -> io::Result<Self> {
        files::Stamp::of_path(path, metadata).map(Self::new)
    }

    pub fn of_file(file: &File) -> io::Result<Self> {
        files::Stamp::of_file(file).map(Self::new)
    }

    fn new(stamp: files::Stamp) -> Self {
        let [size, modified, changed, file_id] = stamp.to_numbers();
        let changed = Duration::from_nanos(if changed == 0 { modified } else { changed });
        Self { size, modified, changed, file_id }
    }

    /// For two stamps of one open file. Replacing or deleting a file leaves an open one's bytes as they are.
    pub fn has_same_content(self, other: Self) -> bool {
        (self.size, self.modified) == (other.size, other.modified)
    }

    /// How long after `now` a write could still leave this stamp as it is. `None` once every write would show.
    pub fn unsettled_for(self, now: SystemTime) -> Option<Duration> {
        let tick = if self.changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        let now = now.duration_since(UNIX_EPOCH).unwrap_or_default();
        (now.abs_diff(self.changed) < tick).then(|| self.changed.saturating_add(tick) - now)
    }
}
