//! A plain folder as a build.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Seek};
use std::path::PathBuf;

use baler_loader::testing::{TestBuild, noise};
use baler_loader::{Build, ErrorKind, Loader};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{resident, text};

/// Several of a stream's pieces.
const LARGE: usize = 1_200_000;

struct Files(tempfile::TempDir);

impl Files {
    fn of(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// As a careful editor saves.
    fn replace(&self, name: &str, content: impl AsRef<[u8]>) {
        self.write(".saving", content);
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::rename(self.path(".saving"), self.path(name)).unwrap();
    }

    fn build(&self) -> Build {
        Build::open_loose(self.0.path()).unwrap()
    }

    fn loader(&self) -> Loader {
        Loader::builder().threads(0).with_build(self.build())
    }
}

#[test]
fn a_folder_loads_streams_and_lists_as_a_build_does() {
    let files = Files::of(&[("gfx/a.png", "a"), ("gfx/empty", ""), ("cafe\u{301}.txt", "café")]);
    files.write("film.bin", noise(1, LARGE));
    let loader = files.loader();
    assert_eq!(loader.list(""), ["café.txt", "film.bin", "gfx/a.png", "gfx/empty"]);
    assert_eq!(["GFX\\A.PNG", "gfx/empty", "café.txt"].map(|name| text(&loader, name)), ["a", "", "café"]);
    assert_eq!(loader.request_folder("").wait().unwrap()[1].bytes(), noise(1, LARGE));
    assert_eq!(fs::read(loader.find("gfx/a.png").unwrap().file().unwrap()).unwrap(), b"a");

    let (mut stream, mut tail) = (loader.stream("film.bin").unwrap(), Vec::new());
    stream.seek(std::io::SeekFrom::End(-9)).unwrap();
    stream.read_to_end(&mut tail).unwrap();
    assert_eq!(tail, noise(1, LARGE)[LARGE - 9..]);
    drop(stream);
    assert!(loader.snapshot().is_empty() && loader.reload().unwrap().is_empty());

    let build = files.build();
    build.manifest().bundles().for_each(|bundle| build.verify(bundle).unwrap());
}

#[test]
fn each_way_to_open_a_folder_names_the_other() {
    let files = Files::of(&[("a", "a")]);
    assert!(Build::open(files.path("")).unwrap_err().to_string().contains("open or mount it as loose files"));
    TestBuild::new().asset("a", "a").write(&files.path("out"));
    assert!(Build::open_loose(files.path("out")).unwrap_err().to_string().contains("it is a Baler build"));
    assert_eq!(files.loader().list(""), ["a"]);
    for name in ["absent", "a"] {
        assert_eq!(Build::open_loose(files.path(name)).unwrap_err().kind(), ErrorKind::Io);
    }
}

#[test]
fn a_file_that_changed_since_the_listing_loads_as_it_is_now() {
    let files = Files::of(&[("grows", "small"), ("gone", "x")]);
    files.write("shrinks", noise(1, LARGE));
    let loader = files.loader();
    files.write("grows", noise(2, LARGE));
    files.write("shrinks", "small");
    fs::remove_file(files.path("gone")).unwrap();

    let request = loader.request("grows");
    request.finish();
    assert_eq!(request.progress().fraction(), 1.0);
    assert_eq!(request.wait().unwrap().bytes(), noise(2, LARGE));
    assert_eq!((text(&loader, "shrinks"), loader.stream("shrinks").unwrap().size()), ("small".into(), 5));
    let error = loader.load("gone").unwrap_err();
    assert!(error.kind() == ErrorKind::Io && error.file().unwrap().ends_with("gone"), "{error}");
}

#[test]
fn a_write_during_a_read_gives_an_error_and_never_a_mix() {
    for length in [LARGE, 10] {
        let files = Files::of(&[]);
        files.write("film", noise(1, LARGE));
        let loader = files.loader();
        let (request, mut stream) = (loader.request("film"), loader.stream("film").unwrap());
        loader.update(1);
        stream.read_exact(&mut [0; 9]).unwrap();
        files.write("film", noise(2, length));

        assert!(stream.read_to_end(&mut Vec::new()).unwrap_err().to_string().contains("changed while"));
        assert_eq!(request.wait().unwrap_err().kind(), ErrorKind::Io);
        assert_eq!(loader.load("film").unwrap().bytes(), noise(2, length));
    }
}

#[test]
fn a_mod_that_is_deleted_gives_way_at_the_next_reload() {
    let files = Files::of(&[("game/a", "base"), ("game/b", "old"), ("mod/a", "mod")]);
    let loader = Loader::new(Build::open_loose(files.path("game")).unwrap());
    loader.mount(Build::open_loose(files.path("mod")).unwrap(), 1);
    fs::remove_dir_all(files.path("mod")).unwrap();
    files.write("game/b", "newer");
    assert_eq!(loader.reload().unwrap().changed, ["a", "b"]);
    assert_eq!(loader.load("a").unwrap().bytes(), b"base");
    assert!(Build::open_loose(files.path("mod")).is_err() && Build::open_loose(files.path("game/a")).is_err());
}

#[test]
#[cfg(unix)] // Wine refuses to replace a file that is open.
fn a_stream_reads_on_when_another_file_takes_its_name() {
    let files = Files::of(&[]);
    files.write("film", noise(1, LARGE));
    let (mut stream, mut bytes) = (files.loader().stream("film").unwrap(), Vec::new());
    files.replace("film", noise(2, LARGE));
    stream.read_to_end(&mut bytes).unwrap();
    assert_eq!(bytes, noise(1, LARGE));
}

#[test]
fn a_file_takes_on_the_names_labels_and_references_of_the_asset_that_it_hides() {
    let base = TestBuild::new().asset("maps/one.tmx", "one").address("first").label("maps").needs("stone.png");
    let base = base.mentions("two").asset("two", "two").needs("stone.png").asset("stone.png", "stone");
    let base =
        base.asset("en/hi", "hi").variant("hi", &["locale=en"]).asset("pt/hi", "oi").variant("hi", &["locale=pt"]);
    let (loader, files) = (base.loader(), Files::of(&[("Maps/ONE.tmx", "modded"), ("en/hi", "howdy")]));
    let names = loader.list("");
    let mount = loader.mount(files.build(), 1);
    assert_eq!(loader.list(""), names);

    let map = loader.load_label("maps").unwrap();
    assert_eq!(map.find("first").unwrap().bytes(), b"modded");
    assert_eq!(resident(&loader), ["maps/one.tmx", "stone.png"]);
    assert_eq!(loader.weak_dependencies("first").unwrap(), ["two"]);
    for (locale, line) in [("en", "howdy"), ("pt", "oi")] {
        loader.set_variants([locale]);
        assert_eq!(text(&loader, "hi"), line);
    }

    files.write("stone.png", "marble");
    let changes = loader.reload().unwrap();
    assert_eq!(changes.changed, ["stone.png"]);
    assert_eq!(changes.dependents, ["first", "maps/one.tmx", "two"]);
    assert!(map[0].is_stale() && changes.affects("/Maps//one.tmx") && !changes.affects("hi"));
    loader.unmount(mount);
    assert_eq!(text(&loader, "first"), "one");
}

#[test]
fn a_loose_file_finds_what_it_names_though_no_scanner_has_read_it() {
    let files = Files::of(&[("maps/one.tmx", ""), ("maps/tiles.tsx", "near"), ("tiles.tsx", "far")]);
    let loader = files.loader();
    let map = loader.load("maps/one.tmx").unwrap();
    let found = ["tiles.tsx", "../tiles.tsx", "absent"].map(|name| map.dependency(name).map(|it| it.to_bytes()));
    assert_eq!(found, [Some("near".into()), Some("far".into()), None]);
}

#[test]
fn a_name_past_the_limits_is_refused() {
    let error = Build::open_loose(Files::of(&[(&format!("{}x", "d/".repeat(129)), "")]).0.path()).unwrap_err();
    assert!(error.kind() == ErrorKind::TooLarge && error.to_string().contains("128 nested folders"), "{error}");
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_and_links_that_leave_the_folder_are_left_out() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let outside = Files::of(&[("private", "private")]);
    let files = Files::of(&[("d/a", "lower"), ("d/A", "upper"), (".git/x", ""), ("d/a~", ""), ("b\\c", "")]);
    fs::write(files.0.path().join(std::ffi::OsStr::from_bytes(b"\xff")), "").unwrap();
    let links = [("d/a", "file"), ("d", "folder"), ("..", "d/up"), ("self", "self"), ("absent", "broken")];
    links.iter().for_each(|(target, name)| symlink(target, files.path(name)).unwrap());
    symlink(outside.path(""), files.path("out")).unwrap();
    let loader = files.loader();
    assert_eq!(loader.list(""), ["d/A", "d/a", "file", "folder/A", "folder/a"]);
    assert_eq!(["file", "d/A"].map(|name| text(&loader, name)), ["lower", "upper"]);

    fs::remove_file(files.path("file")).unwrap();
    symlink(outside.path("private"), files.path("file")).unwrap();
    assert_eq!(loader.load("file").unwrap_err().kind(), ErrorKind::Io);

    files.write("é", "");
    files.write("e\u{301}", "");
    assert!(loader.reload().unwrap_err().to_string().contains("Unicode form"));
}

const NAMES: [&str; 4] = ["a", "b", "d/a", "d/e/f"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(32), failure_persistence: None, ..ProptestConfig::default() })]

    /// All contents have one length and come faster than a clock ticks, so sizes and times tell little.
    #[test]
    fn reloads_follow_any_edits(steps in prop::collection::vec((0..7, 0..4usize, 0..4usize), 1..40)) {
        let files = Files::of(&[]);
        let loader = Loader::builder().memory_budget(1 << 20).with_build(files.build());
        let (mut now, mut seen) = (BTreeMap::<&str, String>::new(), BTreeMap::new());
        let mut moved = Vec::new();
        for (number, (action, name, other)) in steps.into_iter().chain([(6, 0, 0)]).enumerate() {
            let (name, other, content) = (NAMES[name], NAMES[other], format!("{number:03}"));
            match action {
                0..=2 => {
                    if action == 0 { files.replace(name, &content) } else { files.write(name, &content) }
                    now.insert(name, content);
                }
                3 if now.remove(name).is_some() => fs::remove_file(files.path(name)).unwrap(),
                // Elsewhere, nothing tells two old files with one size and time apart.
                4 if cfg!(unix) && name != other && now.contains_key(name) => {
                    fs::create_dir_all(files.path(other).parent().unwrap()).unwrap();
                    fs::rename(files.path(name), files.path(other)).unwrap();
                    let content = now.remove(name).unwrap();
                    now.insert(other, content);
                    moved.push(other);
                }
                3 | 4 => {}
                _ => {
                    let changes = loader.reload().unwrap();
                    for name in NAMES {
                        let (old, new) = (seen.get(name), now.get(name));
                        let listed = [&changes.added, &changes.removed, &changes.changed].map(|it| it.contains(&name.into()));
                        let both = old.is_some() && new.is_some();
                        // A file that was moved away and back may count as changed.
                        let is_changed = both && (old != new || listed[2] && moved.contains(&name));
                        prop_assert_eq!(listed, [!both && new.is_some(), !both && old.is_some(), is_changed]);
                        prop_assert_eq!(loader.contains(name).then(|| text(&loader, name)), new.cloned());
                    }
                    prop_assert!(loader.reload().unwrap().is_empty());
                    (seen, moved) = (now.clone(), Vec::new());
                }
            }
        }
    }
}
