//! The updater and its settings.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use baler_manifest::format::{Disk, Folder};
use baler_manifest::site::{Installed, check_channel};
use baler_manifest::{Bundle, BundleKind, Hash};
use foldhash::HashMap;

use super::check::check;
use super::demand::InstallSource;
use super::hosts::{Host, Hosts};
use super::install::Install;
use super::{Check, Error, ErrorKind, Monitor, PublicKey, Result, Selection};
use crate::Build;
use crate::internal::http::agent;

/// Keeps one folder up to date from one channel of a site. Clones share it, and threads may.
#[derive(Clone)]
pub struct Updater(Arc<Settings>);

/// Sets an [`Updater`] up.
#[must_use]
pub struct UpdaterBuilder {
    sites: Vec<String>,
    folder: PathBuf,
    keys: Vec<PublicKey>,
    channel: String,
    game_version: u64,
    shipped: Option<Build>,
    on_demand: Option<Monitor>,
    quota: Option<u64>,
    connections: usize,
    timeout: Duration,
    retries: u32,
    first_pause: Duration,
    authorities: Option<Vec<u8>>,
    disk: Disk,
}

pub(super) struct Settings {
    pub hosts: Hosts,
    pub install: Install,
    pub keys: Vec<PublicKey>,
    pub channel: String,
    pub game_version: u64,
    pub shipped: Option<Build>,
    shipped_bundles: HashMap<(Hash, bool), usize>,
    pub on_demand: Option<Monitor>,
    pub connections: usize,
}

impl Updater {
    /// An updater of `folder`, from the site at an `http://` or `https://` URL or in a folder, signed for `key`.
    pub fn builder(site: impl Into<String>, folder: impl Into<PathBuf>, key: PublicKey) -> UpdaterBuilder {
        UpdaterBuilder {
            sites: vec![site.into()],
            folder: folder.into(),
            keys: vec![key],
            channel: "stable".to_owned(),
            game_version: 0,
            shipped: None,
            on_demand: None,
            quota: None,
            connections: 6,
            timeout: Duration::from_secs(20),
            retries: 4,
            first_pause: Duration::from_millis(500),
            authorities: None,
            disk: Disk::synced(),
        }
    }

    /// Opens the last good release, without the network, and clears away releases that no one uses any more.
    ///
    /// It gives the build that shipped if nothing is installed, if the install is damaged or needs a newer game, or if
    /// another build has shipped since it was made.
    pub fn open(&self) -> Result<Build> {
        let Settings { install, shipped, game_version, .. } = &*self.0;
        let why = match Installed::read(&install.folder) {
            None => "no release is installed".to_owned(),
            Some(installed) if installed.requires > *game_version => {
                format!("the installed release needs game version {}", installed.requires)
            }
            Some(installed) if self.0.has_shipped_since(&installed) => String::new(),
            Some(_) => match Build::from_source(InstallSource::new(&self.0)) {
                Ok(build) => {
                    install.folder.try_lock(&install.disk).iter().flatten().for_each(|writer| install.sweep(writer));
                    return Ok(build);
                }
                Err(error) => format!("the install cannot be opened, and an update will mend it: {error}"),
            },
        };
        shipped.clone().ok_or_else(|| Error::new(ErrorKind::NotInstalled, install.folder.path().display(), why))
    }

    /// Asks the site what is new, and what it would take to download. It changes nothing on disk.
    ///
    /// With nothing new it makes one small request. Otherwise it also fetches what describes the release.
    pub fn check(&self, selection: &Selection, monitor: &Monitor) -> Result<Check> {
        check(&self.0, selection, false, monitor)
    }

    /// As [`check`](Self::check), but first reads every installed byte, and counts what is damaged as absent.
    pub fn repair(&self, selection: &Selection, monitor: &Monitor) -> Result<Check> {
        check(&self.0, selection, true, monitor)
    }
}

impl UpdaterBuilder {
    /// The channel to follow. The default is `stable`.
    pub fn channel(self, channel: impl Into<String>) -> Self {
        Self { channel: channel.into(), ..self }
    }

    /// Another copy of the site, for when those before it fail.
    pub fn fallback(mut self, site: impl Into<String>) -> Self {
        self.sites.push(site.into());
        self
    }

    /// Another key that may sign releases, such as a spare.
    pub fn also_trust(mut self, key: PublicKey) -> Self {
        self.keys.push(key);
        self
    }

    /// The number that a release's `--requires` is compared with. The default is 0.
    pub fn game_version(self, game_version: u64) -> Self {
        Self { game_version, ..self }
    }

    /// The build that came with the game. It is only read, and what it holds is neither downloaded nor copied.
    pub fn shipped(self, build: Build) -> Self {
        Self { shipped: Some(build), ..self }
    }

    /// Downloads a bundle that was not selected when it is first loaded. `monitor` sees, and can cancel, all of these.
    pub fn fetch_on_demand(self, monitor: Monitor) -> Self {
        Self { on_demand: Some(monitor), ..self }
    }

    /// The most bytes to keep of bundles that no selection needs. The least recently opened go first.
    pub fn cache_quota(self, bytes: u64) -> Self {
        Self { quota: Some(bytes), ..self }
    }

    /// How many files to download at once, from 1 to 64. The default is 6.
    pub fn connections(self, count: usize) -> Self {
        Self { connections: count.clamp(1, 64), ..self }
    }

    /// How long to wait for a connection, or for more bytes on one. The default is 20 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How often to try a file again when no host gives any more of it, and the first pause, which then doubles.
    /// The defaults are 4 and half a second.
    pub fn retries(self, retries: u32, first_pause: Duration) -> Self {
        Self { retries, first_pause, ..self }
    }

    /// Trusts these PEM certificates for HTTPS, in place of Mozilla's authorities.
    pub fn certificate_authorities(self, pem: impl Into<Vec<u8>>) -> Self {
        Self { authorities: Some(pem.into()), ..self }
    }

    #[doc(hidden)]
    pub fn disk(self, disk: Disk) -> Self {
        Self { disk, ..self }
    }

    /// Checks the settings. Nothing is contacted or written yet.
    pub fn build(self) -> Result<Updater> {
        let Self { keys, channel, game_version, shipped, on_demand, quota, connections, disk, .. } = self;
        check_channel(&channel).map_err(|why| Error::new(ErrorKind::Settings, "channel", why))?;
        let agent = agent(self.timeout, self.authorities.as_deref());
        let agent = agent.map_err(|error| Error::new(ErrorKind::Settings, "certificate authorities", error))?;
        let hosts = self.sites.iter().map(|site| Host::new(site, &agent)).collect::<Result<_>>()?;
        let hosts = Hosts { hosts, retries: self.retries, first_pause: self.first_pause, preferred: 0.into() };
        // A game may change its working folder later.
        let folder = Folder::new(std::path::absolute(&self.folder).map_err(Error::on_disk(&self.folder))?);
        let shipped_folder = shipped.as_ref().and_then(|build| build.folder()?.canonicalize().ok());
        if shipped_folder.is_some() && shipped_folder == self.folder.canonicalize().ok() {
            let why = "it holds the build that shipped, which must stay as it is; update another folder";
            return Err(Error::new(ErrorKind::Settings, self.folder.display(), why));
        }
        if folder.is_site() {
            let why = "it is a published site; update a folder of its own";
            return Err(Error::new(ErrorKind::Settings, self.folder.display(), why));
        }
        let install = Install { folder, disk, quota };
        let bundles = shipped.iter().flat_map(|build| build.manifest().bundles());
        let shipped_bundles = bundles.map(|bundle| (identity(bundle), bundle.index())).collect();
        let settings =
            Settings { hosts, install, keys, channel, game_version, shipped, shipped_bundles, on_demand, connections };
        Ok(Updater(Arc::new(settings)))
    }
}

impl Settings {
    /// Whether the game came with another build when the install was made.
    pub fn has_shipped_since(&self, installed: &Installed) -> bool {
        self.shipped.as_ref().is_some_and(|build| installed.shipped != Some(build.manifest().hash()))
    }

    /// The bundle of the build that shipped whose file can stand for that of `bundle`.
    pub fn shipped_as(&self, bundle: Bundle<'_>) -> Option<(&Build, Bundle<'_>)> {
        let build = self.shipped.as_ref()?;
        Some((build, build.manifest().bundle_at(*self.shipped_bundles.get(&identity(bundle))?)?))
    }
}

fn identity(bundle: Bundle<'_>) -> (Hash, bool) {
    (bundle.hash(), bundle.kind() == BundleKind::Raw)
}

impl fmt::Debug for Updater {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Updater").field("folder", &self.0.install.folder).field("channel", &self.0.channel).finish()
    }
}

impl fmt::Debug for UpdaterBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UpdaterBuilder").field("folder", &self.folder).field("channel", &self.channel).finish()
    }
}
