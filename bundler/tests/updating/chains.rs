//! Players who are further behind than any one patch reaches.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use baler_loader::Build;
use baler_loader::update::Selection;
use baler_manifest::format::{Disk, list};

use crate::game::{Game, contents, copy_folder, update};
use crate::samples::{prose, zip};
use crate::server::Server;
use crate::sizes::cost;
use crate::support::noise;

/// Its manifest is far larger than its patches.
fn with_many_files(game: Game) -> Game {
    (0..600).for_each(|number| _ = game.project.write(&format!("many/{number}.txt"), number.to_string()));
    game.project.write("game.love", zip(&[prose(1, 50_000)]));
    game
}

/// Edits, adds, renames and removes files, so that each patch builds on what the last one made.
fn change(game: &Game, day: usize) {
    let (love, note) = ([&prose(1, 50_000)[..], &prose(2, 10 * day)].concat(), |day| format!("notes/{day}.txt"));
    game.edit("x.bin", "today").edit("y.bin", "today").project.write("game.love", zip(&[love]));
    game.project.write(&note(day), prose(3, 2000 + day));
    _ = fs::remove_file(game.project.path(&note(day - 1)));
}

#[test]
fn a_weekly_player_pays_no_more_than_a_daily_one_and_fetches_no_manifest() {
    let all = (Selection::everything(), "x.bin y.bin game.love");
    for (game, (selection, files)) in
        [(Game::new(), all.clone()), (Game::encrypted(), all), (Game::new(), (Selection::labels(["x"]), "x.bin"))]
    {
        let game = with_many_files(game);
        game.publish();
        let server = Server::good(game.site_path(""));
        let play =
            |name: &str| (contents(&update(game.updater_of(&server.url, name), &selection).unwrap()), server.sent());
        ["daily", "weekly"].into_iter().for_each(|name| _ = play(name));
        let mut daily = 0;
        for day in 1..=7 {
            change(&game, day);
            game.publish();
            daily += play("daily").1;
        }
        fs::remove_dir_all(game.site_path("manifests")).unwrap();
        let (has, weekly) = play("weekly");
        assert!(files.split(' ').all(|name| has[name] == game.sources()[name]));
        assert!(weekly <= daily, "{weekly} for a week, and {daily} day by day");
    }
}

#[test]
fn a_chain_starts_from_the_build_that_shipped_too() {
    let game = with_many_files(Game::new());
    game.publish();
    copy_folder(&game.project.out(), &game.project.beside("shipped"));
    for day in 1..=3 {
        change(&game, day);
        game.publish_as(game.publication().patches(1));
    }
    fs::remove_dir_all(game.site_path("manifests")).unwrap();
    let updater = game.updater().shipped(Build::open(game.project.beside("shipped")).unwrap());
    game.assert_is_current(&update(updater, &Selection::everything()).unwrap());
}

#[test]
fn content_that_each_release_replaces_is_downloaded_once() {
    let game = Game::new();
    game.project.write("film.raw", noise(10, 200_000));
    let game = game.and_install();
    for day in 1..=4 {
        game.edit("x.bin", "today").project.write("film.raw", noise(10 + day, 200_000));
        game.publish_as(game.publication().patches(1));
    }
    let cost = cost(&game);
    assert!(cost < 230_000, "{cost}");
}

#[test]
fn a_chain_goes_around_a_release_whose_content_did_not_last() {
    let game = Game::new();
    game.project.write("film.raw", noise(10, 900_000));
    let game = game.and_install();
    for day in 2..=5 {
        let extra = if day == 3 || day == 4 { noise(day, 100_000) } else { Vec::new() };
        game.project.write("film.raw", [noise(10, 900_000), noise(day, 10), extra].concat());
        game.publish();
    }
    let cost = cost(&game);
    assert!(cost < 5000, "{cost}");
}

#[test]
fn a_file_that_each_release_edits_is_on_the_disk_no_more_than_twice_while_the_chain_runs() {
    let game = Game::new();
    game.project.write("film.raw", noise(10, 600_000));
    let game = game.and_install();
    for day in 1..=6 {
        game.edit("film.raw", "today").project.write(&format!("notes/{day}.txt"), day.to_string());
        game.publish_as(game.publication().patches(1));
    }
    let (staging, most) = (game.install().join(".baler/staging"), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let disk = Disk::default().watched(move |_, _| {
        let large = list(&staging).into_iter().filter(|it| it.metadata().is_ok_and(|it| it.len() > 500_000));
        seen.fetch_max(large.count(), Relaxed);
        Ok(())
    });
    game.assert_is_current(&update(game.updater().disk(disk), &Selection::everything()).unwrap());
    assert!((1..=2).contains(&most.load(Relaxed)));
}

#[test]
fn a_chain_with_a_link_that_is_gone_is_done_without() {
    for lost in ["patches", "releases"] {
        let game = Game::installed();
        game.edit("x.bin", "one").publish_as(game.publication().patches(1));
        let first = list(&game.site_path(lost));
        ["two", "three"]
            .into_iter()
            .for_each(|text| _ = game.edit("x.bin", text).publish_as(game.publication().patches(1)));
        first.into_iter().try_for_each(fs::remove_file).unwrap();
        assert!(cost(&game) > 20_000);
    }
}
