//! Opens and updates an install in a host's files.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use baler_manifest::site::{PublicKey, ReleaseInfo, check_channel};
use baler_manifest::{Asset, Bundle, ContentKey, Hash};

use super::host::{EXCERPT, Host};
use super::platform::{Hosted, hosts_at};
use crate::Build;
use crate::internal::LocalContent;
use crate::update::core::{
    Abandoned, Assembly, Context, GameNames, Scrutiny, Storage, Transaction, Verdict, VerifiedRelease, check_release,
    download, fetch_excerpt, fetch_release, paths,
};
use crate::update::{Error, Monitor, Reason, Result, Selection};

/// Keeps a host's files up to date from one channel of a site.
pub struct HostedUpdater<H>(Arc<Context<Hosted<H>>>);

/// An installed release, whose bundles are fetched when they are needed.
pub struct HostedRelease<H> {
    /// It reads the bundles that have been fetched.
    pub build: Build,
    release: VerifiedRelease<Hosted<H>>,
}

/// An updater's settings.
pub struct HostedSettings<'a> {
    /// The site's URL.
    pub site: &'a str,
    /// The keys that may sign releases.
    pub keys: Vec<PublicKey>,
    /// The keys that releases may be encrypted with.
    pub content_keys: Vec<ContentKey>,
    /// The channel to follow.
    pub channel: &'a str,
    /// The number that a release's `--requires` is compared with.
    pub game_version: u64,
    /// What the game says that it is.
    pub names: GameNames,
}

/// How far an update goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// It only asks what the channel offers.
    Check,
    /// It installs that too.
    Install,
}

/// What an update came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// The newest release is installed.
    Current,
    /// A check has found a newer release.
    Available,
    /// The newest release needs a newer game.
    NeedsNewerGame,
    /// The newest release was abandoned.
    Abandoned,
}

impl<H: Host> HostedUpdater<H> {
    /// An updater of the host's files.
    pub fn new(host: Arc<H>, settings: HostedSettings<'_>) -> Result<Self> {
        let HostedSettings { site, keys, content_keys, channel, game_version, names } = settings;
        check_channel(channel).map_err(|why| Error::setting("channel", why))?;
        Ok(Self(Arc::new(Context {
            platform: Hosted(host),
            hosts: hosts_at(site),
            content_keys,
            keys,
            channel: channel.to_owned(),
            game_version,
            names,
        })))
    }

    /// The installed release or, if that was abandoned, the last one that was confirmed. It needs no network.
    pub fn open(&self) -> Result<HostedRelease<H>> {
        let release = self.0.choose(&self.candidates(), |hash| self.open_release(hash));
        release.ok_or_else(|| Error::new("storage", Reason::NothingInstalled))
    }

    /// Counts a start as failed until it is confirmed. Returns how many had failed before, on the release that opens now.
    pub fn begin_trial(&self) -> u32 {
        self.0.begin_trial(&self.candidates(), |hash| self.open_release(hash));
        self.0.failed_starts()
    }

    /// Says that a release works.
    pub fn confirm(&self, release: &Build) -> Result<()> {
        self.0.confirm(release.manifest().hash())
    }

    /// Says that a release does not work. Returns false if there is none to go back to.
    pub fn abandon(&self, release: &Build, reason: &str) -> Result<bool> {
        let opens = |hash| self.open_release(hash).is_some();
        self.0.abandon(release.manifest().hash(), reason, &self.candidates(), opens)
    }

    /// The installed release, if it was abandoned.
    pub fn abandoned(&self) -> Option<Abandoned> {
        let release = VerifiedRelease::recorded(&self.0, self.0.installed()?.pointer.manifest).ok()?;
        self.0.abandoned(&ReleaseInfo::from(&release.claims))
    }

    /// Lets the game start on the abandoned release again.
    pub fn retry(&self) -> Result<()> {
        self.0.installed().map_or(Ok(()), |installed| self.0.retry(installed.pointer.manifest))
    }

    /// Asks which release the channel offers, and installs it if that is the goal.
    pub async fn update(&self, goal: Goal, monitor: &Monitor) -> Result<(Outcome, ReleaseInfo)> {
        let release = fetch_release(&self.0, monitor).await?;
        let info = ReleaseInfo::from(&release.claims);
        if self.abandoned().is_some_and(|abandoned| abandoned.release.manifest == info.manifest) {
            return Ok((Outcome::Abandoned, info));
        }
        if self.0.installed().is_some_and(|installed| release.is_installed(&installed)) {
            // The host may have had no room for the record when it stored the pointer.
            let record = paths::release(info.manifest);
            if self.0.platform.read(&record).as_ref() != Some(&release.text) {
                (&self.0.platform).replace(&record, &release.text)?;
            }
            if self.open_release(info.manifest).is_some() {
                return Ok((Outcome::Current, info));
            }
        }
        self.0.platform.0.ready_all().await;
        let outcome = match check_release(release, &Selection::labels([""; 0]), Scrutiny::Indexes, monitor).await? {
            Verdict::Available(plan) if plan.too_new.is_some() => Outcome::NeedsNewerGame,
            Verdict::Available(_) if goal == Goal::Check => Outcome::Available,
            Verdict::Available(plan) => download(*plan, monitor).await.map(|()| Outcome::Current)?,
            Verdict::UpToDate(_) | Verdict::ShippedIsNewer(_) => Outcome::Current,
            Verdict::NeedsNewerGame(_) => Outcome::NeedsNewerGame,
            Verdict::Abandoned(_) => Outcome::Abandoned,
        };
        Ok((outcome, info))
    }

    fn candidates(&self) -> Vec<Hash> {
        self.0.candidates(self.0.installed().map(|installed| installed.pointer.manifest))
    }

    fn open_release(&self, manifest: Hash) -> Option<HostedRelease<H>> {
        let release = VerifiedRelease::recorded(&self.0, manifest).ok();
        let release = release.filter(|release| release.claims.identity.requires <= self.0.game_version)?;
        Some(HostedRelease { build: self.0.platform.open_release(manifest, &self.0.content_keys)?, release })
    }
}

impl<H: Host> HostedRelease<H> {
    /// Its number, version name and notes.
    pub fn info(&self) -> ReleaseInfo {
        ReleaseInfo::from(&self.release.claims)
    }

    /// Fetches what all fetches need, so that those which overlap do not each do it.
    pub async fn prepare(&self) -> Result<()> {
        self.release.catalogue(&Monitor::new()).await.map(drop)
    }

    /// Downloads and checks at least the `wanted` bytes of a long asset, and stores nothing. It is empty for a short one.
    pub async fn part(&self, asset: Asset<'_>, wanted: Range<u64>) -> Result<Vec<u8>> {
        Assembly::on_demand(&self.release, asset.bundle(), "", &Monitor::new()).part(asset, wanted).await
    }

    /// Downloads and checks one of its bundles. Given `only` some of its assets, it may store just the run of frames that
    /// has those, as `FILE.excerpt`.
    pub async fn fetch(&self, bundle: Bundle<'_>, only: &[Asset<'_>], monitor: &Monitor) -> Result<()> {
        static FETCHES: AtomicU32 = AtomicU32::new(0);
        let (tag, nothing) = (FETCHES.fetch_add(1, Ordering::Relaxed).to_string(), LocalContent::default());
        let excerpt = self.build.bundle_file(bundle) + EXCERPT;
        let assembly = Assembly::on_demand(&self.release, bundle, &tag, monitor);
        if fetch_excerpt(&assembly, only, &excerpt).await? {
            return Ok(());
        }
        assembly.run(&assembly.route(&nothing).await?, &nothing).await
    }
}
