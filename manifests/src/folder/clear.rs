//! Takes all but the current build out of a builder's output folder.
//!
//! The folder may have been copied or restored without the builder's state, so it must tell by itself which files are
//! Baler's. A manifest is known by its name, and a bundle by its name and first bytes. A raw asset looks like any other
//! tool's file, so it goes only if a manifest in the folder lists it. That is why a manifest is the first of a build's
//! files to come, and the last to go.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use baler_common::internal::files;

use super::retired::Retired;
use super::{Folder, FolderWriter, list};
use crate::bundle::{file_name, header, read_range};
use crate::codec::Codec;
use crate::format::bundle_start;
use crate::{BundleKind, Error, Hash, Manifest};

impl FolderWriter {
    /// Removes Baler's files that are neither the `current` manifest nor its `bundles`, each a path from the folder.
    /// With the folder's `state`, those that a running game may need are moved there.
    ///
    /// After an error it goes on with the other files, and the next build tries again.
    pub fn clear_old_builds<'a>(
        &self,
        current: Hash,
        bundles: impl IntoIterator<Item = &'a str>,
        state: Option<&Path>,
    ) -> Result<(), Error> {
        let (folder, retired) = (self.folder(), state.map(Retired::of));
        let (manifests, bundles_path) = (folder.manifests(), folder.path().join("bundles"));
        let shipped: HashSet<&str> = bundles.into_iter().filter_map(|file| file.strip_prefix("bundles/")).collect();
        let old_manifests = || manifests.iter().filter(|(hash, _)| *hash != current);
        let raw: HashSet<String> = old_manifests().flat_map(|(_, path)| raw_files(path)).collect();
        let names = fs::read_dir(&bundles_path).into_iter().flatten().flatten();
        let present: Vec<String> = names.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        let is_old = |name: &&String| {
            !shipped.contains(name.as_str()) && (is_bundle(&bundles_path, name) || raw.contains(*name))
        };
        let old: Vec<&String> = present.iter().filter(is_old).collect();

        // A reader that locks a manifest after this has looked finds that the pointer has moved on, and follows it.
        let in_use = manifests.iter().filter(|(_, path)| files::is_locked(path).unwrap_or(true));
        let in_use: Vec<Hash> = in_use.map(|&(hash, _)| hash).collect();
        let (mut outcome, mut needed) = (Ok(()), HashSet::new());
        if let Some(retired) = &retired {
            for &build in in_use.iter().filter(|&&build| build != current || !old.is_empty()) {
                outcome = outcome.and(retired.reserve(build, &present));
            }
            needed = retired.sweep(current, &shipped, |build| in_use.contains(&build));
        }
        for name in old {
            let keep_at = retired.as_ref().filter(|_| needed.contains(name)).map(|it| it.bundles().join(name));
            outcome = outcome.and(take_out(&bundles_path.join(name), keep_at));
        }
        outcome?;
        for (build, path) in old_manifests() {
            take_out(path, retired.as_ref().filter(|_| in_use.contains(build)).map(|it| it.file(*build, "manifest")))?;
        }
        // Earlier releases listed each build's files here.
        _ = fs::remove_dir_all(folder.state("receipts"));
        // Windows cannot always delete a file that is open, which then stays under a temporary name.
        if cfg!(windows) {
            [bundles_path, folder.path().join("manifests")].iter().for_each(|path| files::clear_litter(path));
        }
        Ok(())
    }
}

impl Folder {
    /// The manifests' files, each with its hash.
    pub fn manifests(&self) -> Vec<(Hash, PathBuf)> {
        let hash = |path: &Path| Hash::from_hex(path.file_name()?.to_str()?.strip_suffix(".manifest")?);
        list(&self.path().join("manifests")).into_iter().filter_map(|path| Some((hash(&path)?, path))).collect()
    }
}

/// A file that cannot be kept is deleted all the same: it must not ship.
fn take_out(path: &Path, keep_at: Option<PathBuf>) -> Result<(), Error> {
    let moved = keep_at.is_some_and(|to| files::move_file(path, &to).is_ok());
    if moved { Ok(()) } else { files::remove(path).map_err(Error::at(path)) }
}

/// The names of a build's raw assets' files. An encrypted build has none.
fn raw_files(manifest: &Path) -> Vec<String> {
    let Some(manifest) = fs::read(manifest).ok().and_then(|it| Manifest::from_bytes(it).ok()) else {
        return Vec::new();
    };
    let raw = manifest.bundles().filter(|bundle| bundle.kind() == BundleKind::Raw);
    raw.map(|bundle| file_name(bundle.name(), bundle.kind(), bundle.hash(), "", manifest.codec())).collect()
}

/// Whether the file has both the name and the first bytes of a bundle, with or without a prefix.
fn is_bundle(folder: &Path, name: &str) -> bool {
    let hash = name.strip_suffix(".bale").and_then(|stem| stem.rsplit('-').next());
    let is_hash = |hash: &str| matches!(hash.len(), 20 | 32) && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    let starts_as_one = |file: File| {
        let (len, read) = (file.metadata()?.len(), |range| read_range(&file, range));
        // A power cut can leave a bundle empty.
        let is_plain = header(&Codec::default()).magic.starts_with(&read(0..len.min(8))?);
        Ok(is_plain || matches!(bundle_start(len, read), Ok(Some(_))))
    };
    hash.is_some_and(is_hash) && File::open(folder.join(name)).and_then(starts_as_one).unwrap_or(false)
}
