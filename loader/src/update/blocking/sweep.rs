//! Clears an install of what no one needs: old releases, unfinished fetches, and bundles past the quota.

use std::fs::{self, File};

use baler_common::internal::files::{self, LockMode};
use baler_manifest::format::{Codec, FolderWriter, POINTER_FILE, list};
use baler_manifest::site::{Installed, Starts};
use baler_manifest::{Bundle, ContentKey, Hash, Manifest};

use super::native::Native;
use crate::update::Result;
use crate::update::core::{SavedSelection, paths};
use crate::update::error::Error;

const DEMAND_LOCK: &str = ".baler/demand.lock";

/// Deletes releases that are neither current, confirmed, in use nor half downloaded, and what is over the quota.
pub(super) fn sweep(native: &Native, writer: &FolderWriter, keys: &[ContentKey]) {
    let Some(installed) = fs::read(native.path(POINTER_FILE)).ok().and_then(|it| Installed::parse(&it)) else { return };
    let pending = fs::read_to_string(native.path(paths::PENDING)).ok();
    let confirmed = Starts::parse(&fs::read(native.path(paths::STARTS)).unwrap_or_default()).confirmed;
    let kept =
        [pending.and_then(|text| Hash::from_hex(text.trim())), confirmed].map(|it| it.map(Installed::pointer_to));
    writer.clear_builds_but(&kept.iter().flatten().chain([&installed.pointer]).collect::<Vec<_>>());
    let is_gone = |manifest: Hash| !native.path(&Installed::pointer_to(manifest).manifest_file()).exists();
    let releases =
        native.folder.manifests().into_iter().map(|(hash, _)| hash).chain(kept.iter().flatten().map(|it| it.manifest));
    native.plain_files.sweep(installed.pointer.manifest, &Vec::from_iter(releases));
    for path in list(&native.path(paths::RELEASES)) {
        if path.file_stem().and_then(|stem| Hash::from_hex(stem.to_str()?)).is_some_and(is_gone) {
            native.disk.remove(&path);
        }
    }
    if let Ok(lock) = files::open_lock_file(&native.path(DEMAND_LOCK))
        && files::try_lock(&lock, LockMode::Exclusive).unwrap_or(false)
    {
        native.disk.empty(&native.path(paths::DEMAND));
    }
    evict(native, writer, keys);
}

/// Holds the folder of fetches on demand against [`sweep`], beside any others who do.
pub(super) fn share_demand_folder(native: &Native) -> Result<File> {
    native.disk.make_folder(&native.path(paths::DEMAND)).map_err(Error::on_disk)?;
    let path = native.path(DEMAND_LOCK);
    let lock = files::open_lock_file(&path).and_then(|file| files::lock(&file, LockMode::Shared).map(|()| file));
    lock.map_err(baler_manifest::Error::at(&path)).map_err(Error::on_disk)
}

/// Deletes the least recently opened bundles that no selection needs, if they are over the quota.
/// Returns the room that is left.
pub(super) fn evict(native: &Native, _: &FolderWriter, keys: &[ContentKey]) -> Option<u64> {
    let quota = native.quota?;
    let selection = Codec::open_record(keys, fs::read(native.path(paths::SELECTION)).ok()?).ok()?;
    let selection = SavedSelection::parse(str::from_utf8(&selection).ok()?);
    let manifest = Manifest::open_with_keys(native.folder.path(), keys).ok()?;
    let (wanted, pointer) = (selection.bundles(&manifest), Installed::pointer_to(manifest.hash()));
    let describe = |bundle: Bundle<'_>| {
        let path = native.path(&pointer.bundle_file(bundle));
        let metadata = path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), path))
    };
    let mut cached: Vec<_> = manifest.bundles().filter(|it| !wanted[it.index()]).filter_map(describe).collect();
    cached.sort_unstable();
    let mut size: u64 = cached.iter().map(|file| file.1).sum();
    // A little further than need be, so that the next few fetches need no survey.
    let goal = if size > quota { quota - quota / 8 } else { quota };
    for (_, len, path) in cached {
        if size > goal && native.disk.remove(&path) {
            size -= len;
        }
    }
    Some(quota.saturating_sub(size))
}
