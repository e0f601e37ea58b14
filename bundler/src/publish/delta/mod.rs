//! Makes the patch from one build to another.
//!
//! 1. Content that the old build has under any name costs nothing.
//! 2. Each other file is paired with the old ones that it resembles, by name (`similar`) and by content (`likeness`,
//!    `matches`).
//! 3. Long runs that it shares with the old build are copied. The rest is fresh (`steps`).
//! 4. A compressed file is planned again in its unpacked form (`containers`), and the smaller plan stays (`planner`).
//! 5. Contents that the same players can use form a part (`parts`).
//! 6. Fresh bytes are gathered into windows, and each is coded against the old ranges that go with it (`windows`).
//! 7. The patch is applied, as a player will apply it (`proof`).

mod audience;
mod containers;
mod files;
mod likeness;
mod matches;
mod old;
mod parts;
mod planner;
mod proof;
mod rope;
mod similar;
mod steps;
mod windows;

use std::path::{Path, PathBuf};

use baler_loader::Build;
use baler_loader::internal::{LocalContent, in_parallel};
use baler_manifest::site::{Alias, Blob, Kind, Origin, Part, Patch};
use baler_manifest::whole_game::is_whole_game;
use baler_manifest::{Asset, Cause, Hash, Manifest};
use foldhash::HashMap;
use planner::{Planned, Planner};
use rope::Store;
use windows::{Coder, Run, Stored};

use super::store::CONNECTIONS;
use super::upload::Uploader;
use crate::error::Error;
use crate::pairs;

/// Version 2 adds a line to the release, which every player downloads at every check. So it must save this much.
const LEAST_SAVING: u64 = 128;

/// A patch's files.
pub(super) struct Delta {
    pub is_extended: bool,
    /// What a player with all of the old build downloads.
    pub size: u64,
    outline: Vec<u8>,
    hashes: Vec<u8>,
    windows: Vec<(Blob, PathBuf)>,
}

/// A part before its windows are coded.
struct PlannedPart {
    part: Part,
    windows: Vec<Run>,
}

/// The versions of the patch that are worth publishing, the best last. The windows' files are written into `folder`.
pub(super) fn make(old: &Build, new: &Build, folder: &Path) -> Result<Vec<Delta>, Cause> {
    let mut local = LocalContent::default();
    // The new build first, since the old one has to be downloaded.
    [new, old].into_iter().for_each(|build| local.add(build, |_| true));
    let (store, old, new) = (&Store::new(local, folder)?, old.manifest(), new.manifest());
    let (changed, aliases) = sort_out(old, new);
    let files = files::of(new, &changed);
    let mut planner = Planner::new(old, new, &files, store);
    let parts = parts::group(&mut planner, new, &files, &aliases)?;
    let old = &planner.into_old();

    // Every updater that installs whole games reads version 2.
    let has_plain = !is_whole_game(new);
    let plain = Vec::from_iter(parts.plain.into_iter().filter(|_| has_plain).map(|it| PlannedPart::new(it, false)));
    let fallbacks = parts.fallbacks.into_iter().map(|it| PlannedPart::new(it, true));
    let extended = Vec::from_iter(parts.extended.into_iter().map(|it| PlannedPart::new(it, false)).chain(fallbacks));
    let windows = [&plain, &extended].map(|parts| Vec::from_iter(parts.iter().flat_map(|part| &part.windows)));
    let coded = Coder { old, store }.code([&windows[0], &windows[1]], folder)?;

    let version = |parts: &[PlannedPart], is_extended: bool| {
        let stored =
            |window: &Run| coded[window].plain.as_ref().filter(|_| !is_extended).unwrap_or(&coded[window].best).clone();
        let sources = if is_extended { old.sources.clone() } else { Vec::new() };
        let patch = Patch { is_extended, sources, aliases: aliases.clone(), ..Patch::default() };
        Delta::new(patch, parts, stored, old.manifest, new)
    };
    let proven = |delta: Delta| {
        let windows = Vec::from_iter(delta.windows.iter().map(|it| it.1.clone()));
        proof::check(&delta.outline, &windows, old, new, store).map(|()| delta)
    };
    let best = version(&extended, true);
    if !has_plain {
        return Ok(vec![proven(best?)?]);
    }
    let first = proven(version(&plain, false)?)?;
    let has_fallback = extended.iter().any(|it| it.part.is_fallback);
    let pays = |best: &Delta| has_fallback || best.size + LEAST_SAVING.max(first.size / 100) <= first.size;
    // Version 1 serves every player if version 2 is past a limit.
    let best = best.ok().filter(pays).and_then(|best| proven(best).ok());
    Ok([first].into_iter().chain(best).collect())
}

/// What a player with all of `old` downloads of the patch to `new`. `None` between keys, where there is no patch.
#[cfg(feature = "cli")]
pub(crate) fn patch_size(old: &Build, new: &Build) -> Result<Option<u64>, Cause> {
    let folder = baler_common::internal::files::TemporaryFolder::create()?;
    let has_patch = old.manifest().content_key() == new.manifest().content_key();
    Ok(has_patch.then(|| make(old, new, folder.path())).transpose()?.and_then(|deltas| Some(deltas.last()?.size)))
}

/// One asset for each new content, and the changed assets whose content is that of another.
fn sort_out<'a>(old: &'a Manifest, new: &'a Manifest) -> (Vec<Asset<'a>>, Vec<Alias>) {
    let mut origins: HashMap<Hash, Origin> =
        old.assets().map(|it| (it.hash(), Origin::Old(it.index() as u32))).collect();
    let (mut targets, mut aliases) = (Vec::new(), Vec::new());
    let changed =
        pairs::assets(old, new).filter_map(|(old, new)| new.filter(|it| old.is_none_or(|old| old.hash() != it.hash())));
    for asset in changed {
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

impl PlannedPart {
    fn new(planned: Vec<Planned>, is_fallback: bool) -> Self {
        let windows = windows::gather(planned.iter().flat_map(|it| &it.runs));
        let targets = planned.into_iter().map(|it| it.target).collect();
        Self { part: Part { targets, windows: Vec::new(), is_fallback }, windows }
    }
}

impl Delta {
    /// Completes `patch` with `parts`, whose windows are `stored`.
    fn new(
        mut patch: Patch,
        parts: &[PlannedPart],
        stored: impl Fn(&Run) -> Stored,
        old: &Manifest,
        new: &Manifest,
    ) -> Result<Self, Cause> {
        let mut files = Vec::new();
        for planned in parts {
            let (windows, paths): (Vec<_>, Vec<_>) = planned.windows.iter().map(&stored).unzip();
            files.extend(windows.iter().map(|window| window.stored).zip(paths));
            patch.parts.push(Part { windows, ..planned.part.clone() });
        }
        let assets = patch.contents().filter_map(|(asset, _)| new.asset_at(asset as usize));
        let hashes = old.codec().seal(assets.flat_map(|asset| asset.hash().to_bytes()).collect());
        patch.hashes = Blob::of(&hashes);
        let outline = patch.to_bytes(old, new)?;
        let size =
            outline.len() as u64 + patch.parts.iter().filter(|it| !it.is_fallback).map(Part::stored_size).sum::<u64>();
        Ok(Self { is_extended: patch.is_extended, size, outline, hashes, windows: files })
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
