//! Makes the patch from one build to another.
//!
//! 1. Content that the old build has under any name costs nothing.
//! 2. Each other content is paired with the old assets that it resembles, by name (`similar`) and by content
//!    (`likeness`).
//! 3. Chunks that it shares with any old asset are copied. The rest is fresh (`steps`).
//! 4. Fresh bytes are gathered into windows, and each is compressed against the old ranges that go with them.

mod likeness;
mod similar;
mod steps;
mod windows;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use baler_loader::Build;
use baler_loader::internal::{LocalContent, in_parallel};
use baler_manifest::site::{Alias, Blob, Kind, Origin, Outline, Part, Patch};
use baler_manifest::{Asset, Cause, Hash, Manifest};
use foldhash::HashMap;
use likeness::Likeness;
use similar::SimilarAssets;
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
    let (groups, aliases) = sort_out(old, new);

    let (similar, mut windows) = (SimilarAssets::new(old, new), Windows::default());
    let likeness = Likeness::new(old, new, &groups.concat(), &local);
    let mut parts = Vec::new();
    for group in &groups {
        windows.start_part();
        let targets = group.iter().map(|&asset| steps::of(asset, (&similar, &likeness), &local, &mut windows));
        parts.push(Part { targets: targets.collect::<io::Result<_>>()?, windows: Vec::new() });
    }
    let mut files = Vec::new();
    for (part, window, path) in windows.compress(old, &local, folder)? {
        files.push((window.stored, path));
        parts[part].windows.push(window);
    }

    let hashes: Vec<Hash> = groups.iter().flatten().map(|asset| asset.hash()).collect();
    let stored_hashes: Vec<u8> = hashes.iter().flat_map(|hash| hash.to_bytes()).collect();
    let outline = Patch { hashes: Blob::of(&stored_hashes), parts, aliases }.to_bytes(old, new)?;
    // As a client will.
    Outline::parse(&outline, old)?.manifest(&hashes, new.hash())?;
    Ok(Delta { outline, hashes: stored_hashes, windows: files })
}

/// One asset for each new content, grouped by variant so that a player can leave other languages out, and the changed
/// assets whose content is that of another.
fn sort_out<'a>(old: &Manifest, new: &'a Manifest) -> (Vec<Vec<Asset<'a>>>, Vec<Alias>) {
    let mut origins: HashMap<Hash, Origin> =
        old.assets().map(|it| (it.hash(), Origin::Old(it.index() as u32))).collect();
    let (mut groups, mut aliases) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for asset in new.assets().filter(|asset| namesake(old, *asset).is_none_or(|old| old.hash() != asset.hash())) {
        let index = asset.index() as u32;
        if let Some(&origin) = origins.get(&asset.hash()) {
            aliases.push(Alias { asset: index, origin });
        } else {
            origins.insert(asset.hash(), Origin::New(index));
            groups.entry(similar::variant(asset)).or_default().push(asset);
        }
    }
    (groups.into_values().collect(), aliases)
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
