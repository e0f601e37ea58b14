//! Going back to the last release that worked.

use std::fs;
use std::io::ErrorKind;

use baler_loader::Build;
use baler_loader::update::{AbandonReason, Check, Monitor, Selection, Updater, UpdaterBuilder};
use baler_manifest::format::Disk;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::game::{Game, contents, copy_folder, update};
use crate::support::{files, flip_all};

/// A game whose builds say which version they are. Version 0 ships, unless `ships` is false.
struct Player {
    game: Game,
    ships: bool,
}

impl Player {
    fn new(ships: bool) -> Self {
        let player = Self { game: Game::new(), ships };
        player.publish(0);
        copy_folder(&player.game.project.out(), &player.game.project.beside("shipped"));
        player
    }

    /// Has confirmed version 1, and has installed version 2.
    fn with_new_release() -> Self {
        let player = Self::new(true);
        player.install(1);
        assert_eq!(player.start(true), 1);
        player.install(2);
        player
    }

    fn publish(&self, version: u32) {
        self.game.project.write("version.txt", version.to_string());
        self.game.publish_as(self.game.publication().patches(0));
    }

    fn install(&self, version: u32) {
        self.publish(version);
        update(self.builder(), &Selection::everything()).unwrap();
    }

    fn builder(&self) -> UpdaterBuilder {
        let shipped = self.ships.then(|| Build::open(self.game.project.beside("shipped")).unwrap());
        shipped.into_iter().fold(self.game.updater().disk(Disk::default()), UpdaterBuilder::shipped)
    }

    fn updater(&self) -> Updater {
        self.builder().build().unwrap()
    }

    /// One run of the game, which gives the version that it started on.
    fn start(&self, confirms: bool) -> u32 {
        let updater = self.updater();
        let build = updater.open_on_trial().unwrap();
        if confirms {
            updater.confirm(&build).unwrap();
        }
        version(&build)
    }

    fn check(&self, selection: &Selection) -> Check {
        self.updater().check(selection, &Monitor::new()).unwrap()
    }
}

/// It also reads every asset, since a release to go back to must be whole.
fn version(build: &Build) -> u32 {
    let contents = contents(build);
    assert_eq!(contents.len(), build.manifest().assets().len());
    str::from_utf8(&contents["version.txt"]).unwrap().parse().unwrap()
}

#[test]
fn a_release_that_fails_twice_is_abandoned_until_the_next_one_comes() {
    let player = Player::with_new_release();
    assert_eq!([false, false, true, true].map(|confirms| player.start(confirms)), [2, 2, 1, 1]);
    let updater = player.updater();
    let abandoned = updater.abandoned().unwrap();
    assert_eq!((abandoned.release.sequence, &abandoned.reason), (3, &AbandonReason::FailedStarts(2)));
    assert_eq!((version(&updater.open().unwrap()), updater.installed().unwrap().sequence), (1, 2));
    for selection in [Selection::everything(), Selection::labels(["x"])] {
        assert!(matches!(player.check(&selection), Check::Abandoned(found) if found == abandoned));
    }

    player.install(3);
    assert_eq!((updater.abandoned(), player.start(true), player.start(true)), (None, 3, 3));
    assert_eq!(files(&player.game.install().join("manifests")).len(), 1, "old releases are still kept");
}

#[test]
fn a_stores_build_that_never_starts_gives_way_to_a_whole_install() {
    let mut player = Player::new(false);
    player.install(1);
    assert_eq!(player.start(true), 1);
    player.game.project.write("version.txt", "2");
    player.game.builder().build(player.game.project.beside("shipped")).unwrap();
    player.ships = true;
    assert_eq!([false; 5].map(|works| player.start(works)), [2; 5]);
    assert_eq!([true; 2].map(|works| player.start(works)), [1; 2]);
    player.install(3);
    assert_eq!(player.start(true), 3);
}

#[test]
fn a_game_that_never_starts_on_trial_is_never_sent_back() {
    let player = Player::new(true);
    player.install(1);
    player.install(2);
    assert_eq!([(); 8].map(|()| version(&player.updater().open().unwrap())), [2; 8]);
    assert!(!player.game.install().join(".baler/starts").exists());
    assert_eq!(files(&player.game.install().join("manifests")).len(), 1);
}

#[test]
fn when_nothing_starts_each_build_gets_its_turn_again() {
    let player = Player::with_new_release();
    assert_eq!([false; 14].map(|confirms| player.start(confirms)), [2, 2, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 2, 2]);
}

#[test]
fn with_nothing_to_go_back_to_the_release_stays_and_the_game_can_count_its_failures() {
    let player = Player::new(false);
    player.install(1);
    for failed in 0..4 {
        let updater = player.updater();
        let build = updater.open_on_trial().unwrap();
        assert!(!updater.abandon(&build, "no menu").unwrap());
        assert_eq!((version(&build), updater.failed_starts(), updater.abandoned()), (1, failed, None));
    }
}

#[test]
fn copies_of_the_game_that_are_still_starting_have_not_failed() {
    let player = Player::with_new_release();
    let copies = [(); 4].map(|()| player.updater());
    assert_eq!(copies.each_ref().map(|copy| version(&copy.open_on_trial().unwrap())), [2; 4]);
    drop(copies);
    assert_eq!([false, false].map(|confirms| player.start(confirms)), [2, 1]);
}

#[test]
fn a_reported_reason_is_kept_as_one_line_and_outweighs_a_confirmation() {
    let (player, long) = (Player::with_new_release(), "é".repeat(600));
    let updater = player.updater();
    for (reason, kept) in [("no\nconfirmed menu", "no confirmed menu"), ("", ""), (&long, &long[..1000])] {
        let build = updater.open_on_trial().unwrap();
        assert!(version(&build) == 2 && updater.abandon(&build, reason).unwrap());
        updater.confirm(&build).unwrap();
        assert_eq!(
            (updater.abandoned().unwrap().reason, player.start(true)),
            (AbandonReason::Reported(kept.into()), 1)
        );
        updater.retry().unwrap();
    }
}

#[test]
fn a_new_game_version_or_a_repair_gives_an_abandoned_release_another_chance() {
    let player = Player::with_new_release();
    assert_eq!([false, false, true].map(|confirms| player.start(confirms)), [2, 2, 1]);
    assert_eq!(version(&player.builder().game_version(1).build().unwrap().open().unwrap()), 2);

    let repair = || player.updater().repair(&Selection::everything(), &Monitor::new()).unwrap();
    assert!(matches!(repair(), Check::Abandoned(_)));
    flip_all(&player.game.install().join("bundles"));
    let Check::Available(mending) = repair() else { panic!("the damage was not found") };
    mending.download(&Monitor::new()).unwrap();
    assert_eq!(player.start(true), 2);
}

#[test]
fn a_release_that_is_damaged_refused_or_too_new_gives_way_without_being_abandoned() {
    let player = Player::with_new_release();
    let updater = player.updater();
    assert_eq!(version(&updater.open_on_trial_if(|build| version(build) != 2).unwrap()), 1);
    assert_eq!((updater.abandoned(), version(&updater.open().unwrap())), (None, 2));

    player.game.project.write("version.txt", "3");
    let newest = player.game.publish_as(player.game.publication().requires(1)).release.manifest;
    update(player.builder().game_version(1), &Selection::everything()).unwrap();
    assert_eq!(version(&updater.open().unwrap()), 1);
    fs::write(player.game.install().join(format!("manifests/{newest}.manifest")), "damaged").unwrap();
    assert_eq!(version(&player.builder().game_version(1).build().unwrap().open().unwrap()), 1);
}

#[test]
fn a_game_starts_on_a_full_disk_and_with_a_damaged_record() {
    let player = Player::with_new_release();
    for _ in 0..3 {
        let full = Disk::default().watched(|_, _| Err(ErrorKind::StorageFull.into()));
        let updater = player.builder().disk(full).build().unwrap();
        let build = updater.open_on_trial().unwrap();
        assert!(version(&build) == 2 && updater.confirm(&build).is_err());
    }
    fs::write(player.game.install().join(".baler/starts"), b"confirmed \xff\nunconfirmed 1\nfailed").unwrap();
    assert_eq!([false, false, true].map(|confirms| player.start(confirms)), [2, 2, 0]);
}

#[derive(Debug, Clone, Copy)]
enum Event {
    Publish {
        works: bool,
    },
    /// A release that works checks for updates, before or after it confirms.
    Play {
        updates_first: bool,
    },
    /// The player closes the game before it can confirm, and then plays it.
    CloseEarly,
    /// Something other than the game, such as a launcher, updates the folder.
    Update,
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        3 => any::<bool>().prop_map(|works| Event::Publish { works }),
        5 => any::<bool>().prop_map(|updates_first| Event::Play { updates_first }),
        1 => Just(Event::CloseEarly),
        1 => Just(Event::Update),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(25), failure_persistence: None, ..Default::default() })]

    #[test]
    fn in_any_history_a_player_runs_the_newest_release_that_works(events in prop::collection::vec(event(), 20..40)) {
        let player = Player::new(true);
        // What the player should see follows from these alone.
        let (mut works, mut installed, mut confirmed, mut failures) = (vec![true], 0, 0, 0);
        let ending = [Event::Publish { works: true }].into_iter().chain([Event::Play { updates_first: false }; 4]);
        for event in events.into_iter().chain(ending) {
            let newest = works.len() as u32 - 1;
            let expected = if failures < 2 { installed } else { confirmed };
            let mut is_updated = false;
            let mut update = |updater: &Updater| {
                if let Check::Available(update) = updater.check(&Selection::everything(), &Monitor::new()).unwrap() {
                    assert_eq!(version(&update.download(&Monitor::new()).unwrap()), newest);
                }
                is_updated = true;
            };
            match event {
                Event::Publish { works: it_works } => {
                    works.push(it_works);
                    player.publish(newest + 1);
                }
                Event::Update => update(&player.updater()),
                Event::CloseEarly if works[expected as usize] => {
                    assert_eq!([false, true].map(|confirms| player.start(confirms)), [expected; 2]);
                    confirmed = expected;
                }
                Event::CloseEarly => {}
                Event::Play { updates_first } => {
                    let updater = player.updater();
                    let build = updater.open_on_trial().unwrap();
                    assert_eq!((version(&build), updater.abandoned().is_some()), (expected, failures == 2));
                    if works[expected as usize] {
                        updates_first.then(|| update(&updater));
                        updater.confirm(&build).unwrap();
                        update(&updater);
                        confirmed = expected;
                    } else {
                        failures += 1;
                    }
                }
            }
            if is_updated && installed != newest {
                (installed, failures) = (newest, 0);
            }
        }
        assert_eq!(confirmed as usize, works.len() - 1);
    }
}
