//! Fetches one bundle that a load is waiting for.
//!
//! It takes no transaction, so a load never waits for an update. The release's receipt lists the bundle already.

use std::io::Write;

use baler_manifest::Bundle;

use super::assemble::Assembly;
use super::paths;
use super::platform::Platform;
use super::release::VerifiedRelease;
use super::route::{Route, Router};
use crate::internal::LocalContent;
use crate::update::Result;
use crate::update::monitor::Monitor;

impl<'a, P: Platform> Assembly<'a, P> {
    /// `tag` tells this fetch's files from those of any other.
    pub fn on_demand(release: &'a VerifiedRelease<P>, bundle: Bundle<'a>, tag: &'a str, monitor: &'a Monitor) -> Self {
        Self { release, bundle, monitor, scratch: paths::DEMAND, tag }
    }

    /// Works out what to download. The first call for a release may fetch its catalogue, so callers let it finish alone.
    pub async fn route(&self, local: &LocalContent) -> Result<Route> {
        let Self { release, bundle, monitor, scratch, tag } = *self;
        let (storage, had_catalogue) = (&release.context.platform, release.catalogue_bytes().is_some());
        let route = Router { release, local, promised: &Default::default(), monitor }.route(bundle).await?;
        if let Some(bytes) = release.catalogue_bytes().filter(|_| !had_catalogue) {
            // The catalogue is stored only to save the next run a request.
            let staged = format!("{scratch}/{tag}");
            let written =
                storage.create(&staged).and_then(|mut file| file.write_all(bytes).map_err(storage.blame(&staged)));
            _ = written.and_then(|()| storage.place(&staged, &paths::catalogue(release.claims.manifest)));
        }
        Ok(route)
    }
}
