//! What the file system tells of a file's state, without a read.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// File times come from a clock that moves in steps: of up to 16 ms on most systems, and of 2 s on FAT.
const FINE_TICK: Duration = Duration::from_millis(40);
const COARSE_TICK: Duration = Duration::from_millis(2040);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    pub size: u64,
    /// Since 1970.
    modified: Duration,
    /// On Unix, the time of the last change of any kind. No program can set it back.
    changed: Duration,
    inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map(since_1970).unwrap_or_default();
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = Duration::from_secs(metadata.ctime().max(0) as u64);
            (seconds.saturating_add(Duration::from_nanos(metadata.ctime_nsec() as u64)), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified, 0);
        Self { size: metadata.len(), modified, changed, inode }
    }

    /// For two stamps of one open file. Replacing or deleting a file leaves an open one's bytes as they are.
    pub fn has_same_content(self, other: Self) -> bool {
        (self.size, self.modified) == (other.size, other.modified)
    }

    /// How long after `now` a write could still leave this stamp as it is. `None` once every write would show.
    pub fn unsettled_for(self, now: SystemTime) -> Option<Duration> {
        let tick = if self.changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        let now = since_1970(now);
        (now.abs_diff(self.changed) < tick).then(|| self.changed.saturating_add(tick) - now)
    }
}

fn since_1970(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}
