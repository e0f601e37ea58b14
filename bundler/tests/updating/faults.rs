//! Kills, full disks and damage on the player's machine. They run twice: in the clear, and with a content key.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::{fs, io, thread};

use baler_loader::update::{Check, Error, ErrorKind, Monitor, Selection, UpdaterBuilder};
use baler_loader::{Build, Loader};
use baler_manifest::format::{Disk, Operation, list};

use super::new_game;
use crate::game::{Contents, Game, available, contents, copy_folder, flip, update};
use crate::support::{files, noise};

/// An install, and a newer release that it reaches by a patch or else by ranges and whole files.
fn behind(patches: usize) -> (Game, Contents) {
    let game = new_game().and_install();
    let old = game.sources();
    game.edit("x.bin", "new").edit("film.raw", "cut").project.write("extra.bin", noise(9, 3000));
    game.publish_as(game.publication().patches(patches));
    (game, old)
}

/// Runs `act` once for each of its file operations, which `fault` may fail, given how long ago its turn came.
fn at_each_operation(
    game: &Game,
    fault: fn(usize) -> Option<io::ErrorKind>,
    act: impl Fn(UpdaterBuilder) -> Result<Build, Error>,
    check: impl Fn(Result<Build, Error>),
) -> usize {
    let before = game.project.beside("before");
    copy_folder(&game.install(), &before);
    for turn in 0.. {
        copy_folder(&before, &game.install());
        let count = Arc::new(AtomicUsize::new(0));
        let counted = count.clone();
        // Syncs are left out for speed; their order has a test of its own.
        let disk = Disk::default().watched(move |_, _| {
            let since = counted.fetch_add(1, Ordering::Relaxed).checked_sub(turn);
            since.and_then(fault).map_or(Ok(()), |kind| Err(kind.into()))
        });
        check(act(game.updater().connections(1).disk(disk)));
        if count.load(Ordering::Relaxed) <= turn {
            return turn;
        }
    }
    unreachable!()
}

fn everything(updater: UpdaterBuilder) -> Result<Build, Error> {
    update(updater, &Selection::everything())
}

#[track_caller]
fn recovers(game: &Game) {
    game.assert_is_current(&everything(game.updater().disk(Disk::default())).unwrap());
    let bundles = game.open_install().manifest().bundles().len();
    assert_eq!(files(&game.install()).len(), bundles + 2, "files were left behind");
}

#[test]
fn a_kill_at_any_file_operation_leaves_wholly_the_old_release_or_the_new() {
    for patches in [0, 1] {
        let (game, old) = behind(patches);
        let outcomes = Mutex::new(Vec::new());
        let operations = at_each_operation(
            &game,
            |_| Some(io::ErrorKind::Other),
            everything,
            |result| {
                drop(result);
                let played = game.played();
                assert!(played == old || played == game.sources());
                outcomes.lock().unwrap().push(played == old);
                recovers(&game);
            },
        );
        let mut outcomes = outcomes.into_inner().unwrap();
        outcomes.dedup();
        assert!(operations > 30 && outcomes == [true, false], "{operations} operations gave {outcomes:?}");
    }
}

#[test]
fn a_kill_during_the_first_install_leaves_nothing_or_all() {
    let game = new_game();
    game.publish();
    fs::create_dir(game.install()).unwrap();
    at_each_operation(
        &game,
        |_| Some(io::ErrorKind::Other),
        everything,
        |_| {
            match game.updater().build().unwrap().open() {
                Ok(build) => game.assert_is_current(&build),
                Err(error) => assert_eq!(error.kind(), ErrorKind::NotInstalled),
            }
            recovers(&game);
        },
    );
}

#[test]
fn a_full_disk_is_a_clear_error_and_the_old_release_is_whole() {
    for patches in [0, 1] {
        let (game, old) = behind(patches);
        let failures = AtomicUsize::new(0);
        let full = |since| (since == 0).then_some(io::ErrorKind::StorageFull);
        at_each_operation(&game, full, everything, |result| match result {
            Ok(build) => game.assert_is_current(&build),
            Err(error) => {
                failures.fetch_add(1, Ordering::Relaxed);
                assert_eq!(error.kind(), ErrorKind::DiskFull, "{error}");
                assert!(error.to_string().contains("the disk is full") && error.location().contains("install"));
                assert!(game.played() == old);
                recovers(&game);
            }
        });
        assert!(failures.into_inner() > 20);
    }
}

#[test]
fn a_kill_during_a_fetch_on_demand_leaves_no_wrong_bundle() {
    let game = new_game();
    game.publish();
    update(game.updater(), &Selection::labels(["x"])).unwrap();
    let on_demand = |updater: UpdaterBuilder| updater.fetch_on_demand(Monitor::new()).build()?.open();
    let read = |updater| on_demand(updater).inspect(|build| drop(contents(build)));
    let operations = at_each_operation(
        &game,
        |_| Some(io::ErrorKind::Other),
        read,
        |_| {
            game.assert_is_current(&on_demand(game.updater().disk(Disk::default())).unwrap());
            assert_eq!(list(&game.install().join(".baler/demand")), [] as [PathBuf; 0]);
        },
    );
    assert!(operations > 8);
}

#[test]
fn all_that_a_release_needs_is_synced_before_the_one_rename_that_switches() {
    let (game, _) = behind(1);
    let log = Arc::new(Mutex::new(Vec::new()));
    let logged = log.clone();
    let disk = Disk::synced().watched(move |operation, path| {
        let from = if let Operation::Rename { from } = operation { Some(from.to_owned()) } else { None };
        logged.lock().unwrap().push((operation == Operation::Sync, from, path.to_owned()));
        Ok(())
    });
    everything(game.updater().connections(1).disk(disk)).unwrap();
    let log = log.lock().unwrap();
    let synced = |place: usize, path: &Path| log[place].0 && log[place].2 == path;
    let renames: Vec<usize> = (0..log.len()).filter(|&place| log[place].1.is_some()).collect();
    let (&switch, others) = renames.split_last().unwrap();
    assert!(log[switch].2.ends_with("current.baler") && synced(switch + 1, &game.install()) && others.len() > 4);
    assert!(renames.iter().all(|&place| synced(place - 1, log[place].1.as_ref().unwrap())));
    for &rename in others {
        assert!((rename..switch).any(|place| synced(place, log[rename].2.parent().unwrap())), "{:?}", log[rename]);
    }
}

#[test]
fn a_partial_download_that_is_half_whole_too_long_or_damaged_gives_verified_bytes() {
    type Change = fn(&mut Vec<u8>);
    let changes: [Change; 4] = [|it| it.truncate(it.len() / 2), |_| {}, |it| it.extend([7; 99]), |it| it[14] ^= 1];
    for (patches, (change, is_resumed)) in [0, 1]
        .into_iter()
        .flat_map(|it| changes.into_iter().zip([true, true, false, false]).map(move |case| (it, case)))
    {
        let (game, _) = behind(patches);
        let full_size = available(game.updater(), &Selection::everything()).size();
        let stop = |operation: Operation<'_>, path: &Path| match operation {
            Operation::Rename { .. } if path.parent().unwrap().ends_with("bundles") => Err(io::Error::other("stop")),
            _ => Ok(()),
        };
        everything(game.updater().connections(1).disk(Disk::default().watched(stop))).unwrap_err();
        let parts = list(&game.install().join(".baler/downloads"));
        let mut parts = parts.iter().filter(|path| path.extension().unwrap() == "part");
        let part = parts.next().unwrap();
        parts.for_each(|other| fs::remove_file(other).unwrap());
        let mut bytes = fs::read(part).unwrap();
        change(&mut bytes);
        fs::write(part, &bytes).unwrap();

        let (update, monitor) = (available(game.updater(), &Selection::everything()), Monitor::new());
        game.assert_is_current(&update.download(&monitor).unwrap());
        assert_eq!(monitor.progress().done, full_size - if is_resumed { bytes.len() as u64 } else { 0 });
    }
}

#[test]
fn damaged_content_that_an_update_builds_on_is_downloaded() {
    for patches in [0, 1] {
        let (game, _) = behind(patches);
        let old = game.open_install();
        for name in ["x.bin", "film.raw"] {
            let file = old.bundle_file(old.manifest().asset(name).unwrap().bundle());
            flip(&game.install().join(file), |len| len / 2);
        }
        game.assert_is_current(&game.update().unwrap());
    }
}

#[test]
fn an_install_without_any_one_of_its_files_is_mended_by_an_update_and_a_flipped_byte_by_a_repair() {
    let game = new_game().and_install();
    for file in files(&game.install()).into_keys() {
        fs::remove_file(game.install().join(&file)).unwrap();
        game.assert_is_current(&game.update().unwrap());

        flip(&game.install().join(&file), |len| len - 9);
        let repair = game.updater().build().unwrap().repair(&Selection::everything(), &Monitor::new()).unwrap();
        let Check::Available(update) = repair else { panic!("`{file}` passed") };
        game.assert_is_current(&update.download(&Monitor::new()).unwrap());
    }
}

fn repair(updater: UpdaterBuilder, selection: &Selection) -> Result<Build, Error> {
    match updater.build()?.repair(selection, &Monitor::new())? {
        Check::Available(update) => update.download(&Monitor::new()),
        other => panic!("{other:?}"),
    }
}

/// Flips a byte of the installed bundle that holds an asset, and returns its path.
fn damage(game: &Game, asset: &str) -> PathBuf {
    let build = game.open_install();
    let path = game.install().join(build.bundle_file(build.manifest().asset(asset).unwrap().bundle()));
    flip(&path, |len| len / 2);
    path
}

#[test]
fn a_repair_that_fails_at_any_file_operation_keeps_the_damaged_bundle() {
    let game = new_game().and_install();
    let path = damage(&game, "x.bin");
    let act = |updater| repair(updater, &Selection::everything());
    let check = |result: Result<Build, Error>| match result {
        Ok(build) => game.assert_is_current(&build),
        Err(error) => assert!(path.exists(), "it is gone after: {error}"),
    };
    assert!(at_each_operation(&game, |_| Some(io::ErrorKind::Other), act, check) > 3);
}

#[test]
fn a_repair_deletes_a_damaged_bundle_that_no_selection_needs() {
    let game = new_game().and_install();
    let (needed, spare) = (damage(&game, "x.bin"), damage(&game, "y.bin"));
    let build = repair(game.updater(), &Selection::labels(["x"]).only()).unwrap();
    assert!(needed.exists() && !spare.exists() && contents(&build)["x.bin"] == game.sources()["x.bin"]);
}

#[test]
fn a_running_game_keeps_its_release_until_it_switches() {
    let (game, old) = behind(1);
    let updater = game.updater().build().unwrap();
    let loader = Loader::new(updater.open().unwrap());
    let release = game.update().unwrap();
    assert!(contents(&loader.mounts()[0].1) == old && loader.load("x.bin").unwrap().bytes()[..] == old["x.bin"]);

    loader.switch(loader.mounts()[0].0, release).unwrap();
    assert!(loader.load("x.bin").unwrap().bytes()[..] == game.sources()["x.bin"]);
    drop(loader);
    recovers(&game);
}

#[test]
fn updates_of_one_folder_take_turns_and_an_older_one_cannot_finish_last() {
    let (game, _) = behind(1);
    let older = available(game.updater(), &Selection::everything());
    game.edit("y.bin", "newer").publish();
    thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| game.assert_is_current(&game.update().unwrap())))));
    let late = thread::spawn(|| older.download(&Monitor::new())).join().unwrap();
    assert_eq!(late.unwrap_err().kind(), ErrorKind::Outdated);
    assert!(game.played() == game.sources());
}
