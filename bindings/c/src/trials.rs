//! Going back to the last release that worked.

use std::ffi::c_char;

use baler_loader::update::Monitor;
use baler_loader::{Build, MountId};

use crate::authorize::inherit;
use crate::boundary::{call, give, text};
use crate::loaders::{BalerOptions, open};
use crate::names::BalerNames;
use crate::status::{BalerStatus, Failure, Outcome};
use crate::table::Id;
use crate::{BalerInfo, BalerLoader, BalerUpdater};

fn running(loader: BalerLoader) -> Outcome<Build> {
    let base = loader.get()?.loader.mounts().into_iter().find(|(id, _)| *id == MountId::BASE);
    base.map(|(_, build)| build).ok_or_else(|| Failure::argument("the loader's first build has been unmounted"))
}

/// As baler_updater_open, for the start of a game that will call baler_updater_confirm. The start counts as failed
/// until it does. A new release is abandoned after two failed starts in a row, and one that has worked after five.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_updater_open_on_trial(
    updater: BalerUpdater,
    options: *const BalerOptions,
    out: *mut BalerLoader,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe {
        give(out, || open(options, |_| Ok(updater.get()?.open_on_trial()?)).map(|loader| inherit(updater, loader)))
    }
}

/// Says that the build in the loader's base mount works. It is kept to go back to, until another is confirmed.
#[unsafe(no_mangle)]
pub extern "C" fn baler_updater_confirm(updater: BalerUpdater, loader: BalerLoader) -> BalerStatus {
    call(|| Ok(updater.get()?.confirm(&running(loader)?)?))
}

/// Says that the release in the loader's base mount does not work, so that an earlier one opens from now on. Gives
/// false, and changes nothing, if there is none to go back to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_updater_abandon(
    updater: BalerUpdater,
    loader: BalerLoader,
    reason: *const c_char,
    out: *mut bool,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(updater.get()?.abandon(&running(loader)?, text(reason, "reason")?)?)) }
}

/// Gives the facts of the installed release if it was abandoned, and else a null handle. baler_info_reason says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_updater_abandoned(updater: BalerUpdater, out: *mut BalerInfo) -> BalerStatus {
    let info = || Ok(updater.get()?.abandoned().map(|it| BalerInfo::of(&it.release, Some(&it.reason))));
    // SAFETY: the header's contract.
    unsafe { give(out, || info().map(Option::unwrap_or_default)) }
}

/// Gives the folder that holds the files of a whole game, as the one name in a list, for the build in the loader's base
/// mount. Call it before each start of the game: it brings the player's own files from the folders of other releases.
/// For a build of bundles, and for the build that shipped, the list is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_updater_game_folder(
    updater: BalerUpdater,
    loader: BalerLoader,
    out: *mut BalerNames,
) -> BalerStatus {
    let folder = || Ok(updater.get()?.game_folder(&running(loader)?)?);
    // SAFETY: the header's contract.
    unsafe { give(out, || folder().map(|folder| BalerNames::of(folder.iter().map(|path| path.to_string_lossy())))) }
}

/// Call it before starting a whole game's release that the game has gone back to. If a file is missing, or the release
/// that failed has written into one that both share, it blocks while it downloads that.
#[unsafe(no_mangle)]
pub extern "C" fn baler_updater_restore(updater: BalerUpdater, loader: BalerLoader) -> BalerStatus {
    call(|| Ok(updater.get()?.restore(&running(loader)?, &Monitor::new())?))
}

/// Says that a whole game is about to start. A shipped file that changes from now until baler_updater_end_play holds a
/// save, so updates and repairs keep it.
#[unsafe(no_mangle)]
pub extern "C" fn baler_updater_begin_play(updater: BalerUpdater, loader: BalerLoader) -> BalerStatus {
    call(|| Ok(updater.get()?.begin_play(&running(loader)?)?))
}

/// Says that the whole game has ended.
#[unsafe(no_mangle)]
pub extern "C" fn baler_updater_end_play(updater: BalerUpdater, loader: BalerLoader) -> BalerStatus {
    call(|| Ok(updater.get()?.end_play(&running(loader)?)?))
}

/// Gives where the player's files now lie that a release or a repair has taken the place of, since the last call. Call
/// it after baler_updater_game_folder, and tell the player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_updater_take_displaced(updater: BalerUpdater, out: *mut BalerNames) -> BalerStatus {
    let paths = || Ok(BalerNames::of(updater.get()?.take_displaced().iter().map(|path| path.to_string_lossy())));
    // SAFETY: the header's contract.
    unsafe { give(out, paths) }
}

/// Lets the game start on the abandoned release again.
#[unsafe(no_mangle)]
pub extern "C" fn baler_updater_retry(updater: BalerUpdater) -> BalerStatus {
    call(|| Ok(updater.get()?.retry()?))
}

/// How many starts in a row had failed before this one, on the same build.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_updater_failed_starts(updater: BalerUpdater, out: *mut u32) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(updater.get()?.failed_starts())) }
}
