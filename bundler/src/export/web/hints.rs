//! Which of the site's files a first visit is sure to need, so that a page can ask for them all at once.

use std::path::Path;

use baler_manifest::site::{Catalogue, Kind, Release, SignedRelease, channel_file};
use baler_manifest::{Asset, Manifest};
use serde_json::json;

use super::page::Page;
use crate::Error;

/// The label of what `?baler-trace` saw.
const START: &str = "start";
/// It is also the label of what loads with it.
const FRONT_PAGE: &str = "index.html";
/// A host may have only a few connections for a page, and the updater's own requests must not wait behind these.
const MOST_BUNDLES: usize = 8;
/// The loader fetches no range of a smaller bundle.
const SMALL_BUNDLE: u64 = 128 << 10;

pub(super) struct Hints<'a> {
    manifest: &'a Manifest,
    release: Release,
    catalogue: Catalogue,
}

impl<'a> Hints<'a> {
    /// `manifest` is that of the newest release of `site`.
    pub fn read(site: &Path, manifest: &'a Manifest) -> Result<Self, Error> {
        let read = |path: &Path| std::fs::read(path).map_err(Error::at(path));
        let path = site.join(channel_file(super::CHANNEL));
        let release = SignedRelease::parse(&read(&path)?).and_then(|it| it.claims()).map_err(Error::at(&path))?;
        let path = site.join(Kind::Catalogue.file(release.catalogue.hash));
        Ok(Self { manifest, release, catalogue: Catalogue::parse(&read(&path)?).map_err(Error::at(&path))? })
    }

    /// What the page needs before it runs, and then what a trace saw, which must not slow the former.
    pub fn for_page(&self, page: &Page<'_>) -> [Vec<String>; 2] {
        let Self { manifest, release, catalogue } = self;
        let mut files =
            vec![Kind::Catalogue.file(release.catalogue.hash), Kind::Manifest.file(catalogue.manifest.hash)];
        let mut add = |assets: &mut dyn Iterator<Item = Asset<'_>>| {
            for file in assets.filter_map(|asset| Some(catalogue.find(asset.bundle()).ok()?.file())) {
                if !files.contains(&file) && files.len() < 2 + MOST_BUNDLES {
                    files.push(file);
                }
            }
            files.len()
        };
        // Any other page may fetch only its part of a large bundle.
        let is_wanted_whole = |asset: &Asset<'_>| {
            let bundle = asset.bundle();
            page.name == FRONT_PAGE || bundle.source_size() < SMALL_BUNDLE || bundle.assets().count() == 1
        };
        let names = [page.name.to_owned()].into_iter().chain(page.loads());
        let own = add(&mut names.filter_map(|name| manifest.asset(&name)).filter(is_wanted_whole));
        add(&mut manifest.labelled(START));
        let traced = files.split_off(own);
        // The bundles take longest, so they must not wait for a connection.
        files.rotate_left(2);
        [files, traced]
    }
}

/// Writes a trace of what every browser loads with the front page of `game`, so that a build packs those files together.
pub(crate) fn write_page_trace(game: &Path, path: &Path) -> Result<(), Error> {
    let page = std::fs::read(game.join(FRONT_PAGE)).ok().and_then(|text| Page::new(FRONT_PAGE, text.into()));
    let names = page.iter().flat_map(|page| page.loads().chain([FRONT_PAGE.to_owned()]));
    let names = Vec::from_iter(names.filter(|name| game.join(name).is_file()));
    let lines = [json!({"baler_trace": 1}), json!([0, {"mark": FRONT_PAGE}]), json!([0, {"request": [0, names]}])];
    std::fs::write(path, lines.map(|line| format!("{line}\n")).concat()).map_err(Error::at(path))
}
