//! Makes the patch from one build to another.
//!
//! 1. Content that the old build has under any name costs nothing.
//! 2. Each other content is paired with the old assets that it resembles, by name (`similar`) and by content
//!    (`likeness`).
//! 3. Chunks that it shares with any old asset are copied. The rest is fresh (`steps`).
//! 4. Contents that the same players can use form a part (`parts`).
//! 5. Fresh bytes are gathered into windows, and each is compressed against the old ranges that go with them.

mod audience;
mod likeness;
mod parts;
mod similar;
mod steps;
mod windows;

use std::path::{Path, PathBuf};

use baler_loader::Build;
use baler_loader::internal::{LocalContent, in_parallel};
use baler_manifest::site::{Alias, Blob, Kind, Origin, Outline, Part, Patch};
use baler_manifest::{Asset, Cause, Hash, Manifest};
use foldhash::HashMap;
use windows::Windows;

use super::changes::namesake;
use super::store::CONNECTIONS;
use super::upload::Uploader;
use crate::error::Error;

/// A patch's files.
pub(super) struct Delta {
    outline: Vec<u8>,
    hashes: Vec<u8>,
    windows: Vec<(Blob, PathBuf)>,
}

/// The windows' files are written into `folder`.
pub(super) fn make(old: &Build, new: &Build, folder: &Path) -> Result<Delta, Cause> {
    let mut local = LocalContent::default();
    // The new build first, since the old one has to be downloaded.
    [new, old].into_iter().for_each(|build| local.add(build, |_| true));
    let (old, new) = (old.manifest(), new.manifest());
    let (targets, aliases) = sort_out(old, new);

    let (mut parts, mut windows) = (Vec::new(), Windows::default());
    for group in parts::group(old, new, &targets, &local)? {
        windows.start_part();
        let (targets, runs): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        runs.into_iter().flatten().for_each(|(fresh, base)| windows.add(fresh, base));
        parts.push(Part { targets, windows: Vec::new() });
    }
    let mut files = Vec::new();
    for (part, window, path) in windows.compress(old, &local, folder)? {
        files.push((window.stored, path));
        parts[part].windows.push(window);
    }

    let hashes: Vec<Hash> = parts
        .iter()
        .flat_map(|part| &part.targets)
        .filter_map(|it| Some(new.asset_at(it.asset as usize)?.hash()))
        .collect();
    let stored_hashes = old.codec().seal(hashes.iter().flat_map(|hash| hash.to_bytes()).collect());
    let outline = Patch { hashes: Blob::of(&stored_hashes), parts, aliases }.to_bytes(old, new)?;
    // As a client will.
    Outline::parse(&outline, old)?.manifest(&hashes, new.hash())?;
    Ok(Delta { outline, hashes: stored_hashes, windows: files })
}

/// What a player with all of `old` downloads of the patch to `new`. `None` between keys, where there is no patch.
#[cfg(feature = "cli")]
pub(crate) fn patch_size(old: &Build, new: &Build) -> Result<Option<u64>, Cause> {
    let folder = baler_common::internal::files::TemporaryFolder::create()?;
    let has_patch = old.manifest().content_key() == new.manifest().content_key();
    has_patch.then(|| make(old, new, folder.path()).map(|delta| delta.size())).transpose()
}

/// One asset for each new content, and the changed assets whose content is that of another.
fn sort_out<'a>(old: &Manifest, new: &'a Manifest) -> (Vec<Asset<'a>>, Vec<Alias>) {
    let mut origins: HashMap<Hash, Origin> =
        old.assets().map(|it| (it.hash(), Origin::Old(it.index() as u32))).collect();
    let (mut targets, mut aliases) = (Vec::new(), Vec::new());
    for asset in new.assets().filter(|asset| namesake(old, *asset).is_none_or(|old| old.hash() != asset.hash())) {
        let index = asset.index() as u32;
        if let Some(&origin) = origins.get(&asset.hash()) {
            aliases.push(Alias { asset: index, origin });
        } else {
            origins.insert(asset.hash(), Origin::New(index));
            targets.push(asset);
        }
    }
    (targets, aliases)
}

impl Delta {
    /// What a player with all of the old build downloads.
    pub fn size(&self) -> u64 {
        self.outline.len() as u64 + self.windows.iter().map(|(blob, _)| blob.size).sum::<u64>()
    }

    /// Returns the outline, which names the other files.
    pub fn upload(&self, uploader: &Uploader<'_>) -> Result<Blob, Error> {
        in_parallel(&self.windows, CONNECTIONS, |(blob, path)| {
            let bytes = std::fs::read(path).map_err(Error::at(path))?;
            blob.check(&bytes).map_err(Error::at(path))?;
            uploader.blob(Kind::Patch, &bytes)
        })?;
        uploader.blob(Kind::Patch, &self.hashes)?;
        uploader.blob(Kind::Patch, &self.outline)
    }
}
