//! Reads the files in which Unity lists its bundles, and finds the files that they name.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use baler_manifest::{Cause, limits};

use crate::engines::output::{FileNumber, ShippedFiles};
use crate::error::Error;
use crate::paths::endings;
use crate::warning::{Warning, WarningKind};

/// The most bytes in a catalog or a `.manifest`.
pub(super) const LARGEST_INDEX: usize = 256 << 20;

/// Enough of a file to tell its kind, or nothing if it cannot be read.
pub(super) fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    // Opening a pipe would wait for ever.
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(16 << 10).read_to_end(&mut start));
    }
    start
}

pub(super) fn parse<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, Cause>) -> Result<T, Error> {
    let read = || {
        Cause::within(path.metadata()?.len(), LARGEST_INDEX as u64, "bytes in a catalog or a manifest")?;
        parse(&std::fs::read(path)?)
    };
    read().map_err(Error::at(path))
}

/// UTF-8, unless a byte order mark says otherwise.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The file that a path or a URL from another machine means: the one that its longest ending names.
pub(super) fn find_by_ending(files: &ShippedFiles<'_>, written: &str) -> Option<FileNumber> {
    let written = written.replace('\\', "/");
    endings(&written).filter(|ending| ending.len() <= limits::NAME_LENGTH).find_map(|ending| files.find(ending))
}

/// The fault of an `index` that names bundles which would not ship.
pub(super) fn missing(index: &str, bundles: &[&str]) -> Option<Warning> {
    let (first, others) = bundles.split_first()?;
    let more = if others.is_empty() { String::new() } else { format!(", and {} more such", others.len()) };
    let message = format!("it lists the bundle `{first}`, which is missing from the folder or left out{more}");
    let hint = "build again in Unity, or copy the bundle in; if this file is from an earlier build that no player \
                uses, delete it";
    Some(Warning::new(WarningKind::MissingReference, index, message, hint))
}
