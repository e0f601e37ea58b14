//! The files that a program reads besides its source: those that its arguments name, and those in its depfile.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use baler_manifest::Hash;
use baler_manifest::format::{Hasher, POINTER_FILE};
use walkdir::{DirEntry, WalkDir};

use super::{CookError, blame, depfile};
use crate::build::cache::Prerequisite;
use crate::build::read::Sources;

/// The hash of each file that an argument names, and with `follows_folders` of those in each folder that one names.
pub(super) fn hash_named(sources: &Sources, arguments: &[String], follows_folders: bool) -> Result<Hash, CookError> {
    let mut hasher = Hasher::default();
    for value in arguments.iter().flat_map(|argument| values(argument)).filter(|value| !value.is_empty()) {
        let path = sources.root.join(value);
        // The system's folders are large, and belong with the program.
        let depth = if follows_folders && path.starts_with(&sources.root) { usize::MAX } else { 0 };
        let walk = WalkDir::new(&path).max_depth(depth).follow_links(true).sort_by_file_name();
        let entries = walk.into_iter().filter_entry(|it| it.depth() == 0 || !is_scratch(it)).flatten();
        for file in entries.filter(|it| it.file_type().is_file()) {
            let name = name_of(sources, file.path());
            hasher.field(&name).field(hash(sources, &name).map_err(blame(&name))?.to_bytes());
        }
    }
    Ok(hasher.finish())
}

/// The files that a depfile lists.
pub(super) fn listed(sources: &Sources, depfile: &str) -> Vec<Prerequisite> {
    let prerequisite = |written: String| {
        let path = sources.root.join(written);
        // What the program has read of a file that was edited meanwhile is not known.
        let modified = path.metadata().and_then(|it| it.modified());
        let is_settled = modified.is_ok_and(|it| !(sources.started..=SystemTime::now()).contains(&it));
        let path = name_of(sources, &path);
        Prerequisite { hash: hash(sources, &path).ok().filter(|_| is_settled).map(Hash::to_bytes), path }
    };
    depfile::prerequisites(depfile).into_iter().map(prerequisite).collect()
}

/// A file that is absent counts as changed, as it does for Ninja.
pub(crate) fn are_unchanged(sources: &Sources, files: &[Prerequisite]) -> bool {
    files.iter().all(|file| hash(sources, &file.path).is_ok_and(|hash| Some(hash.to_bytes()) == file.hash))
}

/// The paths that an argument may be: `PATH`, `--flag=PATH`, `-IPATH` and `@PATH`.
fn values(argument: &str) -> impl Iterator<Item = &str> {
    let joined = argument.strip_prefix('-').and_then(|it| it.strip_prefix(|flag: char| flag.is_ascii_alphabetic()));
    [Some(argument), argument.split_once('=').map(|it| it.1), joined, argument.strip_prefix('@')].into_iter().flatten()
}

/// Hidden files, caches and builds, which change without an edit.
fn is_scratch(entry: &DirEntry) -> bool {
    let holds = |name: &&str| entry.file_type().is_dir() && entry.path().join(name).exists();
    entry.file_name().as_encoded_bytes().starts_with(b".")
        || entry.file_name() == "__pycache__"
        || [POINTER_FILE, "CACHEDIR.TAG"].iter().any(holds)
}

/// From the project's folder where it can be, so that it holds on another machine.
fn name_of(sources: &Sources, path: &Path) -> String {
    let path: PathBuf = path.strip_prefix(&sources.root).unwrap_or(path).components().collect();
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The read phase has hashed the project's files already.
fn hash(sources: &Sources, name: &str) -> io::Result<Hash> {
    let path = sources.root.join(name);
    match sources.find(name).and_then(|file| sources.files[file].hash()) {
        Some(known) => Ok(known),
        None if path.is_file() => fs::read(path).map(|bytes| Hash::of(&bytes)),
        None => Err(io::ErrorKind::NotFound.into()),
    }
}
