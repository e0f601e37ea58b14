//! Chooses between a release and the build that shipped with the game, so that neither takes a player back.

use std::cmp::Ordering;

use baler_manifest::format::Date;
use baler_manifest::site::{Installed, Release, channel_file};

use super::context::Context;
use super::inventory::{Inventory, Scrutiny};
use super::platform::Platform;
use super::release::VerifiedRelease;
use super::saved_selection::SavedSelection;
use super::scope::Scope;
use crate::Build;
use crate::update::Result;
use crate::update::error::{Error, Reason};
use crate::update::monitor::Monitor;
use crate::update::selection::Selection;

/// Whether the game should stay on the build that shipped, because the release would take it back.
pub(super) async fn keeps_shipped<P: Platform>(
    release: &VerifiedRelease<P>,
    installed: Option<&Installed>,
    selection: &Selection,
    monitor: &Monitor,
) -> Result<bool> {
    let VerifiedRelease { context, claims, .. } = release;
    let Some(shipped) = context.shipped_build() else { return Ok(false) };
    // Whoever runs a release of this channel has left the store's build behind, and follows the channel from there.
    let running = installed.filter(|installed| !context.has_shipped_since(installed));
    if running
        .and_then(|it| VerifiedRelease::installed(context, it))
        .is_some_and(|it| it.claims.channel == claims.channel)
    {
        return Ok(false);
    }
    // Where dates do not tell, content that the player had before the store's build is taken to be older than it.
    let had_it = |installed: &Installed| {
        let had = [Some(installed.pointer.manifest), installed.shipped];
        context.has_shipped_since(installed) && had.contains(&Some(claims.manifest)) && !has_patch_from(claims, shipped)
    };
    if !is_newer(shipped, claims).unwrap_or_else(|| installed.is_some_and(had_it)) {
        return Ok(false);
    }
    // A game that ships only enough to start on still needs the rest.
    if claims.codec(&context.content_keys).is_ok()
        && 2 * shipped.manifest().assets().len() < manifest_len(context, release, monitor).await?
    {
        return Ok(false);
    }
    let wanted = SavedSelection::default().with(selection)?.bundles(shipped.manifest());
    if shipped.manifest().bundles().any(|bundle| wanted[bundle.index()] && context.shipped_as(bundle).is_none()) {
        return Err(Error::new(channel_file(&context.channel), Reason::ShippedIsNewer));
    }
    Ok(true)
}

/// How many assets the release has.
async fn manifest_len<P: Platform>(
    context: &Context<P>,
    release: &VerifiedRelease<P>,
    monitor: &Monitor,
) -> Result<usize> {
    match context.open_build().filter(|build| build.manifest().hash() == release.claims.manifest) {
        Some(build) => Ok(build.manifest().assets().len()),
        None => Ok(release.manifest(monitor).await?.assets().len()),
    }
}

/// Whether the build that shipped is newer than `release`. `None` if their identities do not tell.
fn is_newer(shipped: &Build, release: &Release) -> Option<bool> {
    let (own, is_rollback) = (shipped.identity(), release.restores.is_some());
    // A patch from this very content shows that the channel has had it, however late it was built again.
    let follows_it = has_patch_from(release, shipped) && (is_rollback || !own.has_reliable_date());
    if release.manifest == shipped.manifest().hash() || release.identity.is_overlay != own.is_overlay || follows_it {
        return Some(false);
    }
    // A fix for an older game may be committed later than the newer game was.
    if own.requires > release.identity.requires && !is_rollback && !has_patch_from(release, shipped) {
        return Some(true);
    }
    match release.reach() {
        Some(reach) => Some(own.date?.cmp(&reach)).filter(|order| order.is_ne()).map(Ordering::is_gt),
        None => (own.date? > Date { seconds: release.published, later: u64::MAX }).then_some(true),
    }
}

fn has_patch_from(release: &Release, build: &Build) -> bool {
    release.patch_from(build.manifest().hash()).is_some()
}

/// Whether the game could run an install that the store has replaced, should the store's build fail to start.
pub(crate) async fn can_stand_in<P: Platform>(context: &std::sync::Arc<Context<P>>, installed: &Installed) -> bool {
    let release = VerifiedRelease::installed(context, installed).filter(VerifiedRelease::is_trusted);
    release.zip(context.shipped_build()).is_some_and(|(release, shipped)| is_for_same_game(&release, shipped))
        && is_whole(context).await
}

fn is_for_same_game<P>(VerifiedRelease { context, claims, .. }: &VerifiedRelease<P>, shipped: &Build) -> bool {
    let (identity, own) = (&claims.identity, shipped.identity());
    (&identity.game, &identity.target, &identity.runtime) == (&own.game, &own.target, &own.runtime)
        && claims.channel == context.channel
}

/// Whether the install has all that is selected, with the build that the game ships now.
async fn is_whole<P: Platform>(context: &Context<P>) -> bool {
    let Ok(inventory) = Inventory::take(context, Scrutiny::Indexes, &Monitor::new()).await else { return false };
    let scope = context.saved_scope().unwrap_or_default();
    inventory.current.as_ref().is_some_and(|build| inventory.lacking(context, build.manifest(), &scope).is_empty())
}

/// Whether the game should start on the build that shipped, because the store has put that in the install's place.
/// An install that is newer stays, unless it leant on bundles that only the store's earlier build had.
pub(crate) async fn is_replaced_by_store<P: Platform>(
    context: &std::sync::Arc<Context<P>>,
    installed: &Installed,
) -> bool {
    let Some(shipped) = context.shipped_build().filter(|_| context.has_shipped_since(installed)) else { return false };
    let release = VerifiedRelease::installed(context, installed);
    let is_older = release.is_some_and(|release| is_newer(shipped, &release.claims) == Some(false));
    !(is_older && installed.shipped != Some(Installed::GIVEN_UP) && can_stand_in(context, installed).await)
}
