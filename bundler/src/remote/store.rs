//! What a folder and a bucket both do.
//!
//! A key is a relative path with forward slashes. No reader ever sees part of a file.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use super::error::Fault;

/// What a store is for, which decides how hard it tries.
#[derive(Clone)]
pub(crate) enum Purpose {
    /// It only saves work, so it gives up early and syncs nothing.
    Cache,
    /// Its writes must last. The function is told of each long wait.
    #[cfg_attr(not(feature = "publish"), expect(dead_code, reason = "only publishing has sites"))]
    Site(Arc<dyn Fn(&str) + Send + Sync>),
}

/// One state of a file, for a conditional write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Version(pub(super) String);

/// A file that a listing found.
#[derive(Debug, Clone)]
#[cfg_attr(not(feature = "publish"), expect(dead_code, reason = "only publishing lists files"))]
pub(crate) struct Listed {
    pub key: String,
    pub size: u64,
    pub modified: SystemTime,
}

/// Writes a file's content. If it fails, nothing is stored.
pub(super) type Fill<'a> = &'a mut dyn FnMut(&mut dyn Write) -> io::Result<()>;

pub(super) trait Store: Send + Sync {
    /// `None` if there is no such file.
    fn read(&self, key: &str, limit: u64, out: &mut dyn Write) -> Result<Option<Version>, Fault>;
    /// Streams a file of `size` bytes, whose key always stands for this content.
    fn write(&self, key: &str, size: u64, fill: Fill<'_>) -> Result<(), Fault>;
    /// Replaces a file if it is still `seen`, where `None` is absent. Returns whether it did.
    fn swap(&self, key: &str, seen: Option<&Version>, bytes: &[u8]) -> Result<bool, Fault>;
    fn exists(&self, key: &str) -> Result<bool, Fault>;
    fn list(&self, folder: &str) -> Result<Vec<Listed>, Fault>;
    /// Whether `folder` holds a file at any depth. It is quick however many there are.
    fn holds_any(&self, folder: &str) -> Result<bool, Fault>;
    fn delete(&self, key: &str) -> Result<(), Fault>;
    /// Deletes what interrupted writes have left in `folder`, as far as it can.
    fn clear_litter(&self, folder: &str);

    /// Where the file lies, if it is on a disk.
    fn local_path(&self, _key: &str) -> Option<PathBuf> {
        None
    }
}
