//! All that can be done with a site.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, PoisonError};

use baler_loader::Build;
use baler_manifest::site::ReleaseInfo;

use super::lease::{self, Activity};
use super::prune::{self, Pruned, Retention};
use super::publication::{Preview, Publication, Published};
use super::release::Releaser;
use super::store::SiteStore;
use crate::error::Error;
use crate::overlay::is_overlay;

/// A folder or an S3 prefix that holds releases. Any number of processes may publish to it at once. Clones share it.
#[derive(Clone)]
pub struct Site(Arc<SiteStore>);

impl Site {
    /// The site in a folder, or at `s3://BUCKET/PREFIX` with the usual `AWS_*` variables. It need not exist yet.
    pub fn open(location: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self(Arc::new(SiteStore::open(location.as_ref())?)))
    }

    /// Calls `listener` with a sentence whenever a call has to wait, for a prune or for a busy store.
    #[must_use]
    pub fn on_wait(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        *self.0.on_wait.write().unwrap_or_else(PoisonError::into_inner) = Box::new(listener);
        self
    }

    /// Makes the build at `out` a channel's newest release, unless it is already.
    ///
    /// It refuses an empty build, an overlay in place of a whole game, and a build that keeps under half of the
    /// channel's assets, unless [`Publication::replace`] allows them.
    pub fn publish(&self, out: impl AsRef<Path>, publication: &Publication) -> Result<Published, Error> {
        let build = Build::open_with_keys(&out, &publication.content_keys)?;
        let (releaser, is_overlay) = (Releaser::new(&self.0, publication)?, is_overlay(out.as_ref(), build.manifest()));
        releaser.publish(&build, is_overlay)
    }

    /// What [`publish`](Self::publish) would do. Nothing is written.
    pub fn preview(&self, out: impl AsRef<Path>, publication: &Publication) -> Result<Preview, Error> {
        let build = Build::open_with_keys(&out, &publication.content_keys)?;
        Releaser::new(&self.0, publication)?.preview(&build, is_overlay(out.as_ref(), build.manifest()))
    }

    /// Publishes an earlier release's content again, under a new number.
    ///
    /// `None` means the last one whose content differs from the current one's. If the current one is itself a rollback,
    /// it stays, so that repeating the call does not bring the bad release back.
    pub fn rollback(&self, sequence: Option<u64>, publication: &Publication) -> Result<Published, Error> {
        let releaser = Releaser::new(&self.0, publication)?;
        self.0.newest(&publication.channel)?;
        releaser.rollback(sequence)
    }

    /// The channels' names, sorted.
    pub fn channels(&self) -> Result<Vec<String>, Error> {
        self.0.channels()
    }

    /// A channel's releases that have not been pruned, newest first. Their signatures are not checked.
    pub fn releases(&self, channel: &str) -> Result<Vec<ReleaseInfo>, Error> {
        self.0.history(self.0.newest(channel)?).map(|entry| Ok(ReleaseInfo::from(&entry?.release))).collect()
    }

    /// Deletes old releases, and the files that only they needed. A number stands for [`Retention::newest`].
    pub fn prune(&self, keep: impl Into<Retention>) -> Result<Pruned, Error> {
        self.0.expect_channels()?;
        lease::hold(&self.0, Activity::Prune, || prune::prune(&self.0, keep.into(), true))
    }

    /// What [`prune`](Self::prune) would delete.
    pub fn prunable(&self, keep: impl Into<Retention>) -> Result<Pruned, Error> {
        prune::prune(&self.0, keep.into(), false)
    }

    /// Gives up this process's leases, so that no one has to wait for them to run out, and takes no more. Call it just
    /// before the process exits, as on Ctrl-C.
    pub fn give_up_leases(&self) {
        lease::give_up_all(&self.0);
    }

    #[cfg(feature = "cli")]
    pub(crate) fn expect_channels(&self) -> Result<Vec<String>, Error> {
        self.0.expect_channels()
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Site").field(&self.0.remote.describe("")).finish()
    }
}
