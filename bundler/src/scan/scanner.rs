//! The trait that every scanner has.

use super::{Findings, ScanError};

/// Finds the references in files of one format.
pub trait Scanner: Send + Sync {
    /// A name for cache keys. Change it whenever the scanner would find something else in the same file.
    fn name(&self) -> &str;

    /// Whether the file at `path` may be of this format. It is asked for each file of each build, so keep it cheap.
    fn claims(&self, path: &str) -> bool;

    /// Adds a claimed file's references to `findings`. The result must depend on `path` and `bytes` alone.
    ///
    /// A file that turns out to be of another format is no error.
    ///
    /// # Errors
    ///
    /// If the file is damaged. The build warns of it, packs it, and keeps the references found so far.
    fn scan(&self, path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError>;
}
