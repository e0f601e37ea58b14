//! What a check finds.

use std::fmt;
use std::sync::Arc;

use baler_manifest::site::ReleaseInfo;

use super::job::Job;
use super::native::{Native, block_on};
use super::source::InstallSource;
use crate::Build;
use crate::update::Result;
use crate::update::core::{Abandoned, Context, UpdatePlan, Verdict, download};
use crate::update::error::{Error, Reason};
use crate::update::monitor::Monitor;

/// What a channel holds, for this install.
#[derive(Debug)]
#[non_exhaustive]
pub enum Check {
    /// The release is installed, with all that is selected. Or the build that shipped is newer than this release, and
    /// the game stays on that.
    UpToDate(ReleaseInfo),
    /// There is a newer release, or more of this one to fetch. See also [`Update::needs_newer_game`].
    Available(Update),
    /// The release needs a newer game. The installed one stays.
    NeedsNewerGame(ReleaseInfo),
    /// The release is installed but was abandoned, and the game stays on an earlier one until the next comes. Only a
    /// game that starts [on trial](super::Updater::open_on_trial), or abandons releases itself, gets this.
    Abandoned(Abandoned),
}

/// An update that has been checked and measured. Dropping it declines it.
pub struct Update {
    plan: Box<UpdatePlan<Native>>,
    context: Arc<Context<Native>>,
    on_demand: Option<Monitor>,
}

impl Check {
    pub(super) fn new(verdict: Verdict<Native>, context: &Arc<Context<Native>>, on_demand: Option<&Monitor>) -> Self {
        match verdict {
            Verdict::UpToDate(release) | Verdict::ShippedIsNewer(release) => Self::UpToDate(release),
            Verdict::Available(plan) => {
                Self::Available(Update { plan, context: context.clone(), on_demand: on_demand.cloned() })
            }
            Verdict::NeedsNewerGame(release) => Self::NeedsNewerGame(release),
            Verdict::Abandoned(abandoned) => Self::Abandoned(abandoned),
        }
    }
}

impl Update {
    /// The channel's newest release, if that needs a newer game. This update then only completes or mends the
    /// installed release, and the next check gives [`Check::NeedsNewerGame`].
    pub fn needs_newer_game(&self) -> Option<&ReleaseInfo> {
        self.plan.too_new.as_ref()
    }

    /// The release that it installs.
    pub fn release(&self) -> &ReleaseInfo {
        &self.plan.info
    }

    /// The bytes that it will download, not counting those that an earlier attempt left behind.
    pub fn size(&self) -> u64 {
        self.plan.size
    }

    /// Downloads and checks everything, and then makes the release the folder's current one, in one step.
    ///
    /// Builds that are open stay as they are. After a failure the folder holds a whole release, and the next update
    /// goes on from where this one stopped.
    pub fn download(self, monitor: &Monitor) -> Result<Build> {
        block_on(download(*self.plan, monitor))?;
        let build = Build::from_source_with_keys(
            InstallSource::new(self.context.clone(), self.on_demand),
            &self.context.content_keys,
        );
        build.map_err(|error| Error::new(self.context.platform.folder.path().display(), Reason::Load(error)))
    }

    /// Starts [`download`](Self::download) on a thread of its own.
    pub fn start_download(self) -> Job<Build> {
        Job::start(|monitor| self.download(monitor))
    }
}

impl fmt::Debug for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Update").field("release", self.release()).field("size", &self.size()).finish()
    }
}
