//! Reads an install, with the build that shipped behind it, and the site behind both.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use baler_manifest::Bundle;
use baler_manifest::site::SignedRelease;

use super::assemble::Assembly;
use super::offer::Offer;
use super::plan::Planner;
use super::updater::Settings;
use super::{Error, Monitor, Result};
use crate::internal::LocalContent;
use crate::source::not_downloaded;
use crate::{Source, SourceFile};

/// Another load may evict a bundle between its arrival and its opening.
const ATTEMPTS: usize = 3;

pub(super) struct InstallSource {
    settings: Arc<Settings>,
    /// The release that was last fetched from.
    offer: Mutex<Option<Arc<Offer>>>,
    /// The content that shipped.
    held: OnceLock<LocalContent>,
    /// Loads of one bundle take turns, so that it is fetched once.
    turns: [Mutex<()>; 32],
    /// How many more bytes are known to fit in the quota.
    room: AtomicU64,
}

impl Source for InstallSource {
    fn open(&self, file: &str) -> io::Result<SourceFile> {
        SourceFile::open(self.settings.install.path(file))
    }

    fn open_bundle(&self, bundle: Bundle<'_>, file: &str) -> io::Result<SourceFile> {
        if let Some(file) = self.open_installed(file)? {
            return Ok(file);
        }
        if let Some((build, twin)) = self.settings.shipped_as(bundle) {
            return Ok(build.open_stored(twin)?);
        }
        let monitor = self.settings.on_demand.as_ref().ok_or_else(not_downloaded)?;
        let _turn = self.turns[bundle.index() % self.turns.len()].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(file) = self.open_installed(file)? {
            return Ok(file);
        }
        for _ in 0..ATTEMPTS {
            self.fetch(bundle, monitor).map_err(io::Error::other)?;
            if let Some(file) = self.open_installed(file)? {
                self.make_room(file.size());
                return Ok(file);
            }
        }
        Err(io::Error::other("it is deleted as soon as it is downloaded"))
    }

    fn folder(&self) -> Option<&Path> {
        Some(self.settings.install.folder.path())
    }
}

impl InstallSource {
    pub fn new(settings: &Arc<Settings>) -> Self {
        let (offer, held, turns, room) = Default::default();
        Self { settings: settings.clone(), offer, held, turns, room }
    }

    fn open_installed(&self, file: &str) -> io::Result<Option<SourceFile>> {
        let path = self.settings.install.path(file);
        let opened = if self.settings.install.quota.is_some() {
            // The time says which bundle to evict first, and the descriptor makes it safe to evict one in use.
            let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
            SourceFile::open_for_good(&path)
        } else {
            SourceFile::open(path)
        };
        match opened {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            opened => opened.map(Some),
        }
    }

    /// It does not lock the folder, so a load never waits for an update. The release's receipt lists the bundle.
    fn fetch(&self, bundle: Bundle<'_>, monitor: &Monitor) -> Result<()> {
        static FETCHES: AtomicU64 = AtomicU64::new(0);
        let install = &self.settings.install;
        let offer = self.offer_of(bundle)?;
        let held = self.held.get_or_init(|| {
            let mut held = LocalContent::default();
            self.settings.shipped.iter().for_each(|shipped| held.add(shipped, |_| true));
            held
        });
        let (_share, scratch) = install.share_demand_folder()?;
        let tag = format!("{}-{}", std::process::id(), FETCHES.fetch_add(1, Ordering::Relaxed));
        let had_catalogue = offer.catalogue_bytes().is_some();
        let route = Planner { offer: &offer, held, promised: &Default::default(), monitor }.route(bundle)?;
        Assembly { offer: &offer, bundle, monitor, scratch: &scratch, tag: &tag }.run(&route, held)?;
        let kept = install.catalogue_path(offer.release.manifest);
        if let Some(bytes) = offer.catalogue_bytes().filter(|_| !had_catalogue) {
            // Only to save the next run a request.
            let _ = install.disk.replace(&scratch.join(tag), &kept, bytes);
        }
        Ok(())
    }

    fn offer_of(&self, bundle: Bundle<'_>) -> Result<Arc<Offer>> {
        let path = self.settings.install.release_path(bundle.manifest().hash());
        let text = fs::read(&path).map_err(Error::on_disk(&path))?;
        let mut last = self.offer.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(last) = last.as_ref().filter(|last| last.text == text) {
            return Ok(last.clone());
        }
        // Its signature was checked when it was installed.
        let release = SignedRelease::parse(&text).and_then(|signed| signed.claims());
        let offer = Offer::new(&self.settings, release.map_err(baler_manifest::Error::at(&path))?, text);
        Ok(last.insert(Arc::new(offer)).clone())
    }

    /// An update that has the folder evicts when it ends.
    fn make_room(&self, size: u64) {
        let install = &self.settings.install;
        let fits = self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(size)).is_ok();
        if !fits && install.quota.is_some() {
            let writer = install.folder.try_lock(&install.disk).ok().flatten();
            self.room.store(writer.and_then(|writer| install.evict(&writer)).unwrap_or(0), Ordering::Relaxed);
        }
    }
}
