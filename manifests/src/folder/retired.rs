//! Keeps the files of a replaced build for the games that still run on it, outside the folder that ships.
//!
//! They lie in `retired/` in the output folder's state:
//!
//! ```text
//! bundles/            what builds have taken out of the output folder
//! HASH.lock           readers of the build with this manifest hold a shared lock on it
//! HASH.manifest       a reader's lock moves here with it, unless it came from another file system
//! HASH.files          the bundles that those readers may need
//! ```

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use baler_common::internal::files::{self, LockMode};

use super::{list, state_folders};
use crate::{Error, Hash};

const FOLDER: &str = "retired";

/// The retired files of one output folder.
pub(super) struct Retired(PathBuf);

/// Opens a bundle's file, where it is or where a rebuild has moved it.
pub fn open_bundle_file(path: &Path) -> io::Result<File> {
    File::open(path).or_else(|error| {
        let folder = path.parent().filter(|it| error.kind() == io::ErrorKind::NotFound && it.ends_with("bundles"));
        let Some((out, name)) = folder.and_then(Path::parent).zip(path.file_name()) else { return Err(error) };
        state_folders(out).find_map(|state| File::open(Retired::of(&state).bundles().join(name)).ok()).ok_or(error)
    })
}

/// Tells the builder of `out` that a build is read, for as long as the file is open. A player's machine has no
/// builder's state, so nothing is written there.
pub(super) fn register_reader(out: &Path, manifest: Hash) -> Option<File> {
    let file =
        state_folders(out).find_map(|it| files::open_lock_file(&Retired::of(&it).file(manifest, "lock")).ok())?;
    files::lock(&file, LockMode::Shared).ok().map(|()| file)
}

impl Retired {
    pub fn of(state: &Path) -> Self {
        Self(state.join(FOLDER))
    }

    /// Notes that the readers of `manifest` may need any of `bundles`.
    pub fn reserve(&self, manifest: Hash, bundles: &[String]) -> Result<(), Error> {
        let path = self.file(manifest, "files");
        let earlier = fs::read_to_string(&path).unwrap_or_default();
        let names: BTreeSet<&str> = earlier.lines().chain(bundles.iter().map(String::as_str)).collect();
        let text = Vec::from_iter(names).join("\n");
        fs::create_dir_all(self.bundles()).and_then(|()| fs::write(&path, text)).map_err(Error::at(&path))
    }

    /// Forgets the builds that nobody reads any more, and deletes the bundles that only they needed or that the output
    /// has again. Returns the names of the bundles that readers may still need.
    pub fn sweep(&self, current: Hash, shipped: &HashSet<&str>, is_read: impl Fn(Hash) -> bool) -> HashSet<String> {
        _ = fs::create_dir_all(&self.0);
        let builds = list(&self.0).into_iter().filter_map(|path| Hash::from_hex(path.file_stem()?.to_str()?));
        let mut needed = HashSet::new();
        for build in builds.collect::<HashSet<_>>() {
            if is_read(build) || self.has_readers(build) {
                let names = fs::read_to_string(self.file(build, "files")).unwrap_or_default();
                needed.extend(names.lines().filter(|name| !shipped.contains(name)).map(str::to_owned));
            } else {
                // A reader of the current build may be about to lock its file.
                let kinds = ["files", "manifest"].into_iter().chain((build != current).then_some("lock"));
                kinds.for_each(|kind| _ = files::remove(&self.file(build, kind)));
            }
        }
        for path in list(&self.bundles()) {
            if path.file_name().and_then(|name| name.to_str()).is_none_or(|name| !needed.contains(name)) {
                _ = files::remove(&path);
            }
        }
        needed
    }

    /// Where a retired bundle lies.
    pub fn bundles(&self) -> PathBuf {
        self.0.join("bundles")
    }

    /// One of the files about the build with `manifest`.
    pub fn file(&self, manifest: Hash, kind: &str) -> PathBuf {
        self.0.join(format!("{manifest}.{kind}"))
    }

    fn has_readers(&self, manifest: Hash) -> bool {
        ["lock", "manifest"].iter().any(|kind| files::is_locked(&self.file(manifest, kind)).unwrap_or(false))
    }
}
