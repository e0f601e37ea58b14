//! Which of the site's files a first visit is sure to need, so that a page can ask for them all at once.

use std::path::Path;

use baler_manifest::site::{Catalogue, Kind, Release, SignedRelease, channel_file};
use baler_manifest::{Asset, Manifest};

use super::page::Page;
use crate::Error;

/// The label of what `?baler-trace` saw.
const START: &str = "start";
/// A host may have only a few connections for a page, and the updater's own requests must not wait behind these.
const MOST_BUNDLES: usize = 8;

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

    pub fn for_page(&self, page: &Page<'_>) -> Vec<String> {
        let Self { manifest, release, catalogue } = self;
        let mut files =
            vec![Kind::Catalogue.file(release.catalogue.hash), Kind::Manifest.file(catalogue.manifest.hash)];
        let own = [page.name.to_owned()].into_iter().chain(page.loads()).filter_map(|name| manifest.asset(&name));
        let bundles = own.chain(manifest.labelled(START)).map(Asset::bundle);
        for file in bundles.filter_map(|bundle| Some(catalogue.find(bundle).ok()?.file())) {
            if !files.contains(&file) && files.len() < 2 + MOST_BUNDLES {
                files.push(file);
            }
        }
        files
    }
}
