//! Decides whether there is anything to download, without changing anything.

use std::sync::Arc;

use baler_manifest::site::{Installed, Release, ReleaseInfo, channel_file};

use super::context::Context;
use super::inventory::{Inventory, Scrutiny};
use super::plan::{UpdatePlan, pointer_after};
use super::platform::Platform;
use super::release::VerifiedRelease;
use crate::update::Result;
use crate::update::error::{Error, ErrorKind};
use crate::update::monitor::Monitor;
use crate::update::selection::{SavedSelection, Selection};

#[cfg_attr(not(feature = "update"), expect(dead_code, reason = "only the blocking updater shows the release"))]
pub(crate) enum Verdict<P> {
    UpToDate(ReleaseInfo),
    Available(Box<UpdatePlan<P>>),
    NeedsNewerGame(ReleaseInfo),
}

/// The first half of a check: one small request, and no look at the install's bundles.
pub(crate) async fn fetch_release<P: Platform>(
    context: &Arc<Context<P>>,
    monitor: &Monitor,
) -> Result<VerifiedRelease<P>> {
    monitor.start(0);
    VerifiedRelease::fetch(context, context.least_sequence(context.installed().as_ref()), monitor).await
}

pub(crate) async fn check_release<P: Platform>(
    release: VerifiedRelease<P>,
    selection: &Selection,
    scrutiny: Scrutiny,
    monitor: &Monitor,
) -> Result<Verdict<P>> {
    let context = &release.context.clone();
    let installed = context.installed();
    let saved = context.selected_with(selection)?;
    let newest = ReleaseInfo::from(&release.claims);
    let compare = async |release| compare(release, installed.as_ref(), (selection, &saved), scrutiny, monitor).await;
    if newest.requires <= context.game_version {
        return compare(release).await;
    }

    // The release that this game is left with may still be completed and mended.
    let Some(release) = installed.as_ref().and_then(|installed| VerifiedRelease::installed(context, installed)) else {
        return Ok(Verdict::NeedsNewerGame(newest));
    };
    match compare(release).await {
        Ok(Verdict::Available(plan)) => Ok(Verdict::Available(Box::new(UpdatePlan { too_new: Some(newest), ..*plan }))),
        // A label that it lacks, or files that were pruned, only the newer game can give.
        Err(error) if error.kind() != ErrorKind::Settings && !error.has_other_routes() => Err(error),
        _ => Ok(Verdict::NeedsNewerGame(newest)),
    }
}

/// What the folder lacks of a release that this game can run.
async fn compare<P: Platform>(
    release: VerifiedRelease<P>,
    installed: Option<&Installed>,
    (selection, saved): (&Selection, &SavedSelection),
    scrutiny: Scrutiny,
    monitor: &Monitor,
) -> Result<Verdict<P>> {
    let (context, info) = (&*release.context, ReleaseInfo::from(&release.claims));
    release.claims.codec(&context.content_keys).map_err(Error::in_download(&channel_file(&context.channel)))?;
    let inventory = Inventory::take(context, scrutiny, monitor).await?;
    if installed.is_some_and(|installed| is_older_than_shipped(context, &release.claims, installed, &inventory)) {
        return Ok(Verdict::UpToDate(info));
    }
    let manifest = inventory.manifests(context).find(|manifest| manifest.hash() == info.manifest).cloned();
    if let Some(manifest) = &manifest
        && inventory.current.is_some()
        && inventory.damaged.is_empty()
        && context.has_saved(saved)
        && installed == Some(&pointer_after(&release, installed.cloned(), manifest, saved)?)
        && inventory.lacking(context, manifest, saved).is_empty()
    {
        return context.check_selection(selection, manifest).map(|()| Verdict::UpToDate(info));
    }
    let plan = UpdatePlan::new(release, inventory, manifest, (selection, saved), monitor).await?;
    Ok(Verdict::Available(Box::new(plan)))
}

/// Whether the store has shipped a new build, and the channel still holds content that this player had before that.
fn is_older_than_shipped(
    context: &Context<impl Platform>,
    release: &Release,
    installed: &Installed,
    inventory: &Inventory,
) -> bool {
    let Some(shipped) = context.shipped_build().filter(|_| context.has_shipped_since(installed)) else { return false };
    let shipped = shipped.manifest();
    let had_it = release.manifest == installed.pointer.manifest || Some(release.manifest) == installed.shipped;
    // A patch from the store's build shows that the channel has had that build, and has been rolled back since.
    let follows_it =
        release.manifest == shipped.hash() || release.patches.iter().any(|patch| patch.0 == shipped.hash());
    // A game that ships only enough to start on still needs the rest.
    let is_starter =
        inventory.current.as_ref().is_some_and(|it| 2 * shipped.assets().len() < it.manifest().assets().len());
    had_it && !follows_it && !is_starter
}
