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

/// Works out what to download. The first call for a release may fetch its catalogue, so callers let it finish alone.
pub(crate) async fn route_on_demand<P: Platform>(
    release: &VerifiedRelease<P>,
    (bundle, local): (Bundle<'_>, &LocalContent),
    tag: &str,
    monitor: &Monitor,
) -> Result<Route> {
    let (storage, had_catalogue) = (&release.context.platform, release.catalogue_bytes().is_some());
    let route = Router { release, local, promised: &Default::default(), monitor }.route(bundle).await?;
    if let Some(bytes) = release.catalogue_bytes().filter(|_| !had_catalogue) {
        // Only to save the next run a request.
        let staged = format!("{}/{tag}", paths::DEMAND);
        let written =
            storage.create(&staged).and_then(|mut file| file.write_all(bytes).map_err(storage.blame(&staged)));
        _ = written.and_then(|()| storage.place(&staged, &paths::catalogue(release.claims.manifest)));
    }
    Ok(route)
}

/// `tag` tells this fetch's files from those of any other.
pub(crate) async fn fetch_bundle<P: Platform>(
    release: &VerifiedRelease<P>,
    (bundle, local): (Bundle<'_>, &LocalContent),
    (route, tag): (&Route, &str),
    monitor: &Monitor,
) -> Result<()> {
    Assembly { release, bundle, monitor, scratch: paths::DEMAND, tag }.run(route, local).await
}
