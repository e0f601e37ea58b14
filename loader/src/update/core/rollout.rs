//! Decides whether this install takes a staged release.

use baler_manifest::site::Installed;

use super::paths;
use super::platform::{Platform, Transaction};
use super::release::VerifiedRelease;
use crate::update::Result;
use crate::update::monitor::Monitor;

/// The release that this install should have, of those that the channel's `pointer` offers.
pub(super) async fn choose_release<P: Platform>(
    pointer: VerifiedRelease<P>,
    installed: Option<&Installed>,
    monitor: &Monitor,
) -> Result<VerifiedRelease<P>> {
    let Some(rollout) = pointer.claims.rollout else { return Ok(pointer) };
    let context = pointer.context.clone();
    let least = context.least_sequence(installed);
    let is_in = least < rollout.sequence && number(&context.platform).is_some_and(|it| rollout.share.includes(it));

    // Whoever has a staged release keeps it when the rollout is halted, narrowed or replaced. Only a rollback goes back.
    let has_staged = least > pointer.claims.sequence;
    let own = installed.filter(|_| has_staged).and_then(|installed| VerifiedRelease::installed(&context, installed));
    let mut own = own.filter(|own| own.claims.channel == context.channel && own.is_trusted());
    own.iter_mut().for_each(|own| own.claims.expires = pointer.claims.expires);

    if is_in || has_staged && own.is_none() {
        let staged = pointer.staged(rollout, monitor).await?;
        // A game that is too old for it is told so only once all players have it.
        if staged.claims.identity.requires <= context.game_version || has_staged && own.is_none() {
            return Ok(staged);
        }
    }
    Ok(own.unwrap_or(pointer))
}

/// This install's random number, which is drawn when it is first needed. An install that cannot keep one has none, since
/// drawing again at each check would soon bring it into every rollout.
fn number(platform: &impl Platform) -> Option<u64> {
    let stored = || Some(u64::from_le_bytes(*platform.read(paths::ROLLOUT)?.first_chunk()?));
    stored().or_else(|| {
        let transaction = platform.try_begin().ok()??;
        if stored().is_none() {
            transaction.replace(paths::ROLLOUT, &platform.draw_number()?.to_le_bytes()).ok()?;
        }
        stored()
    })
}
