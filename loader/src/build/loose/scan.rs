//! Lists the files of a loose folder.

use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use baler_manifest::format::{POINTER_FILE, check_name};
use baler_manifest::{Cause, limits, nfc};

use super::stamp::Stamp;
use super::{Files, LooseFile};
use crate::Error;

/// The most files and folders, together.
const MOST_ENTRIES: u64 = 1_000_000;
/// The most bytes of just-written files that one scan begins to follow by their hashes.
const MOST_HASHED: u64 = 16 << 20;

struct Folder {
    path: PathBuf,
    /// The start of its files' names. It is empty, or ends in a slash.
    prefix: String,
    /// A link led to it, or to a folder around it.
    is_linked: bool,
}

/// The files that are in `root` now. Those that are as `earlier` has them are shared with it.
pub(super) fn scan(root: &Path, earlier: &Files) -> Result<Files, Error> {
    let (mut files, mut count, mut allowance) = (Files::new(), 0, MOST_HASHED);
    let mut folders = vec![Folder { path: root.to_owned(), prefix: String::new(), is_linked: false }];
    while let Some(folder) = folders.pop() {
        let blame = |error| Error::stored(&folder.path, error);
        let entries = match fs::read_dir(&folder.path) {
            // Even the top may be gone, if a player has deleted a mod. It then has no files.
            Err(error) if is_gone(&error) => continue,
            entries => entries.map_err(blame)?,
        };
        for entry in entries {
            let (entry, now) = (entry.map_err(blame)?, SystemTime::now());
            count += 1;
            Cause::within(count, MOST_ENTRIES, "files and folders").map_err(|cause| Error::stored(root, cause))?;
            let Some(name) = folder.name_of(&entry) else { continue };
            let path = entry.path();
            let (metadata, is_link) = match folder.look_at(&entry, root) {
                Ok(Some(found)) => found,
                Err(error) if !is_gone(&error) => return Err(Error::stored(path, error)),
                _ => continue,
            };
            let stamp = match Stamp::of_path(&path, &metadata) {
                Err(error) if is_gone(&error) => continue,
                stamp => stamp.map_err(|error| Error::stored(&path, error))?,
            };
            let fits = check_name(&name).and_then(|()| Cause::within(stamp.size, limits::ASSET_SIZE, "bytes"));
            fits.map_err(|cause| Error::stored(&path, cause))?;
            if metadata.is_dir() && !path.join(POINTER_FILE).exists() {
                folders.push(Folder { path, prefix: name + "/", is_linked: folder.is_linked || is_link });
            } else if metadata.is_file() {
                if let Some(twin) = files.get(&name) {
                    let message = format!("its name differs only in Unicode form from `{}`", twin.path.display());
                    return Err(Error::stored(path, io::Error::other(message)));
                }
                let file = match earlier.get(&name) {
                    Some(old) if old.path.as_os_str() == path && old.is_unchanged(stamp, now) => old.clone(),
                    old => Arc::new(LooseFile::new(path, stamp, now, &mut allowance, old.map(|old| old.version))),
                };
                files.insert(name, file);
            }
        }
    }
    Ok(files)
}

impl Folder {
    /// `None` for a dot file, an editor's backup, and a name that no call could ask for.
    fn name_of(&self, entry: &DirEntry) -> Option<String> {
        let name = entry.file_name().into_string().ok()?;
        let is_left_out = name.starts_with('.') || name.ends_with('~') || name.contains('\\');
        (!is_left_out).then(|| [&*self.prefix, &nfc(&name)].concat())
    }

    /// What an entry leads to, and whether it is a link. `None` for a link that is not followed.
    fn look_at(&self, entry: &DirEntry, root: &Path) -> io::Result<Option<(Metadata, bool)>> {
        if !entry.file_type()?.is_symlink() {
            // A listing on Windows may have an old size and time.
            let metadata = if cfg!(windows) { fs::metadata(entry.path()) } else { entry.metadata() };
            return Ok(Some((metadata?, false)));
        }
        // A mod must not be able to show the game any other file of the player's.
        let Some(target) = entry.path().canonicalize().ok().filter(|it| it.starts_with(root)) else { return Ok(None) };
        let metadata = fs::metadata(&target)?;
        let may_loop = metadata.is_dir() && (self.is_linked || self.path.starts_with(&target));
        Ok((!may_loop).then_some((metadata, true)))
    }
}

/// An editor may delete or replace an entry between the listing and the look at it.
fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
