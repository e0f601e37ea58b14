//! Keeps downloaded content usable after the store has replaced the game, until an update brings its new version.

use std::collections::HashSet;
use std::path::PathBuf;

use baler_loader::Build;
use baler_loader::manifest::format::{POINTER_FILE, closure};
use baler_loader::manifest::godot::GAME_LABEL;
use baler_loader::manifest::site::Installed;
use baler_loader::manifest::{Asset, ContentKey};
use baler_loader::update::Updater;

use crate::packs::{Checked, Packs};

/// The downloads of the release that the store has replaced.
pub(crate) struct Leftovers {
    pub labels: Vec<String>,
    /// To mount beneath the game's own.
    pub packs: Vec<PathBuf>,
    /// Holding it keeps an update from deleting those files.
    _release: Build,
}

impl Leftovers {
    pub fn find(updater: &Updater, packs: &Packs<'_>, keys: &[ContentKey], checked: &mut Checked) -> Option<Self> {
        let (shipped, installed) =
            (packs.shipped.0, Installed::parse(&std::fs::read(packs.install.join(POINTER_FILE)).ok()?)?);
        if installed.shipped == Some(shipped.manifest().hash()) {
            return None;
        }
        let release = Build::open_with_keys(packs.install, keys).ok()?;
        // Compiled scripts and resources of another engine may not load.
        let engine = |runtime: &Option<String>| Some(runtime.as_ref()?.split(' ').next()?.to_owned());
        let engines = engine(&updater.release_of(&release)?.runtime).zip(engine(&shipped.identity().runtime));
        if engines.is_some_and(|(old, new)| old != new) {
            return None;
        }

        let (old, new, sound) = (release.manifest(), shipped.manifest(), packs.sound(&release, checked, &|_| ()).0);
        let needs = |label| closure(old.labelled(label), Asset::dependencies);
        let of_game: HashSet<usize> =
            needs(GAME_LABEL).into_iter().map(|asset: Asset<'_>| asset.bundle().index()).collect();
        let file = |asset: Asset<'_>| {
            let path = packs.install.join(release.bundle_file(asset.bundle()));
            (!of_game.contains(&asset.bundle().index()) && sound.contains(&path)).then_some(path)
        };
        let is_shipped = |asset: Asset<'_>| new.exact_asset(asset.path()).is_some_and(|it| !shipped.omits(it.bundle()));
        let (mut labels, mut files) = (Vec::new(), Vec::new());
        for label in old.labels().filter(|&label| new.labelled(label).len() > 0) {
            let assets = Vec::from_iter(needs(label));
            let own = Vec::from_iter(assets.iter().filter_map(|&asset| file(asset)));
            let is_there = |&asset: &Asset<'_>| file(asset).is_some() || is_shipped(asset);
            if !own.is_empty() && assets.iter().filter(|it| it.variant_name().is_none()).all(is_there) {
                labels.push(label.to_owned());
                files.extend(own);
            }
        }
        files.sort_unstable();
        files.dedup();
        Some(Self { labels, packs: files, _release: release.clone() })
    }
}
