use std::sync::mpsc::{Sender, channel};
use std::thread::{self, ThreadId};
use std::time::Duration;

use baler_loader::testing::{TestBuild, noise};
use baler_loader::{Build, ErrorKind, FolderSource, Loader, Residency, Source, SourceFile};

use crate::{resident, text, two_levels};

#[test]
fn released_assets_stay_until_room_is_needed_least_recently_used_first() {
    let source = ["a", "b", "c", "d"].iter().fold(TestBuild::new(), |build, name| build.asset(name, [0; 10])).source();
    let loader = Loader::builder().memory_budget(30).with_build(source.build());
    for name in ["a", "b", "c", "a", "d"] {
        loader.load(name).unwrap();
    }
    assert_eq!((resident(&loader), source.opens("a")), (vec!["a".into(), "c".into(), "d".into()], 1));
    let snapshot = loader.snapshot();
    assert_eq!((snapshot.cached_bytes, snapshot.held_bytes, snapshot.assets[0].state), (30, 0, Residency::Cached));
    loader.set_memory_budget(0);
    assert_eq!((loader.snapshot().is_empty(), source.open_files()), (true, 0));
}

#[test]
fn a_value_counts_towards_the_budget_once_if_its_decoder_gives_its_size() {
    let build = ["a", "b", "c"].iter().fold(TestBuild::new(), |build, name| build.asset(name, [0; 10])).build();
    let loader = Loader::builder().memory_budget(250).with_build(build);
    loader.register(&[], |asset| {
        asset.set_value_size(100);
        Ok(())
    });
    for name in ["a", "a", "b"] {
        loader.load_as::<()>(name).unwrap();
    }
    assert_eq!(loader.snapshot().cached_bytes, 220);
    let _held = loader.load_as::<()>("c").unwrap();
    let snapshot = loader.snapshot();
    assert_eq!(resident(&loader), ["b", "c"]);
    assert_eq!((snapshot.cached_bytes, snapshot.held_bytes, snapshot.assets[0].value_size), (110, 110, 100));
}

#[test]
fn a_budget_frees_referrers_before_what_they_need_and_never_what_is_held() {
    let loader = two_levels().loader();
    loader.set_memory_budget(10);
    let a = loader.load("a").unwrap();
    assert_eq!(resident(&loader), ["a", "c"]);
    drop(a);
    assert_eq!(resident(&loader), ["c"]);
}

#[test]
fn a_cached_asset_does_not_outlast_its_meaning() {
    let loader = two_levels().loader();
    loader.set_memory_budget(1000);
    loader.load_all(["a", "b"]).unwrap();
    loader.mount(TestBuild::new().asset("a", "modded").build(), 1);
    assert_eq!(resident(&loader), ["b", "c"]);
    assert_eq!(text(&loader, "a"), "modded");
}

#[test]
fn an_asset_past_the_size_limit_is_refused_but_streams() {
    let source = two_levels().asset("c", [0; 101]).source();
    let loader = Loader::builder().max_asset_size(100).with_build(source.build());
    let error = loader.load("a").unwrap_err();
    assert_eq!((error.kind(), error.asset(), source.reads()), (ErrorKind::TooLarge, Some("c"), 0));
    assert_eq!(loader.stream("c").unwrap().size(), 101);
}

struct TellsItsEnd(Sender<ThreadId>);

impl Drop for TellsItsEnd {
    fn drop(&mut self) {
        self.0.send(thread::current().id()).unwrap();
    }
}

#[test]
fn a_large_release_is_freed_by_a_worker_or_by_update() {
    let source = two_levels().asset("large", vec![0; 9 << 20]).source();
    for (threads, name, freed_at_once) in [(1, "a", true), (1, "large", false), (0, "large", false)] {
        let loader = Loader::builder().threads(threads).with_build(source.build());
        let (sender, freed) = channel();
        loader.register(&[], move |_| Ok(TellsItsEnd(sender.clone())));
        drop(loader.load_as::<TellsItsEnd>(name).unwrap());
        assert!(loader.snapshot().is_empty());
        if threads == 0 {
            assert!(freed.try_recv().is_err());
            loader.update(1);
        }
        let by = freed.recv_timeout(Duration::from_secs(60)).unwrap();
        assert_eq!(by == thread::current().id(), freed_at_once || threads == 0);
    }
}

#[test]
fn reading_a_mapped_bundles_assets_one_by_one_opens_it_once() {
    struct Counting(FolderSource, Sender<()>);
    impl Source for Counting {
        fn open(&self, file: &str) -> std::io::Result<SourceFile> {
            if file.ends_with(".bale") {
                self.1.send(()).unwrap();
            }
            self.0.open(file)
        }
    }
    let (out, (sender, opens)) = (tempfile::tempdir().unwrap(), channel());
    TestBuild::new().asset("a", noise(1, 99_000)).in_bundle("both").asset("b", "").in_bundle("both").write(out.path());
    let loader = Loader::new(Build::from_source(Counting(FolderSource::new(out.path()), sender)).unwrap());
    for name in ["a", "b"] {
        loader.load(name).unwrap();
        loader.stream(name).unwrap();
    }
    assert_eq!(opens.try_iter().count(), 1);
}
