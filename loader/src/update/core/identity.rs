//! Makes sure that a release is this game's, and for its target.

use baler_manifest::Manifest;
use baler_manifest::format::Identity;
use baler_manifest::site::{Installed, channel_file};

use super::platform::Platform;
use super::release::VerifiedRelease;
use crate::Build;
use crate::update::Result;
use crate::update::error::{Error, Reason};
use crate::update::monitor::Monitor;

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
