//! Starts the game, and goes back from a release that fails to start.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use baler_common::internal::files;
use baler_loader::Build;
use baler_loader::update::{Monitor, Updater};

use crate::settings::Settings;
use crate::view::View;
use crate::{MODE, renewal, system, words};

/// A game that has run for this long has started.
const TRIAL: Duration = Duration::from_secs(10);

/// Gives the game's exit code, or a sentence that says why it could not be started.
pub(crate) fn play(updater: &Updater, settings: &Settings, view: &mut View) -> Result<i32, String> {
    loop {
        // Holding the build keeps an update from deleting its folder.
        let build = updater.open_on_trial().map_err(|error| words::sentence(&error))?;
        if let Err(error) = updater.restore(&build, &Monitor::new()) {
            eprintln!("Some of the game's files could not be restored. {}", words::sentence(&error));
        }
        let folder = updater.game_folder(&build).map_err(|error| words::sentence(&error))?;
        let folder =
            folder.ok_or("This release was not built with `--whole-game`, so the launcher cannot start it.")?;
        if news(updater, settings).is_some_and(|notice| !view.tell(&notice)) {
            _ = updater.withdraw(&build);
            return Ok(0);
        }
        // A disk that is too full for this must not keep the game from starting.
        _ = updater.begin_play(&build);
        let goes_back = |why: &str| !is_proven(settings, &build) && updater.abandon(&build, why).unwrap_or(false);
        let run = renewal::program_of(&folder).unwrap_or_else(|| settings.run.clone());
        let ending = start(&folder, &run).map(|child| supervise(child, || confirm(updater, settings, &build, &folder)));
        _ = updater.end_play(&build);
        let (status, has_started) = match ending {
            Ok(ending) => ending?,
            Err(error) if goes_back(&error.to_string()) => continue,
            Err(error) => return Err(format!("The game could not be started. ({run}: {error})")),
        };
        if has_started {
            return Ok(system::exit_code(status));
        }
        _ = std::fs::write(failure_mark(settings), "");
        if !(system::has_crashed(status) && goes_back(&status.to_string())) {
            return Ok(system::exit_code(status));
        }
    }
}

/// Whether the last start ended early, with an error.
pub(crate) fn has_failed(settings: &Settings) -> bool {
    failure_mark(settings).exists()
}

/// What the player has not been told yet.
fn news(updater: &Updater, settings: &Settings) -> Option<String> {
    let (abandoned, mark) = (updater.abandoned(), settings.install().join(".baler/launcher-went-back"));
    let hash = abandoned.as_ref().map(|abandoned| abandoned.release.manifest.to_string()).unwrap_or_default();
    let is_new = std::fs::read_to_string(&mark).unwrap_or_default() != hash;
    if is_new {
        _ = std::fs::write(mark, hash);
    }
    let notices =
        [abandoned.filter(|_| is_new).as_ref().map(words::went_back), words::displaced(&updater.take_displaced())];
    notices.into_iter().flatten().reduce(|first, second| format!("{first}\n\n{second}"))
}

fn start(folder: &Path, run: &str) -> std::io::Result<Child> {
    let program = run.split('/').fold(folder.to_owned(), |path, part| path.join(part));
    // A folder that has been through a zip, as CI's artifacts have, has lost its modes.
    if files::is_executable(&program.metadata()?) == Some(false) {
        files::set_executable(&program, true)?;
    }
    let child =
        Command::new(&program).args(std::env::args_os().skip(1)).current_dir(folder).env_remove(MODE).spawn()?;
    system::forward_signals(&child);
    Ok(child)
}

/// Waits for the game to end, and calls `confirm` as soon as it is known to have started. Says whether it did.
fn supervise(mut child: Child, confirm: impl FnOnce()) -> Result<(ExitStatus, bool), String> {
    let (sender, ended) = channel();
    std::thread::spawn(move || sender.send(child.wait()));
    let early = ended.recv_timeout(TRIAL);
    let has_started = match &early {
        Ok(status) => status.as_ref().is_ok_and(|status| status.success()),
        Err(error) => *error == RecvTimeoutError::Timeout,
    };
    if has_started {
        confirm();
    }
    let status = early.or_else(|_| ended.recv()).map_err(std::io::Error::other).flatten();
    Ok((status.map_err(|error| format!("The launcher has lost track of the game. ({error})"))?, has_started))
}

fn confirm(updater: &Updater, settings: &Settings, build: &Build, folder: &Path) {
    _ = files::remove(&failure_mark(settings));
    if updater.confirm(build).is_ok() && !is_proven(settings, build) {
        // This clears the release before it away, while the player is not waiting.
        _ = updater.open();
        _ = std::fs::write(proof(settings), build.manifest().hash().to_string());
    }
    // After each start, since the player may have been offline at the first.
    renewal::renew(settings, build, folder);
}

/// Whether this release has started here before. One crash then says little against it.
fn is_proven(settings: &Settings, build: &Build) -> bool {
    std::fs::read_to_string(proof(settings)).is_ok_and(|hash| hash == build.manifest().hash().to_string())
}

fn proof(settings: &Settings) -> PathBuf {
    settings.install().join(".baler/launcher-started")
}

fn failure_mark(settings: &Settings) -> PathBuf {
    settings.install().join(".baler/launcher-failed")
}
