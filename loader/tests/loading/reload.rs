use baler_loader::testing::TestBuild;
use baler_loader::{ErrorKind, Loader, MountId};

use crate::{events, text, two_levels};

#[test]
fn a_reload_names_what_changed_and_its_dependents() {
    let build = two_levels().asset("world", "").needs("a").asset("same", "");
    let source = build.clone().asset("old", "").source();
    let loader = source.loader();
    assert!(loader.reload().unwrap().is_empty());
    source.publish(&build.asset("c", "repainted").asset("new", ""));
    let changes = loader.reload().unwrap();
    assert_eq!([&changes.added, &changes.removed, &changes.changed], [&["new"], &["old"], &["c"]]);
    assert_eq!(changes.dependents, ["a", "b", "world"]);
    assert!(changes.affects("world") && !changes.affects("same"));
    assert!(loader.reload().unwrap().is_empty());
}

#[test]
fn live_handles_keep_their_bytes_and_unchanged_assets_are_not_read_again() {
    let source = two_levels().source();
    let loader = source.loader();
    let (a, b) = (loader.load("a").unwrap(), loader.load("b").unwrap());
    source.publish(&two_levels().asset("a", "edited"));
    assert_eq!(text(&loader, "a"), "level a");
    loader.reload().unwrap();
    assert_eq!((a.bytes(), a.is_stale(), b.is_stale()), (&b"level a"[..], true, false));
    assert_eq!(text(&loader, "a"), "edited");
    assert_eq!(source.opens("c"), 1);
}

#[test]
fn changes_follow_variants_and_overlays() {
    let base = two_levels().asset("pt/t", "1").variant("t", &["locale=pt"]).asset("menu", "").needs("t");
    let loader = base.loader();
    loader.set_variants(["pt"]);
    loader.mount(TestBuild::new().asset("c", "modded").asset("dlc", "").needs("menu").build(), 1);
    let changes = loader.switch(MountId::BASE, base.asset("pt/t", "2").asset("c", "hidden").build()).unwrap();
    assert_eq!([changes.changed, changes.dependents], [["pt/t", "t"], ["dlc", "menu"]]);
}

#[test]
fn switching_a_mount_that_is_gone_is_an_error() {
    let loader = two_levels().loader();
    loader.unmount(MountId::BASE);
    assert_eq!(loader.switch(MountId::BASE, two_levels().build()).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_build_in_use_keeps_its_files_until_the_loader_moves_on() {
    let out = tempfile::tempdir().unwrap();
    let count = |folder: &std::path::Path| baler_manifest::format::list(&folder.join("bundles")).len();
    let retired = baler_manifest::format::state_folders(out.path()).next().unwrap().join("retired");
    let bundle_files = || [count(out.path()), count(&retired)];
    two_levels().write(out.path());
    let loader = Loader::open(out.path()).unwrap();
    let edited = two_levels().asset("c", "repainted");
    edited.write(out.path());
    assert_eq!((text(&loader, "c"), bundle_files()), ("texture".into(), [3, 1]));
    loader.reload().unwrap();
    edited.write(out.path());
    assert_eq!((text(&loader, "c"), bundle_files()), ("repainted".into(), [3, 0]));
}

#[test]
fn a_replaced_single_file_is_seen_only_on_reload() {
    let work = tempfile::tempdir().unwrap();
    let (out, file) = (work.path().join("out"), work.path().join("game.baler"));
    two_levels().write_single_file(&out, &file);
    let loader = Loader::open(&file).unwrap();
    two_levels().asset("c", "repainted").write_single_file(&out, &file);
    assert_eq!(text(&loader, "c"), "texture");
    assert_eq!(loader.reload().unwrap().changed, ["c"]);
    assert_eq!(text(&loader, "c"), "repainted");
}

#[test]
fn a_mapped_bundle_does_not_keep_a_replaced_build_in_use() {
    let version = |seed| TestBuild::new().asset("mapped", baler_loader::testing::noise(seed, 100_000));
    for held_over_the_reload in [false, true] {
        let out = tempfile::tempdir().unwrap();
        version(1).write(out.path());
        let loader = Loader::open(out.path()).unwrap();
        let held = Some(loader.load("mapped").unwrap()).filter(|_| held_over_the_reload);
        version(2).write(out.path());
        loader.reload().unwrap();
        drop(held);
        version(2).write(out.path());
        assert_eq!(std::fs::read_dir(out.path().join("bundles")).unwrap().count(), 1);
        let state = baler_manifest::format::state_folders(out.path()).next().unwrap();
        assert_eq!(baler_manifest::format::list(&state.join("retired/bundles")).len(), 0);
    }
}

#[test]
fn a_bundle_that_is_read_before_and_after_a_reload_is_resident_from_each_build() {
    let build = |b| TestBuild::new().asset("a", "a").in_bundle("both").asset("b", b).in_bundle("both");
    let source = build("old").source();
    let loader = source.loader();
    let a = loader.load("a").unwrap();
    source.publish(&build("new"));
    loader.reload().unwrap();
    let b = loader.load("b").unwrap();
    let bundles: Vec<_> = loader.snapshot().bundles.into_iter().map(|bundle| (bundle.name, bundle.count)).collect();
    assert_eq!(bundles, [("both".to_owned(), 1), ("both".to_owned(), 1)]);
    drop(a);
    assert_eq!(events(&loader), ["+both", "+both", "-both"]);
    drop(b);
    assert_eq!(events(&loader), ["-both"]);
}

#[test]
fn changes_name_addresses() {
    let build = two_levels().asset("a", "level a").address("first").asset("c", "texture").address("stone");
    let loader = build.loader();
    loader.mount(TestBuild::new().asset("dlc", "").needs("first").build(), 1);
    let changes = loader.switch(MountId::BASE, build.asset("c", "repainted").build()).unwrap();
    assert_eq!(changes.changed, ["c", "stone"]);
    assert_eq!(changes.dependents, ["a", "b", "dlc", "first"]);
}

#[test]
fn a_change_of_letter_case_is_a_change() {
    let loader = TestBuild::new().asset("Wall", "stone").loader();
    let changes = loader.switch(MountId::BASE, TestBuild::new().asset("wall", "stone").build()).unwrap();
    assert_eq!([changes.removed, changes.added], [["Wall"], ["wall"]]);
}

#[test]
fn a_load_after_a_reload_has_the_new_facts_of_unchanged_content() {
    let edits: [fn(TestBuild) -> TestBuild; 3] = [|c| c.address("stone"), |c| c.label("art"), |c| c.mentions("a")];
    for edit in edits {
        let loader = two_levels().loader();
        let held = loader.load("c").unwrap();
        assert!(loader.switch(MountId::BASE, edit(two_levels()).build()).unwrap().affects("c") && held.is_stale());
        let again = loader.load("c").unwrap();
        let asset = again.info().asset();
        assert_eq!(asset.addresses().len() + asset.labels().len() + asset.weak_dependencies().len(), 1);
    }
}
