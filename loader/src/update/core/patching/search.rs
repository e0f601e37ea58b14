//! Finds the patches that lead to a release. For a player who is far behind, they go through earlier releases.

use baler_manifest::site::{PatchLink, Release};
use baler_manifest::{Hash, Manifest};
use foldhash::HashMap;

use super::unless_unusable;
use crate::update::core::platform::Platform;
use crate::update::core::release::VerifiedRelease;
use crate::update::{Monitor, Result};

/// Each earlier release's record is a request, so the search ends after this many.
const MOST_RELEASES: u64 = 100;

/// The cheapest patches from one of `manifests` to `release`, in the order in which they apply.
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

    // For each manifest whose release is still to come, the cheapest patches from it to the release.
    let mut routes = HashMap::<Hash, Vec<PatchLink>>::from_iter([(release.claims.manifest, Vec::new())]);
    let mut earlier = None;
    for _ in 0..MOST_RELEASES {
        let claims = &earlier.as_ref().unwrap_or(release).claims;
        if manifests.iter().any(|old| old.hash() == claims.manifest) {
            break;
        }
        if let Some(rest) = routes.remove(&claims.manifest) {
            for link in claims.patches.iter().filter_map(|link| claims.patch_from(link.from)) {
                let route = [&[link], &rest[..]].concat();
                if routes.get(&link.from).is_none_or(|known| cost(&route) < cost(known)) {
                    routes.insert(link.from, route);
                }
            }
        }
        let is_direct = manifests.iter().any(|old| release.claims.patch_from(old.hash()).is_some());
        if is_direct || manifests.is_empty() || routes.is_empty() || !may_follow(claims) {
            break;
        }
        let previous = earlier.as_ref().unwrap_or(release).previous(monitor).await;
        let Some(previous) = unless_unusable(previous)?.flatten() else { break };
        earlier = Some(previous);
    }
    Ok(manifests.iter().find_map(|&old| Some((old, routes.remove(&old.hash())?))))
}

/// Where sizes are too small to be listed, fewer patches cost less.
fn cost(route: &[PatchLink]) -> u64 {
    route.iter().map(|link| link.size + 1024).sum()
}
