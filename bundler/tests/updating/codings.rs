//! Patches for programs, for archives whose parts move, and for compressed files.

use std::fs;

use baler::Builder;
use baler_loader::update::{Monitor, Selection, Updater};
use baler_manifest::site::{Kind, SignedRelease};

use crate::game::{Game, available, contents, copy_folder, update};
use crate::samples::{numbers, png, program, prose, zip};
use crate::server::Server;
use crate::sizes::cost;
use crate::support::{Project, noise};
use crate::unity_bundles::unity_bundle;

/// A game whose install has `old`, and whose newest release has `new`.
fn changed(game: Game, old: (&str, &[u8]), new: (&str, &[u8])) -> Game {
    game.project.write(old.0, old.1);
    let game = game.and_install();
    fs::remove_file(game.project.path(old.0)).unwrap();
    game.project.write(new.0, new.1);
    assert_eq!(game.publish().warnings, [""; 0]);
    game
}

fn cost_of(old: &[u8], new: &[u8]) -> usize {
    cost(&changed(Game::new(), ("file", old), ("file", new)))
}

fn edited(bytes: &[u8]) -> Vec<u8> {
    [&bytes[..100], b"an edit near the start", &bytes[100..]].concat()
}

/// Whether each of the newest release's patches has version 2.
fn versions(game: &Game) -> Vec<bool> {
    let release = SignedRelease::parse(&fs::read(game.site_path("channels/stable.release")).unwrap()).unwrap();
    release.claims().unwrap().patches.iter().map(|link| link.is_extended).collect()
}

#[test]
fn addresses_that_have_moved_cost_under_two_bits_each() {
    for (functions, game) in [(1500, Game::encrypted()), (5000, Game::new())] {
        let [old, new] = [usize::MAX, 7].map(|edited| program(functions, |it| it % 100 == edited));
        let cost = cost(&changed(game, ("libgame-1a2b.so.1", &old), ("libgame-9f8e.so.2", &new)));
        assert!(cost < functions * 11 / 4, "{cost}");
    }
}

#[test]
fn members_that_change_places_cost_a_few_bytes_each() {
    let members = Vec::from_iter(numbers(1, 600).into_iter().map(|it| noise(it as u64, 1500 + it % 40_000)));
    let mut moved = members.clone();
    moved.sort();
    let cost = cost_of(&members.concat(), &moved.concat());
    assert!(cost < 700 + 600 * 8, "{cost}");
}

#[test]
fn an_edit_in_a_compressed_file_costs_about_what_it_does_in_a_plain_one() {
    let text = prose(1, 700_000);
    let plain = cost_of(&text, &edited(&text));
    type Packer = fn(&[u8]) -> Vec<u8>;
    let packers: [(&str, Packer); 4] = [
        ("zip", |text| zip(&[prose(2, 9000), text.to_vec(), prose(3, 9000)])),
        ("Unity", unity_bundle),
        ("zstd", |text| text.chunks(400_000).flat_map(|it| zstd::bulk::compress(it, 2).unwrap()).collect()),
        ("miniz in an archive", |text| [noise(1, 5000), miniz_oxide::deflate::compress_to_vec_zlib(text, 6)].concat()),
    ];
    for (name, pack) in packers {
        let cost = cost_of(&pack(&text), &pack(&edited(&text)));
        assert!(cost < plain + if name.starts_with("miniz") { 1500 } else { 300 }, "{name}: {cost}, and {plain} plain");
    }
}

#[test]
fn a_file_that_fills_with_the_plain_bytes_of_another_has_a_patch() {
    let (game, text) = (Game::new(), prose(1, 600_000));
    game.project.write("a.zip", zip(std::slice::from_ref(&text))).write("zz.bin", "");
    let game = game.and_install();
    game.project.write("a.zip", zip(&[edited(&text)])).write("zz.bin", &text);
    assert_eq!((game.publish().warnings, versions(&game)), (vec![], vec![false, true]));
    cost(&game);
}

#[test]
fn a_retouched_image_costs_about_its_new_pixels() {
    let mut pixels = prose(1, 200_000);
    let old = png(&pixels);
    pixels[3000..3050].fill(7);
    let cost = cost(&changed(Game::encrypted(), ("a.png", &old), ("a.png", &png(&pixels))));
    assert!(cost < 2000 && old.len() > 50_000, "{cost}");
}

#[test]
fn an_updater_that_knows_only_version_1_has_a_patch_too_and_text_gets_no_other() {
    let members = [prose(1, 30_000), prose(2, 300_000)];
    let game =
        changed(Game::new(), ("a.love", &zip(&members)), ("a.love", &zip(&[edited(&members[0]), prose(2, 300_000)])));
    assert_eq!(versions(&game), [false, true]);
    let pointer = game.site_path("channels/stable.release");
    let mut release = SignedRelease::parse(&fs::read(&pointer).unwrap()).unwrap().claims().unwrap();
    assert!(
        fs::read(game.site_path(&Kind::Patch.file(release.patches[0].outline.hash)))
            .unwrap()
            .starts_with(b"BALERPAT\x01")
    );
    release.patches.pop();
    fs::write(&pointer, release.sign(std::slice::from_ref(&game.key))).unwrap();
    assert!((5000..20_000).contains(&cost(&game)));

    assert_eq!(versions(&changed(Game::new(), ("a.txt", &members[1]), ("a.txt", &edited(&members[1])))), [false]);
}

#[test]
fn a_stream_that_spans_the_parts_of_a_whole_games_file_is_patched_unpacked() {
    let (game, padding) = (Game::new(), noise(5, 6 << 20));
    let release = |name: &str, text: &[u8]| {
        let file = [&padding[..3 << 20], &zip(&[text.to_vec()]), &padding[3 << 20..]].concat();
        game.project.write(name, &file);
        Builder::new(game.project.path("")).whole_game(true).build(game.project.out()).unwrap();
        fs::remove_file(game.project.path(name)).unwrap();
        assert_eq!(game.site.publish(game.project.out(), &game.publication()).unwrap().warnings, [""; 0]);
        let update = available(game.updater(), &Selection::everything());
        let (size, build) = (update.size(), update.download(&Monitor::new()).unwrap());
        let folder = game.updater().build().unwrap().game_folder(&build).unwrap().unwrap();
        assert!(fs::read(folder.join(name)).unwrap() == file);
        size
    };
    let text = Vec::from_iter(noise(6, 5 << 20).into_iter().map(|byte| byte & 63));
    release("data_1111.pak", &text);
    let size = release("data_2222.pak", &[&text[..4 << 20], b"an edit", &text[4 << 20..]].concat());
    assert!(size < 500, "{size}");
    assert_eq!(versions(&game), [true]);
}

#[test]
fn a_large_file_whose_parts_return_to_their_old_numbers_is_no_step_back() {
    let (game, rest) = (Game::new(), noise(5, 9 << 20));
    for (seed, start_len) in [(1, 1000), (2, 4 << 20), (3, 1000)] {
        game.project.write("data.pak", [&noise(seed, start_len)[..], &rest].concat());
        Builder::new(game.project.path("")).whole_game(true).build(game.project.out()).unwrap();
        assert!(game.site.publish(game.project.out(), &game.publication().patches(0)).unwrap().is_new);
    }
}

#[test]
fn a_whole_game_that_has_bundles_inside_gets_patches_of_their_plain_bytes() {
    for profile in ["fast", "release"] {
        let (game, inner) = (Game::new(), Project::new());
        let release = |text: &[u8]| {
            inner.write("story.txt", text).write("credits.txt", prose(2, 50_000));
            inner.succeeds(&format!("build project -o out --profile {profile}"));
            copy_folder(&inner.out(), &game.project.path("assets"));
            Builder::new(game.project.path("")).whole_game(true).build(game.project.out()).unwrap();
            game.site.publish(game.project.out(), &game.publication()).unwrap().patches
        };
        release(&prose(1, 200_000));
        let size = release(&edited(&prose(1, 200_000)))[0].size;
        assert!(size < 1000, "{profile}: {size}");
    }
}

#[test]
fn a_player_without_the_label_that_content_came_from_still_gets_a_patch() {
    let (x, y) = (noise(1, 300_000), noise(2, 300_000));
    let nearly_x = [&x[..290_000], &y[..10_000]].concat();
    for (other, new) in [(&y, [&x[..], &y[..200_000]].concat()), (&nearly_x, nearly_x.clone())] {
        let (game, only_x) = (Game::new(), Selection::labels(["x"]));
        game.project.write("x.bin", &x).write("y.bin", other);
        let game = game.and_install();
        let server = Server::good(game.site_path(""));
        update(game.updater_of(&server.url, "partial"), &only_x).unwrap();
        game.project.write("x.bin", &new);
        game.publish();
        server.sent();
        assert!(contents(&update(game.updater_of(&server.url, "partial"), &only_x).unwrap())["x.bin"] == new);
        let (sent, unknown) = (server.sent(), new.len() - baler_delta::common_len(&x, &new));
        assert!(sent < unknown + 1500, "{sent}");
        assert!(cost(&game) < 1000);
    }
}

#[test]
fn the_stored_patch_of_version_2_still_applies() {
    let (stored, folder) = (crate::fixture::fixture("../patch-v2"), tempfile::tempdir().unwrap());
    copy_folder(&stored.join("install"), folder.path());
    let key = fs::read_to_string(stored.join("key.pub")).unwrap().parse().unwrap();
    // The site has nothing but the patch, and the updater checks each byte against the signed manifest.
    let build =
        update(Updater::builder(stored.join("site").to_str().unwrap(), folder.path(), key), &Selection::everything());
    assert_eq!(contents(&build.unwrap())["version.txt"], b"2\n");
}
