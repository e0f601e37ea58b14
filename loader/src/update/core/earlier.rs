//! Looks back through a channel's releases.

use baler_manifest::Manifest;

use super::plan::UpdatePlan;
use super::platform::Platform;
use crate::update::Result;
use crate::update::monitor::Monitor;

impl<P: Platform> UpdatePlan<P> {
    /// Gives `goes_on` the manifests of the releases before this one, newest first, for as long as it returns true.
    pub async fn each_earlier(&self, monitor: &Monitor, mut goes_on: impl FnMut(&Manifest) -> bool) -> Result<()> {
        let mut earlier = self.release.previous(monitor).await?;
        while let Some(release) = earlier {
            if !goes_on(&release.manifest(monitor).await?) {
                break;
            }
            earlier = release.previous(monitor).await?;
        }
        Ok(())
    }
}
