//! Finds the patches that lead to a release. For a player who is far behind, they go through earlier releases.

use baler_manifest::site::{PatchLink, Release};
use baler_manifest::{Hash, Manifest};
use foldhash::HashMap;

use crate::update::core::platform::Platform;
use crate::update::core::release::VerifiedRelease;
use crate::update::{Monitor, Result};

/// Each earlier release's record is a request, so the search ends after this many.
const MOST_RELEASES: u64 = 100;

/// The fewest patches from one of `manifests` to `release`, in the order in which they apply.
pub(super) async fn find<'a, P: Platform>(
    release: &VerifiedRelease<P>,
    manifests: &[&'a Manifest],
    monitor: &Monitor,
) -> Result<Option<(&'a Manifest, Vec<PatchLink>)>> {
    let context = &release.context;
    let installed = context.least_sequence(context.installed().as_ref());
    // The install's release is in this channel's history. The build that shipped may be, unless it is newer.
    let shipped = context.shipped_build().and_then(|build| build.identity().date);
    let may_follow = |claims: &Release| match installed {
        0 => shipped.is_some_and(|date| claims.identity.date >= Some(date)),
        _ => claims.sequence > installed + 1 && release.claims.sequence.saturating_sub(installed) <= MOST_RELEASES,
    };

    // For each manifest whose release is still to come, the patches from it to the release.
    let mut routes = HashMap::<Hash, Vec<PatchLink>>::from_iter([(release.claims.manifest, Vec::new())]);
    let mut earlier = None;
    for _ in 0..MOST_RELEASES {
        let record: &VerifiedRelease<P> = earlier.as_ref().unwrap_or(release);
        if let Some(rest) = routes.remove(&record.claims.manifest) {
            // Those of version 2 come last, and are the better ones.
            for &link in record.claims.patches.iter().rev() {
                routes.entry(link.from).or_insert_with(|| [&[link], &rest[..]].concat());
            }
        }
        if let Some(found) = manifests.iter().find_map(|&old| Some((old, routes.remove(&old.hash())?))) {
            return Ok(Some(found));
        }
        if manifests.is_empty() || routes.is_empty() || !may_follow(&record.claims) {
            break;
        }
        let Some(previous) = record.previous(monitor).await? else { break };
        earlier = Some(previous);
    }
    Ok(None)
}
