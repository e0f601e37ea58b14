//! Finds what a release needs of the game, where its game version does not say so.

use baler_manifest::site::{Installed, Release};

use super::platform::Platform;
use super::release::VerifiedRelease;

/// How a release stands to this game's executable.
#[derive(PartialEq)]
pub(super) enum Fit {
    Runs,
    NeedsNewerGame,
    /// It was made for an executable from before this one.
    ForOlderGame,
}

pub(super) fn fit<P: Platform>(release: &VerifiedRelease<P>, installed: Option<&Installed>) -> Fit {
    let VerifiedRelease { context, claims: Release { identity, content_key, .. }, .. } = release;
    let shipped = context.shipped_build();
    if let Some(own) = shipped.map(|build| build.identity()).filter(|own| own.has_other_runtime(identity)) {
        return if identity.date < own.date { Fit::ForOlderGame } else { Fit::NeedsNewerGame };
    }
    if content_key.is_none() || identity.is_overlay || !context.content_keys.is_empty() {
        return Fit::Runs;
    }
    // The game's content was plain until now. If the release names a game version for that, this game may fetch its key.
    let before = installed.and_then(|installed| VerifiedRelease::installed(context, installed));
    let before = before.map(|it| (it.claims.content_key.is_none(), it.claims.identity.requires));
    let before = before.or(shipped.map(|build| (build.manifest().content_key().is_none(), build.identity().requires)));
    if before.is_some_and(|(is_plain, requires)| is_plain && identity.requires <= requires) {
        Fit::NeedsNewerGame
    } else {
        Fit::Runs
    }
}
