//! How a source says that it has to fetch something before it can answer.

use std::io;
use std::ops::Range;
use std::path::PathBuf;

/// The error with which a [`Source`](crate::Source), or the reader of a [`SourceFile`](crate::SourceFile), answers
/// later instead of blocking: `Err(NotReady::default().into())`.
///
/// A background request then waits, and [`Loader::needed_ranges`](crate::Loader::needed_ranges) lists what for. A call
/// that blocks fails with [`ErrorKind::NotReady`](crate::ErrorKind::NotReady).
#[derive(Debug, Clone, Default, thiserror::Error)]
#[error("its source has to fetch it first")]
pub struct NotReady {
    pub(crate) range: Option<Range<u64>>,
}

/// What a source has to fetch before a read can go on.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct NeededRange {
    /// The file, as [`Source::describe`](crate::Source::describe) names it.
    pub file: PathBuf,
    /// The range that its reader was asked for. `None` if the source could not open the file yet.
    pub range: Option<Range<u64>>,
}

impl NotReady {
    pub(crate) fn inside(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }
}

impl From<NotReady> for io::Error {
    fn from(not_ready: NotReady) -> Self {
        Self::new(io::ErrorKind::WouldBlock, not_ready)
    }
}
