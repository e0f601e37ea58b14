//! How many bytes an update takes, and that any change comes through.

use std::path::PathBuf;
use std::{fs, io};

use baler_loader::update::{Check, Monitor, Selection};
use baler_manifest::format::list;
use proptest::prelude::*;

use crate::game::{Game, available, update};
use crate::server::Server;
use crate::support::{noise, seeded};

/// Updates over HTTP, and returns every body byte that it took.
#[track_caller]
pub fn cost(game: &Game) -> usize {
    let server = Server::good(game.site_path(""));
    let update = available(game.updater_of(&server.url, "install"), &Selection::everything());
    let (checked, told) = (server.sent(), update.size());
    game.assert_is_current(&update.download(&Monitor::new()).unwrap());
    assert_eq!(server.sent() as u64, told, "the size that was told first");
    checked + told as usize
}

#[test]
fn nothing_new_is_one_small_request() {
    let game = Game::installed();
    let server = Server::good(game.site_path(""));
    let updater = game.updater_of(&server.url, "install").build().unwrap();
    assert!(matches!(updater.check(&Selection::everything(), &Monitor::new()).unwrap(), Check::UpToDate(_)));
    assert!(matches!(&server.requests()[..], [request] if request.sent < 512));
}

#[test]
fn the_same_edit_to_many_files_costs_less_than_their_hashes() {
    let game = Game::new();
    let names: Vec<String> = (0..200).map(|number| format!("many/{number}.bin")).collect();
    names.iter().zip(100..).for_each(|(name, seed)| _ = game.project.write(name, noise(seed, 400)));
    game.publish();
    game.update().unwrap();
    names.iter().for_each(|name| _ = game.edit(name, "the very same line, in each of them"));
    game.publish();
    assert!(cost(&game) < 200 * 16);
}

#[test]
fn moved_copied_and_renamed_files_are_not_sent_again() {
    let game = Game::installed();
    let (x, film) = (game.sources()["x.bin"].clone(), game.sources()["film.raw"].clone());
    fs::remove_file(game.project.path("film.raw")).unwrap();
    game.project.write("copy.raw", &x).write("moved/x.bin", [&x[..], b"and edited"].concat());
    game.project.write("renamed.raw", [b"and edited", &film[..]].concat());
    game.publish();
    assert!(cost(&game) < 1000);
}

#[test]
fn ten_bytes_inserted_in_a_large_asset_cost_a_chunk_or_with_a_patch_next_to_nothing() {
    for name in ["large.bin", "large.raw"] {
        let game = Game::new();
        game.project.write(name, noise(7, 6 << 20));
        game.publish();
        game.update().unwrap();
        game.edit(name, "0123456789").publish_as(game.publication().patches(0));
        assert!(cost(&game) < 512 << 10);
        game.edit(name, "and again").publish_as(game.publication().patches(1));
        assert!(cost(&game) < 1000);
    }
}

#[test]
fn edits_all_through_an_asset_of_several_windows_make_a_small_patch() {
    let game = Game::new();
    let old = noise(7, 14 << 20);
    game.project.write("large.raw", &old);
    game.publish();
    game.update().unwrap();
    game.project.write("large.raw", old.chunks(50_000).collect::<Vec<_>>().join(&b"edit"[..]));
    game.publish();
    assert!(cost(&game) < 7000);
}

#[test]
fn a_player_several_releases_behind_has_a_patch_or_a_chain_and_with_neither_fetches_only_changed_assets() {
    for (patches, most) in [(3, 1200), (2, 2000), (0, 25_000)] {
        let game = Game::installed();
        for text in ["one", "two", "three"] {
            game.edit("x.bin", text).publish_as(game.publication().patches(patches));
        }
        assert!((most / 4..most).contains(&cost(&game)));
    }
}

#[test]
fn a_patch_that_is_gone_or_cut_short_is_done_without() {
    let spoils: [fn(PathBuf) -> io::Result<()>; 2] = [fs::remove_file, |path| fs::write(path, "short")];
    for spoil in spoils {
        let game = Game::installed();
        game.edit("x.bin", "new").publish();
        let (promised, monitor) = (available(game.updater(), &Selection::everything()), Monitor::new());
        list(&game.site_path("patches")).into_iter().try_for_each(spoil).unwrap();
        game.assert_is_current(&promised.download(&monitor).unwrap());
        assert!(monitor.progress().done == monitor.progress().total && monitor.progress().total > 20_000);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    /// Each edit is a file, what to do to it, and another file.
    #[test]
    fn any_history_reaches_full_and_partial_installs(
        releases in prop::collection::vec((prop::collection::vec((0..6_usize, 0..6, 0..6_usize), 1..5), 0..3_usize, any::<bool>()), 1..4),
    ) {
        const FILES: [&str; 6] = ["a.ref", "b.ref", "c.raw", "d/e.bin", "voice/en/bye.txt", "voice/pt/bye.txt"];
        let game = Game::installed();
        let partial = || update(game.updater_of(game.site_path("").to_str().unwrap(), "partial"), &Selection::labels(["x"]));
        partial().unwrap();
        for ((edits, patches, is_taken), number) in releases.into_iter().zip(0..) {
            for (file, action, other) in edits {
                let (name, read) = (FILES[file], |file: usize| fs::read(game.project.path(FILES[file])).unwrap_or_default());
                let bytes = match action {
                    0 => { let _ = fs::remove_file(game.project.path(name)); continue }
                    1 => read(other),
                    2 => Vec::new(),
                    3 => [read(file), format!("\n> {}\n~ y.ref\n", FILES[other]).into()].concat(),
                    4 => { game.edit("x.bin", name); continue }
                    _ => [read(file), format!("\n{number}\n").repeat(50 << (2 * other)).into()].concat(),
                };
                game.project.write(name, bytes);
            }
            let published = game.publish_as(game.publication().patches(patches));
            prop_assert_eq!(published.warnings, [""; 0]);
            if is_taken && published.is_new {
                cost(&game);
                prop_assert!(crate::game::contents(&partial().unwrap())["x.bin"] == game.sources()["x.bin"]);
            }
        }
        game.assert_is_current(&game.update().unwrap());
    }
}

/// What the next release costs with a patch, and what it costs with none.
fn cost_of_both_routes(change: impl Fn(&Game), files: &[Vec<u8>]) -> [usize; 2] {
    [1, 0].map(|patches| {
        let game = Game::new();
        files.iter().zip(0..).for_each(|(bytes, number)| _ = game.project.write(&format!("f/{number}.bin"), bytes));
        game.publish();
        game.update().unwrap();
        change(&game);
        game.publish_as(game.publication().patches(patches));
        cost(&game)
    })
}

#[test]
fn a_base_is_found_by_content_whatever_its_name() {
    for size in [40_000, 3 << 20] {
        let files = [noise(21, size), noise(22, size)];
        let change = |game: &Game| {
            fs::remove_file(game.project.path("f/0.bin")).unwrap();
            game.project.write("other/moved.dat", [&files[0][..size / 2], b"edit", &files[0][size / 2..]].concat());
            game.project.write("other/copy.pak", [b"edit", &files[1][..]].concat());
        };
        assert!(cost_of_both_routes(change, &files)[0] < 2000, "{size}");
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_patch_never_makes_an_update_cost_more(
        sizes in prop::collection::vec(prop_oneof![3 => 300..60_000usize, 1 => 600_000..1_200_000usize], 3),
        steps in prop::collection::vec((0..5u8, 0..3usize, 0..3usize, 0.1..0.9f64), 1..4),
    ) {
        let files: Vec<_> = sizes.iter().zip(30..).map(|(&size, seed)| noise(seed, size)).collect();
        let change = |game: &Game| {
            for (number, &(kind, one, other, share)) in steps.iter().enumerate() {
                let (old, new) = (format!("f/{one}.bin"), format!("g/{number}.dat"));
                let (head, tail) = files[one].split_at((sizes[one] as f64 * share) as usize);
                let edited = [head, b"edit", tail].concat();
                match kind {
                    0 => game.project.write(&old, edited),
                    1 | 2 => game.project.write(&new, edited),
                    3 => game.project.write(&new, head).write(&format!("{new}2"), tail),
                    _ => game.project.write(&new, [&files[one][..], &files[other]].concat()),
                };
                if [1, 3].contains(&kind) {
                    game.project.write(&old, "");
                }
            }
        };
        let [patched, plain] = cost_of_both_routes(change, &files);
        prop_assert!(patched <= plain, "{patched} with a patch, {plain} with none");
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    /// Content stays within its label here. A player who lacks the base of a moved file cannot help but fetch it.
    #[test]
    fn a_partial_install_costs_no_more_than_a_full_one(
        sizes in prop::collection::vec(prop_oneof![4 => 5000..60_000usize, 1 => 600_000..900_000usize], 4),
        steps in prop::collection::vec((0..5u8, 0..4usize, 0.1..0.9f64), 2..6),
    ) {
        let game = Game::new();
        let name = |file: usize| format!("{}/{file}.bin", ["x", "y"][file % 2]);
        let settings = fs::read_to_string(game.project.path("baler.toml")).unwrap();
        game.project.write("baler.toml", settings + "\n[[references]]\nfrom = 'x.ref'\nto = 'x'\n[[references]]\nfrom = 'y.ref'\nto = 'y'");
        let files: Vec<_> = sizes.iter().zip(60..).map(|(&size, seed)| noise(seed, size)).collect();
        files.iter().enumerate().for_each(|(file, bytes)| _ = game.project.write(&name(file), bytes));
        let (game, only_x) = (game.and_install(), Selection::labels(["x"]));
        let server = Server::good(game.site_path(""));
        update(game.updater_of(&server.url, "partial"), &only_x).unwrap();

        for (number, &(kind, file, share)) in steps.iter().enumerate() {
            let (old, new) = (name(file), format!("{}{number}", name(file)));
            let (head, tail) = files[file].split_at((sizes[file] as f64 * share) as usize);
            let edited = [head, b"edit", tail].concat();
            match kind {
                0 => game.project.write(&old, edited),
                1 => game.project.write(&new, edited),
                2 => game.project.write(&new, edited).write(&old, ""),
                3 => game.project.write(&new, head).write(&old, tail),
                _ => game.project.write(&new, [&files[file][..], &files[(file + 2) % 4]].concat()),
            };
        }
        game.publish();
        server.sent();
        let partial = update(game.updater_of(&server.url, "partial"), &only_x).unwrap();
        let (sent, has) = (server.sent(), crate::game::contents(&partial));
        prop_assert!(game.sources().iter().filter(|it| it.0.starts_with("x/")).all(|(name, bytes)| has[name] == *bytes));
        // It cannot work out the hashes of what it leaves out, so it fetches those of all targets: two for a step at most.
        let (full, hashes) = (cost(&game), 2 * 16 * steps.len());
        prop_assert!(sent <= full + hashes, "{sent} for one label, {full} for all");
    }
}

#[test]
fn diff_gives_the_size_of_the_patch_that_is_published() {
    let game = Game::installed();
    crate::game::copy_folder(&game.project.out(), &game.project.beside("v1"));
    let published = game.edit("x.bin", "new").publish();
    let diff: serde_json::Value = serde_json::from_slice(&game.project.run("diff v1 out --json").stdout).unwrap();
    assert_eq!(diff["patch_size"], published.patches[0].size);
}
