//! Compares a release's identity with the game's: is it this game's, and is it newer than the build that shipped?

use std::cmp::Ordering;

use baler_manifest::Manifest;
use baler_manifest::format::{Date, Identity};
use baler_manifest::site::{Installed, Release, channel_file};

use super::context::Context;
use super::platform::Platform;
use super::release::VerifiedRelease;
use crate::Build;
use crate::update::Result;
use crate::update::error::{Error, Reason};
use crate::update::monitor::Monitor;
use crate::update::selection::{SavedSelection, Selection};

/// Refuses a release of another game or target, which may well be signed with the same key.
pub(super) async fn check_identity<P: Platform>(
    release: &VerifiedRelease<P>,
    installed: Option<&Installed>,
    monitor: &Monitor,
) -> Result<()> {
    let VerifiedRelease { context, claims, .. } = release;
    let before = installed.and_then(|installed| VerifiedRelease::installed(context, installed)).map(|it| it.claims);
    let shipped = context.shipped_build();
    let known = || shipped.map(Build::identity).into_iter().chain(before.iter().map(|before| &before.identity));
    let game = context.names.game.as_ref().or_else(|| known().find_map(|it| it.game.as_ref()));
    let target = context.names.target.as_ref().or_else(|| known().find_map(|it| it.target.as_ref()));

    // `None` where one side has no name.
    let accepts = |own: Option<&String>, offered: &Option<String>| {
        let is_own = |name: &String| own.is_some_and(|own| own.trim().eq_ignore_ascii_case(name));
        if claims.former_names.iter().any(is_own) { Some(true) } else { own.and(offered.as_ref()).map(is_own) }
    };
    let Identity { game: offered_game, target: offered_target, .. } = &claims.identity;
    let is_own_game = match accepts(game, offered_game) {
        Some(is_own) => is_own,
        None => {
            // Without names, a release from another site is another game's if its assets are others too.
            let sites = before.as_ref().and_then(|before| before.site).zip(claims.site);
            let is_doubtful = sites.map_or(game.is_some() && !claims.identity.is_overlay, |(own, other)| own != other);
            match is_doubtful.then(|| context.open_build().or_else(|| shipped.cloned())).flatten() {
                Some(build) => have_assets_in_common(build.manifest(), &release.manifest(monitor).await?),
                None => true,
            }
        }
    };
    let reason = match offered_target {
        _ if !is_own_game => Reason::OtherGame(offered_game.clone()),
        Some(other) if accepts(target, offered_target) == Some(false) => Reason::OtherTarget(other.clone()),
        _ => return Ok(()),
    };
    Err(Error::new(channel_file(&context.channel), reason))
}

/// Whether half of the smaller one's paths are in both.
fn have_assets_in_common(one: &Manifest, other: &Manifest) -> bool {
    let common = one.assets().filter(|asset| other.exact_asset(asset.path()).is_some()).count();
    2 * common >= one.assets().len().min(other.assets().len())
}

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
    let wanted = SavedSelection::default().and(selection)?.bundles(shipped.manifest());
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
    release.patches.iter().any(|patch| patch.0 == build.manifest().hash())
}

/// Whether the game should start on the build that shipped, because the store has put that in the install's place.
/// An install that is newer stays, unless it leant on bundles that only the store's earlier build had.
#[cfg(feature = "update")]
pub(crate) async fn is_replaced_by_store<P: Platform>(
    context: &std::sync::Arc<Context<P>>,
    installed: &Installed,
) -> bool {
    use super::inventory::{Inventory, Scrutiny};

    let Some(shipped) = context.shipped_build().filter(|_| context.has_shipped_since(installed)) else { return false };
    let stays = async || {
        let release = VerifiedRelease::installed(context, installed).filter(VerifiedRelease::is_trusted)?;
        let Release { channel, identity, .. } = &release.claims;
        let is_same = (&identity.game, &identity.target) == (&shipped.identity().game, &shipped.identity().target);
        (is_same && *channel == context.channel && !is_newer(shipped, &release.claims)?).then_some(())?;
        let inventory = Inventory::take(context, Scrutiny::Indexes, &Monitor::new()).await.ok()?;
        let scope = context.saved_scope().unwrap_or_default();
        Some(inventory.lacking(context, inventory.current.as_ref()?.manifest(), &scope).is_empty())
    };
    stays().await != Some(true)
}
