//! Releases, rollbacks and pruning, as the site sees them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::thread;
use std::time::{Duration, SystemTime};

use baler::Profile;
use baler::publish::Guard;
use baler_loader::update::Selection;

use crate::game::{Game, available, flip, update};
use crate::support::{files, noise};

fn sequences(game: &Game) -> Vec<u64> {
    game.site.releases("stable").unwrap().iter().map(|release| release.sequence).collect()
}

#[test]
fn only_new_files_are_uploaded_and_the_same_build_again_is_no_release() {
    let game = Game::installed();
    let before = files(&game.site_path(""));
    let again = game.publish();
    assert!(!again.is_new && again.files_uploaded == 0 && files(&game.site_path("")) == before);

    let published = game.edit("x.bin", "new").publish();
    assert_eq!(published.files_uploaded, 6, "a bundle, a manifest, a catalogue, and a patch's three files");
    assert_eq!((sequences(&game), published.patches[0].from), (vec![2, 1], 1));
}

#[test]
fn after_a_rollback_a_different_next_build_reaches_every_client() {
    let game = Game::installed();
    let (first, other) = (game.sources(), || game.updater_of(game.site_path("").to_str().unwrap(), "other"));
    game.edit("x.bin", "broken").publish_as(game.publication().requires(2));
    update(game.updater().game_version(2), &Selection::everything()).unwrap();
    update(other().game_version(2), &Selection::everything()).unwrap();

    let back = game.site.rollback(None, &game.publication()).unwrap();
    assert_eq!((back.release.sequence, back.release.requires), (3, 0));
    assert!(available(game.updater(), &Selection::everything()).size() < 100);
    game.update().unwrap();
    assert!(game.played() == first);

    game.project.write("x.bin", &first["x.bin"]);
    game.edit("x.bin", "mended").publish_as(game.publication().requires(0));
    game.assert_is_current(&game.update().unwrap());
    game.assert_is_current(&update(other(), &Selection::everything()).unwrap());
    let error = game.site.rollback(Some(9), &game.publication()).unwrap_err();
    assert!(error.to_string().contains("it has no release 9"), "{error}");
}

#[test]
fn one_build_under_fast_and_then_release_serves_old_and_new_clients() {
    let game = Game::new();
    let words = noise(3, 9000).into_iter().map(|byte| format!("word{} ", byte % 40)).collect::<String>();
    game.project.write("y.bin", words);
    game.publish();
    let fast = files(&game.site_path(""));
    update(game.updater(), &Selection::labels(["x"])).unwrap();
    let underway = available(game.updater_of(game.site_path("").to_str().unwrap(), "slow"), &Selection::everything());

    game.project.builder().profile(Profile::Release).build(game.project.out()).unwrap();
    assert!(game.site.publish(game.project.out(), &game.publication()).unwrap().is_new);
    let both = files(&game.site_path(""));
    assert!(fast.iter().all(|(file, bytes)| file.starts_with("channels/") || both[file] == *bytes));
    assert_eq!(available(game.updater(), &Selection::labels(["x"])).size(), 0);
    game.assert_is_current(&underway.download(&Default::default()).unwrap());
    game.assert_is_current(&game.update().unwrap());
    game.assert_is_current(
        &update(game.updater_of(game.site_path("").to_str().unwrap(), "new"), &Selection::everything()).unwrap(),
    );
}

#[test]
fn publishers_at_once_lose_no_release() {
    let game = Game::new();
    let outs: Vec<_> = (0..6).map(|number| game.project.beside(&format!("out{number}"))).collect();
    let build = |out| game.edit("x.bin", "more").project.builder().build(out).unwrap().manifest.hash();
    let manifests: BTreeSet<_> = outs.iter().map(build).collect();
    // They finish in any order.
    let publish = |out| game.site.publish(out, &game.publication().allow(Guard::Older)).unwrap();
    thread::scope(|scope| outs.iter().for_each(|out| drop(scope.spawn(move || publish(out)))));
    assert_eq!(sequences(&game), [6, 5, 4, 3, 2, 1]);
    assert_eq!(game.site.releases("stable").unwrap().iter().map(|it| it.manifest).collect::<BTreeSet<_>>(), manifests);
}

#[test]
fn pruning_keeps_what_kept_releases_and_other_channels_need_and_what_is_not_balers() {
    let game = Game::new();
    game.publish_as(game.publication().channel("beta"));
    let beta = game.sources();
    for text in ["one", "two", "three"] {
        game.edit("x.bin", text).publish();
    }
    game.update().unwrap();
    game.edit("x.bin", "four").publish();
    fs::write(game.site_path("bundles/notes.txt"), "mine").unwrap();
    let before = files(&game.site_path(""));
    let foreseen = game.site.prunable(2).unwrap();
    assert!(files(&game.site_path("")) == before);

    assert_eq!(game.site.prune(2).unwrap(), foreseen);
    let after = files(&game.site_path(""));
    assert!(before.len() - after.len() == foreseen.files && foreseen.bytes > 40_000);
    assert!(after.contains_key("bundles/notes.txt") && sequences(&game) == [4, 3]);
    assert!(available(game.updater(), &Selection::everything()).size() < 100, "its patch is kept");
    game.site.rollback(Some(3), &game.publication()).unwrap();
    let fresh = |folder| game.updater_of(game.site_path("").to_str().unwrap(), folder);
    assert_eq!(crate::game::contents(&update(fresh("new"), &Selection::everything()).unwrap()).len(), 8);
    assert!(crate::game::contents(&update(fresh("beta").channel("beta"), &Selection::everything()).unwrap()) == beta);
}

#[test]
fn pruning_gives_way_to_a_publisher_unless_that_was_killed_long_ago() {
    let game = Game::installed();
    let lease = File::create(game.site_path("leases/publish-0")).unwrap();
    assert!(game.site.prune(1).unwrap_err().to_string().contains("prune later"));
    lease.set_modified(SystemTime::now() - Duration::from_secs(400)).unwrap();
    drop(lease);
    game.site.prune(1).unwrap();
    assert_eq!(files(&game.site_path("leases")).len(), 0);
}

#[test]
fn publishing_beside_a_prune_never_names_a_file_that_is_gone() {
    let game = Game::installed();
    let versions = [game.sources()["x.bin"].clone(), noise(77, 20_000)];
    for round in 1..8 {
        game.project.write("x.bin", &versions[round % 2]).build();
        thread::scope(|scope| {
            scope.spawn(|| game.site.prune(1));
            game.site.publish(game.project.out(), &game.publication().allow(Guard::Older)).unwrap();
        });
        fs::remove_dir_all(game.install()).unwrap();
        game.assert_is_current(&game.update().unwrap());
    }
}

#[test]
fn a_damaged_build_is_not_published_and_a_damaged_old_release_only_costs_its_patch() {
    let game = Game::installed();
    let bundles = |folder: std::path::PathBuf| files(&folder).into_keys().map(move |file| folder.join(file));
    bundles(game.site_path("bundles")).for_each(|path| fs::write(path, "cut short").unwrap());
    let published = game.edit("x.bin", "new").publish();
    assert!(published.patches.is_empty() && published.warnings[0].starts_with("no patch from release 1: "));
    fs::remove_dir_all(game.install()).unwrap();
    game.assert_is_current(&game.update().unwrap());

    game.edit("x.bin", "newer").project.build();
    bundles(game.project.out().join("bundles")).for_each(|path| flip(&path, |len| len / 2));
    let error = game.site.publish(game.project.out(), &game.publication()).unwrap_err();
    assert!(error.to_string().contains("damaged") && sequences(&game) == [2, 1], "{error}");
}

#[test]
fn new_content_after_a_rollback_to_a_lower_game_version_must_say_what_it_requires() {
    let game = Game::installed();
    let first = game.sources();
    game.edit("x.bin", "broken").publish_as(game.publication().requires(12));
    game.site.rollback(None, &game.publication()).unwrap();
    game.project.write("x.bin", &first["x.bin"]);
    let renewed = game.publish_as(game.publication().valid_for(Duration::from_hours(1)));
    assert_eq!((renewed.release.sequence, renewed.release.requires), (4, 0));

    game.edit("x.bin", "mended").project.build();
    let error = game.site.publish(game.project.out(), &game.publication()).unwrap_err().to_string();
    assert!(error.contains("release 2 required game version 12") && error.contains("`--requires 12`"), "{error}");
    assert_eq!(sequences(&game), [4, 3, 2, 1]);
    game.publish_as(game.publication().requires(12));
    assert_eq!(game.edit("x.bin", "later").publish().release.requires, 12);
}

#[test]
fn a_repair_mends_every_file_of_the_release_without_making_another() {
    let game = Game::new();
    game.publish();
    let first = files(&game.site_path(""));
    game.edit("x.bin", "new").edit("film.raw", "cut").publish();
    let sound = files(&game.site_path(""));
    sound.keys().filter(|file| !first.contains_key(*file)).for_each(|it| flip(&game.site_path(it), |len| len / 2));
    assert!(game.update().is_err());

    let repaired = game.publish_as(game.publication().patches(0).repair(true));
    assert!(!repaired.is_new && repaired.patches.len() == 1 && repaired.warnings.is_empty(), "{repaired:?}");
    assert!(files(&game.site_path("")) == sound);
    game.assert_is_current(&game.update().unwrap());

    game.site.prune(1).unwrap();
    let warnings = game.publish_as(game.publication().repair(true)).warnings;
    assert!(warnings[0].starts_with("1 of its patches cannot be made again"), "{warnings:?}");
}
