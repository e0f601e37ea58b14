//! What the add-on's autoload asks, and the answers. Both are JSON.

use std::path::PathBuf;

use baler_loader::Build;
use baler_loader::manifest::godot::GAME_LABEL;
use baler_loader::update::{Abandoned, Check, Error, ErrorKind, Progress, ReleaseInfo, Selection};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::authorize::Authorized;
use crate::game::{Game, Task};
use crate::packs::has_label;

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "snake_case")]
enum Request {
    Check {
        labels: Vec<String>,
        variants: Vec<String>,
        repair: bool,
        #[serde(default)]
        authorizes: bool,
    },
    Download {
        #[serde(default)]
        authorizes: bool,
    },
    Authorized(Authorized),
    Poll,
    Cancel,
    SetPaused {
        is_paused: bool,
    },
    SetRateLimit {
        bytes_per_second: u64,
    },
    HasLabel {
        label: String,
    },
    RunningRelease,
    IsNew,
    Started {
        faults: Vec<String>,
    },
    Confirm,
    Withdraw,
    Abandon {
        reason: String,
    },
    AbandonedRelease,
    Retry,
    Arguments,
}

/// Gives one answer to each request.
pub fn answer(game: &mut Game, request: &str) -> Value {
    let busy = json!({"status": "BUSY"});
    match serde_json::from_str(request) {
        Err(error) => json!({"status": "FAILED", "error_kind": "Settings", "error": error.to_string()}),
        Ok(Request::Check { labels, variants, repair, authorizes }) => {
            let Some(updater) = &game.updater else { return json!({}) };
            game.authorizer.begin(authorizes);
            let selection = Selection::labels(labels.into_iter().chain([GAME_LABEL.to_owned()])).variants(variants);
            let job = if repair { updater.start_repair(selection) } else { updater.start_check(selection) };
            game.begin(Task::Checking(job));
            busy
        }
        Ok(Request::Download { authorizes }) => match std::mem::take(&mut game.task) {
            Task::Offered(update) => {
                game.authorizer.begin(authorizes);
                game.begin(Task::Downloading(update.start_download()));
                busy
            }
            _ if game.updater.is_none() => json!({}),
            _ => {
                json!({"status": "FAILED", "error_kind": "Settings", "error": "no check has found anything to download"})
            }
        },
        Ok(Request::Authorized(request)) => {
            game.authorizer.answer(request);
            json!({})
        }
        Ok(Request::Poll) => poll(game),
        Ok(Request::Cancel) => {
            game.cancel();
            json!({})
        }
        Ok(Request::SetPaused { is_paused }) => {
            game.set_paused(is_paused);
            json!({})
        }
        Ok(Request::SetRateLimit { bytes_per_second }) => {
            game.updater.iter().for_each(|updater| updater.set_rate_limit(bytes_per_second));
            json!({})
        }
        Ok(Request::HasLabel { label }) => {
            let mut packs = game.packs().of(&game.running);
            packs.retain(|(_, path)| game.mounted.contains(path));
            let is_left_over = game.leftovers.as_ref().is_some_and(|leftovers| leftovers.labels.contains(&label));
            json!({"answer": is_left_over || has_label(&game.running, &packs, &label)})
        }
        Ok(Request::RunningRelease) => running_release(game),
        Ok(Request::IsNew) => json!({"answer": game.is_new()}),
        Ok(Request::Started { faults }) => json!({"answer": game.examine(faults)}),
        Ok(Request::Confirm) => {
            game.confirm();
            json!({})
        }
        Ok(Request::Withdraw) => {
            json!({"answer": game.updater.as_ref().is_some_and(|updater| updater.withdraw(&game.running).is_ok())})
        }
        Ok(Request::Abandon { reason }) => json!({"answer": game.abandon(&reason)}),
        Ok(Request::AbandonedRelease) => {
            game.updater.as_ref().and_then(|it| it.abandoned()).map_or(json!({}), |it| describe_abandoned(&it))
        }
        Ok(Request::Arguments) => {
            json!({"answer": Vec::from_iter(std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned()))})
        }
        Ok(Request::Retry) => json!({"answer": game.updater.as_ref().is_some_and(|updater| updater.retry().is_ok())}),
    }
}

fn poll(game: &mut Game) -> Value {
    let authorizer = game.authorizer.clone();
    let busy = |Progress { done, total, is_retrying, .. }| {
        let requests = authorizer.take_unseen();
        json!({"status": "BUSY", "done": done, "total": total, "is_retrying": is_retrying, "requests": requests})
    };
    match &game.task {
        Task::Checking(job) => match job.try_take() {
            Some(check) => checked(game, check),
            None => busy(job.progress()),
        },
        Task::Downloading(job) => {
            let Progress { done, total, .. } = job.progress();
            let Some(result) = job.try_take() else { return busy(job.progress()) };
            let mut answer = result.map_or_else(failure, |release| installed(game, &release));
            (answer["done"], answer["total"]) = (done.into(), total.into());
            answer
        }
        Task::None | Task::Offered(_) => json!({}),
    }
}

fn checked(game: &mut Game, check: Result<Check, Error>) -> Value {
    match check {
        Ok(Check::Available(update)) => {
            let mut answer = found("AVAILABLE", update.release());
            answer["size"] = update.size().into();
            game.task = Task::Offered(update);
            answer
        }
        Ok(Check::UpToDate(release)) => found("UP_TO_DATE", &release),
        Ok(Check::Abandoned(it)) => {
            json!({"status": "ABANDONED", "release": it.release.sequence, "info": describe_abandoned(&it)})
        }
        Ok(Check::NeedsNewerGame(release)) => found("NEEDS_NEWER_GAME", &release),
        Ok(_) => json!({}),
        Err(error) => failure(error),
    }
}

fn found(status: &str, release: &ReleaseInfo) -> Value {
    json!({"status": status, "release": release.sequence, "info": describe(release)})
}

fn describe(ReleaseInfo { sequence, name, notes, commit, game, target, .. }: &ReleaseInfo) -> Value {
    json!({"number": sequence, "name": name, "notes": notes, "commit": commit, "game": game, "target": target})
}

fn describe_abandoned(abandoned: &Abandoned) -> Value {
    let mut info = describe(&abandoned.release);
    info["abandoned_because"] = abandoned.reason.to_string().into();
    info
}

/// It is not the installed one after a download, or after that has failed to start.
fn running_release(game: &Game) -> Value {
    let release = game.updater.as_ref().and_then(|updater| updater.release_of(&game.running));
    let own = game.running.identity();
    release.as_ref().map_or_else(|| json!({"commit": own.commit, "game": own.game, "target": own.target}), describe)
}

/// More of the running release is mounted at once. Another release cannot be: Godot unmounts nothing.
fn installed(game: &mut Game, release: &Build) -> Value {
    let (hash, info) = (release.manifest().hash(), game.updater.as_ref().and_then(|it| it.release_of(release)));
    let mut answer = info.map_or_else(|| json!({"status": "INSTALLED"}), |info| found("INSTALLED", &info));
    let files = Vec::from_iter(game.packs().of(release).into_iter().map(|(_, path)| path));
    let has_stale_packs =
        game.leftovers.iter().flat_map(|leftovers| &leftovers.packs).any(|path| !files.contains(path));
    if hash != game.running.manifest().hash() || has_stale_packs {
        answer["needs_restart"] = true.into();
        return answer;
    }
    let added: Vec<PathBuf> = files.into_iter().filter(|path| !game.mounted.contains(path)).collect();
    game.mounted.extend(added.iter().cloned());
    game.running = release.clone();
    answer["packs"] = json!(added);
    answer
}

fn failure(error: Error) -> Value {
    let status = if error.kind() == ErrorKind::Cancelled { "CANCELLED" } else { "FAILED" };
    json!({"status": status, "error_kind": format!("{:?}", error.kind()), "error": error.to_string()})
}
