//! Opens and updates an install in a host's files.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use baler_manifest::site::{PublicKey, ReleaseInfo, check_channel};
use baler_manifest::{Asset, Bundle, ContentKey};

use super::host::{EXCERPT, Host, HostSource, WithExcerpts};
use super::platform::Hosted;
use crate::Build;
use crate::internal::LocalContent;
use crate::update::core::{
    Context, GameNames, Hosts, Scrutiny, Storage, Transaction, Verdict, VerifiedRelease, check_release, download,
    fetch_bundle, fetch_excerpt, fetch_release, layout, route_on_demand,
};
use crate::update::{Error, Monitor, Reason, Result, Selection};

/// A page has a player waiting, so it gives up sooner than a native game.
const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);

/// Keeps a host's files up to date from one channel of a site.
pub struct HostedUpdater<H>(Arc<Context<Hosted<H>>>);

/// An installed release, whose bundles are fetched when they are needed.
pub struct HostedRelease<H> {
    /// It reads the bundles that have been fetched.
    pub build: Build,
    release: VerifiedRelease<Hosted<H>>,
}

/// What an update came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// The newest release is installed.
    Current,
    /// The newest release needs a newer game.
    NeedsNewerGame,
}

impl<H: Host> HostedUpdater<H> {
    /// An updater from the site at the URL `site`, signed for one of `keys`.
    pub fn new(
        host: Arc<H>,
        site: &str,
        (keys, content_keys): (Vec<PublicKey>, Vec<ContentKey>),
        channel: &str,
        game_version: u64,
        names: GameNames,
    ) -> Result<Self> {
        check_channel(channel).map_err(|why| Error::setting("channel", why))?;
        Ok(Self(Arc::new(Context {
            platform: Hosted(host),
            hosts: Hosts::new(&[site.to_owned()], RETRIES, FIRST_PAUSE),
            content_keys,
            keys,
            channel: channel.to_owned(),
            game_version,
            names,
            shipped: None,
        })))
    }

    /// The installed release, without the network.
    pub fn open(&self) -> Result<HostedRelease<H>> {
        let is_usable = self.0.installed().is_some_and(|installed| installed.requires <= self.0.game_version);
        let source = WithExcerpts(HostSource(self.0.platform.0.clone()));
        let build = Build::from_source_with_keys(source, &self.0.content_keys).ok().filter(|_| is_usable);
        let build = build.ok_or_else(|| Error::new("storage", Reason::NothingInstalled))?;
        Ok(HostedRelease { release: VerifiedRelease::recorded(&self.0, build.manifest().hash())?, build })
    }

    /// Installs the channel's newest release.
    pub async fn update(&self, monitor: &Monitor) -> Result<Outcome> {
        let release = fetch_release(&self.0, monitor).await?;
        if self.0.installed().is_some_and(|installed| release.is_installed(&installed)) {
            // The host may have had no room for the record when it stored the pointer.
            let record = layout::release(release.claims.manifest);
            if self.0.platform.read(&record).as_ref() != Some(&release.text) {
                (&self.0.platform).replace(&record, &release.text)?;
            }
            if self.open().is_ok() {
                return Ok(Outcome::Current);
            }
        }
        self.0.platform.0.ready_all().await;
        match check_release(release, &Selection::labels([""; 0]), Scrutiny::Indexes, monitor).await? {
            Verdict::Available(plan) if plan.too_new.is_none() => {
                download(*plan, monitor).await.map(|()| Outcome::Current)
            }
            Verdict::UpToDate(_) | Verdict::ShippedIsNewer(_) => Ok(Outcome::Current),
            Verdict::Available(_) | Verdict::NeedsNewerGame(_) => Ok(Outcome::NeedsNewerGame),
        }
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

    /// Downloads and checks one of its bundles. Given `only` some of its assets, it may store just the run of frames that
    /// has those, as `FILE.excerpt`.
    pub async fn fetch(&self, bundle: Bundle<'_>, only: &[Asset<'_>], monitor: &Monitor) -> Result<()> {
        static FETCHES: AtomicU32 = AtomicU32::new(0);
        let (tag, nothing) = (FETCHES.fetch_add(1, Ordering::Relaxed).to_string(), LocalContent::default());
        let excerpt = self.build.bundle_file(bundle) + EXCERPT;
        if fetch_excerpt(&self.release, (bundle, only), (&excerpt, &tag), monitor).await? {
            return Ok(());
        }
        let route = route_on_demand(&self.release, (bundle, &nothing), &tag, monitor).await?;
        fetch_bundle(&self.release, (bundle, &nothing), (&route, &tag), monitor).await
    }
}
