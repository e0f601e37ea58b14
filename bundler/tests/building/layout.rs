//! Small graphs, and the bundles that they must give.

use std::collections::BTreeSet;

use baler::{Manifest, Strategy};
use baler_loader::Loader;
use baler_manifest::BundleKind;

use crate::STRATEGIES;
use crate::support::{Project, files, layout, noise};

fn under(project: &Project, strategy: Strategy) -> Manifest {
    project.builder().strategy(strategy).build(project.out()).unwrap().manifest
}

fn needs(manifest: &Manifest, asset: &str) -> Vec<String> {
    manifest.asset(asset).unwrap().all_dependencies().map(|asset| asset.path().to_owned()).collect()
}

#[test]
fn a_shared_asset_gets_a_bundle_that_both_referrers_depend_on() {
    let report = Project::graph("cube>mat cylinder>mat").build();
    assert_eq!(layout(&report.manifest), "cube | cylinder | mat");
    let dependents: Vec<_> = report.manifest.bundle("mat").unwrap().dependents().map(|it| it.name()).collect();
    assert_eq!(dependents, ["cube", "cylinder"]);
    assert_eq!(report.bytes_saved, "mat\n".len() as u64);
}

#[test]
fn a_chain_is_one_bundle_unless_each_asset_gets_its_own() {
    let project = Project::graph("r>a>b>c");
    assert_eq!(layout(&project.build().manifest), "a b c r");
    assert_eq!(layout(&under(&project, Strategy::InDegree)), "a b c r");
    assert_eq!(layout(&under(&project, Strategy::PerAsset)), "a | b | c | r");
}

#[test]
fn a_diamond_under_one_root_splits_only_by_in_degree() {
    let project = Project::graph("r>m1>t r>m2>t");
    assert_eq!(layout(&project.build().manifest), "m1 m2 r t");
    assert_eq!(layout(&under(&project, Strategy::InDegree)), "m1 m2 r | t");
}

#[test]
fn an_edge_that_a_longer_path_implies_makes_nothing_shared() {
    let project = Project::graph("a>b>t a>t");
    project.settings("[[roots]]\ninclude = ['a.ref', 'b.ref']");
    for strategy in [Strategy::InDegree, Strategy::Shared] {
        assert_eq!(layout(&under(&project, strategy)), "a | b t");
    }
}

#[test]
fn a_thousand_textures_with_the_same_referrers_are_one_bundle() {
    let project = Project::graph(&(0..1000).map(|i| format!("p1>t{i} p2>t{i} ")).collect::<String>());
    for strategy in [Strategy::InDegree, Strategy::Shared] {
        let manifest = under(&project, strategy);
        assert_eq!(manifest.bundles().len(), 3);
        assert!(manifest.asset("t0.ref").unwrap().bundle().is_merged());
    }
}

#[test]
fn a_cycle_is_one_bundle_that_loads_whole_and_closes() {
    let project = Project::graph("a>b>c>a");
    for strategy in STRATEGIES {
        let manifest = under(&project, strategy);
        assert_eq!(layout(&manifest), "a b c");
        assert_eq!(manifest.assets().filter(|asset| asset.is_root()).count(), 1);
    }
    let loader = Loader::open(project.out()).unwrap();
    let handle = loader.load("b.ref").unwrap();
    assert_eq!(loader.snapshot().assets.len(), 3);
    drop(handle);
    assert!(loader.snapshot().bundles.is_empty());
}

#[test]
fn identical_large_files_under_different_roots_are_stored_once() {
    let project = Project::new();
    let bytes = noise(1, 100_000);
    project.write("a.bin", &bytes).write("b.bin", &bytes).write("x.ref", "> a.bin").write("y.ref", "> b.bin");
    for strategy in STRATEGIES {
        assert!(project.builder().strategy(strategy).build(project.out()).unwrap().bytes_out < 102_000);
        let loader = Loader::open(project.out()).unwrap();
        assert!(["a.bin", "b.bin"].iter().all(|name| loader.load(name).unwrap().bytes() == &bytes[..]));
    }
}

#[test]
fn identical_small_files_are_stored_once_in_a_bundle() {
    let project = Project::new();
    (0..50).for_each(|i| _ = project.write(&format!("{i}.bin"), noise(1, 4000)));
    assert!(project.build().bytes_out < 8000);
}

#[test]
fn identical_models_keep_their_own_textures() {
    let project = Project::new();
    let model = format!(r#"{{"asset": {{"version": "2.0"}}, "images": [{{"uri": "t.png"}}]{}}}"#, " ".repeat(5000));
    for (colour, seed) in [("red", 1), ("blue", 2)] {
        project.write(&format!("{colour}/m.gltf"), &model).write(&format!("{colour}/t.png"), noise(seed, 5000));
    }
    let manifest = project.build().manifest;
    assert_eq!(layout(&manifest), "blue/m.gltf blue/t.png | red/m.gltf red/t.png");
    assert_eq!(needs(&manifest, "red/m.gltf"), ["red/t.png"]);
}

#[test]
fn weak_targets_ship_as_roots_and_do_not_load() {
    let project = Project::graph("menu~one~two~one menu~two one>art1 two>art2 unused>art1");
    project.settings("[build]\nunreferenced = 'skip'\n[[roots]]\ninclude = 'menu.ref'");
    let manifest = project.build().manifest;
    assert_eq!(layout(&manifest), "art1 one | art2 two | menu");
    let roots: Vec<_> = manifest.assets().filter(|asset| asset.is_root()).map(|asset| asset.path()).collect();
    assert_eq!(roots, ["menu.ref", "one.ref", "two.ref"]);
    assert_eq!(needs(&manifest, "one.ref"), ["art1.ref"]);
    assert!(manifest.bundles().all(|bundle| bundle.dependencies().len() == 0));
}

#[test]
fn five_thousand_labelled_icons_make_a_few_bundles() {
    let project = Project::new();
    (0..5000).for_each(|i| _ = project.write(&format!("icons/{i}.png"), noise(i, 500)));
    project.write("other.png", "x").settings("[[roots]]\ninclude = 'icons/*'\nlabels = ['icons']");
    let manifest = project.build().manifest;
    assert_eq!(manifest.labelled("icons").len(), 5000);
    assert!((4..=7).contains(&manifest.bundles().len()), "{manifest:?}");
    assert_eq!(manifest.asset("other.png").unwrap().bundle().assets().len(), 1);
}

#[test]
fn loose_assets_stay_with_their_folders() {
    let project = Project::new();
    for (folder, i) in ["a", "b/x", "b/y", "c"].into_iter().flat_map(|folder| (0..3).map(move |i| (folder, i))) {
        project.write(&format!("{folder}/{i}"), format!("{folder:>9}{i}"));
    }
    project.settings("[build]\nmax_bundle_size = 70");
    let expected = "a/0 a/1 a/2 | b/x/0 b/x/1 b/x/2 b/y/0 b/y/1 b/y/2 | c/0 c/1 c/2";
    assert_eq!(layout(&project.build().manifest), expected);
}

#[test]
fn a_files_alternatives_share_no_bundle() {
    let project = Project::new();
    for name in ["hit.ogg", "hit.MP3", "jump.ogg", "jump.MP3", "hero.png", "hero@2x.png", "hit.png", "notes.txt"] {
        project.write(name, name);
    }
    let expected = "hero.png | hero@2x.png | hit.MP3 jump.MP3 | hit.ogg jump.ogg | hit.png notes.txt";
    assert_eq!(layout(&project.build().manifest), expected);

    project.settings("[[references]]\nfrom = 'notes.txt'\nto = '*.{ogg,mp3,png}'");
    assert_eq!(layout(&under(&project, Strategy::Web)), expected);
}

#[test]
fn web_packs_only_small_loose_files_of_one_folder_and_type_unless_a_label_loads_them() {
    let project = Project::new();
    for (seed, name) in (0..).zip(["a/1.bin", "a/2.bin", "a/3.txt", "a/large.bin", "b/1.bin", "c/x1.ogg", "c/x2.mp3"]) {
        project.write(name, noise(seed, if name.contains("large") { 20_000 } else { 100 }));
    }
    let expected = "a/1.bin a/2.bin | a/3.txt | a/large.bin | b/1.bin | c/x1.ogg | c/x2.mp3";
    assert_eq!(layout(&under(&project, Strategy::Web)), expected);
    project.settings("[[roots]]\ninclude = '**'\nlabels = 'all'");
    let expected = "a/1.bin a/2.bin a/3.txt a/large.bin b/1.bin | c/x1.ogg | c/x2.mp3";
    assert_eq!(layout(&under(&project, Strategy::Web)), expected);

    let project = Project::new();
    (0..40).for_each(|seed| _ = project.write(&format!("{seed}.bin"), noise(seed, 10_000)));
    assert!(under(&project, Strategy::Web).bundles().all(|bundle| bundle.source_size() <= 64 << 10));
}

#[test]
fn what_a_pinned_asset_refers_to_stays_out_of_its_referrers_bundles() {
    let project = Project::graph("p1>m1>t1 p1>t1 p1>own p2>m2>t2");
    project.settings("[[groups]]\nname = 'materials'\ninclude = 'm*'");
    for strategy in [Strategy::Shared, Strategy::Compact] {
        let manifest = under(&project, strategy);
        assert_eq!(layout(&manifest), "m1 m2 | own p1 | p2 | t1 | t2");
        assert_eq!(manifest.bundle("materials").unwrap().kind(), BundleKind::Group);
    }
}

#[test]
fn an_asset_between_two_members_of_a_group_joins_it() {
    let project = Project::graph("r>m1>between>m2>t");
    project.settings("[[groups]]\nname = 'materials'\ninclude = 'm*'");
    assert_eq!(layout(&project.build().manifest), "between m1 m2 | r | t");
}

#[test]
fn groups_that_force_a_cycle_are_an_error_that_shows_it() {
    let project = Project::graph("d1/model>d2/mat>d1/tex");
    project.settings("[[groups]]\nname = 'one'\ninclude = 'd1/'\n[[groups]]\nname = 'two'\ninclude = 'd2/'");
    let message = project.failure();
    assert!(message.contains("`d1/model.ref` (group `one`) -> `d2/mat.ref` (group `two`)"), "{message}");
    assert!(message.contains("`d2/mat.ref` (group `two`) -> `d1/tex.ref` (group `one`)"), "{message}");
}

#[test]
fn a_raw_asset_is_a_plain_file_of_its_own() {
    let project = Project::new();
    let film = vec![7; 3_000_000];
    project.write("intro.webm", &film).write("intro.webm.meta", "guid: 1").write("copy.webm", &film);
    project.write("menu.ref", "> intro.webm").settings("[[groups]]\nname = 'video'\ninclude = '*.webm'\nraw = true");
    assert_eq!(layout(&project.build().manifest), "copy.webm | intro.webm | intro.webm.meta | menu");
    let plain = files(&project.out()).into_iter().filter(|(name, bytes)| name.ends_with(".webm") && *bytes == film);
    assert_eq!(plain.count(), 2);
    assert_eq!(Loader::open(project.out()).unwrap().load("intro.webm").unwrap().bytes(), &film[..]);
}

#[test]
fn a_raw_asset_in_a_cycle_is_an_error() {
    let project = Project::graph("a>b>a");
    project.settings("[[groups]]\nname = 'plain'\ninclude = 'a.ref'\nraw = true");
    assert!(project.failure().contains("`a.ref` (group `plain`) -> `b.ref` -> `a.ref`"));
}

#[test]
fn awkward_names_give_distinct_bundles_and_url_safe_files() {
    let project = Project::new();
    let names =
        ["a/b.png", "a.b.png", "a b.png", "a#b.png", "a%b.png", "a.b.jpg", "地図.png", "世界.png", "no-extension"];
    names.iter().for_each(|name| _ = project.write(name, "the same"));
    let manifest = under(&project, Strategy::PerAsset);
    assert_eq!(manifest.bundles().map(|it| it.name().to_lowercase()).collect::<BTreeSet<_>>().len(), names.len());
    let files: Vec<String> = files(&project.out().join("bundles")).into_keys().collect();
    assert_eq!(files.len(), names.len());
    assert!(files.iter().all(|file| file.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b))));
    assert!(files.iter().all(|file| file.ends_with(".bale")));
}

#[test]
fn editing_a_leaf_changes_only_its_bundle_and_the_manifest() {
    let project = Project::graph("a>b>c");
    under(&project, Strategy::PerAsset);
    let before = files(&project.out());
    project.write("c.ref", "edited");
    let manifest = under(&project, Strategy::PerAsset);
    let mut changed = files(&project.out());
    changed.retain(|name, bytes| before.get(name) != Some(bytes));
    let changed: Vec<String> = changed.into_keys().collect();
    assert!(changed[0].starts_with("bundles/c-"), "{changed:?}");
    assert_eq!(changed[1..], ["current.baler".to_owned(), format!("manifests/{}.manifest", manifest.hash())]);
}

#[test]
fn cuts_stay_put_when_a_file_is_added() {
    let project = Project::new();
    (0..400).for_each(|i| _ = project.write(&format!("t/{i}.bin"), noise(i, 100)));
    project.write("level", "x").settings("[build]\nmax_bundle_size = 2000\n[[references]]\nfrom = 'level'\nto = 't'");
    let bundles = project.build().bundles;
    assert!((21..=41).contains(&bundles), "{bundles}");
    for i in 0..20 {
        project.write(&format!("t/{}a.bin", i * 19), noise(1000 + i, 100));
        let written = project.build().bundles_written;
        assert!(written <= 3, "{written} of {bundles} bundles changed");
    }
}

#[test]
fn compact_spends_its_allowance_on_the_cheapest_merges() {
    let project = Project::graph("r1>small1 r2>small1 r2>small2 r3>small2");
    for root in ["r1", "r2", "r3"] {
        let text = std::fs::read_to_string(project.path(&format!("{root}.ref"))).unwrap();
        project.write(&format!("{root}.ref"), text + &"x".repeat(1000));
    }
    assert_eq!(layout(&under(&project, Strategy::Compact)), "r1 | r2 | r3 | small1 small2");
    project.settings("[build]\nmax_over_fetch = '0%'");
    assert_eq!(layout(&under(&project, Strategy::Compact)), "r1 | r2 | r3 | small1 | small2");
}

#[test]
fn web_joins_what_the_same_labels_need_and_nothing_else() {
    let project = Project::graph("a1>m1 a2>m2 a2>t both1>m3 both2>m4 b1>m5 b1>t x>m6 y>m7");
    let labels = "[[roots]]\ninclude = ['a?.ref', 'both*']\nlabels = 'a'\n[[roots]]\ninclude = 'b*'\nlabels = 'b'";
    project.settings(labels);
    assert_eq!(layout(&under(&project, Strategy::Web)), "a1 a2 m1 m2 | b1 m5 | both1 both2 m3 m4 t | m6 x | m7 y");
    project.write("y.ref", "> m7.ref\n> m1.ref");
    assert_eq!(under(&project, Strategy::Web).asset("m1.ref").unwrap().bundle().assets().count(), 1);
    project.settings(&format!("[build]\nmax_bundle_size = 20\n{labels}"));
    assert!(under(&project, Strategy::Web).bundles().all(|it| it.assets().count() == 1 || it.source_size() <= 20));
}

#[test]
fn a_chain_100_000_deep_builds_under_each_strategy() {
    let project = Project::graph("0");
    for i in 0..100_000 {
        std::fs::write(project.path(&format!("{i}.ref")), format!("> {}.ref", (i + 1).min(99_999))).unwrap();
    }
    for strategy in STRATEGIES.into_iter().rev() {
        assert_eq!(under(&project, strategy).asset("0.ref").unwrap().all_dependencies().len(), 99_999);
    }
}

#[test]
fn a_million_references_build_under_each_strategy() {
    let project = Project::new();
    (0..1000)
        .for_each(|i| _ = project.write(&format!("p/{i}"), format!("p{i}")).write(&format!("t/{i}"), format!("t{i}")));
    project.settings("[[references]]\nfrom = 'p'\nto = 't'");
    let bundles = STRATEGIES.map(|strategy| under(&project, strategy).bundles().len());
    assert_eq!(bundles[..3], [2000, 1001, 1001]);
    assert!(bundles[3] < 1001);
}

#[test]
fn no_assets_and_only_empty_files_are_valid_builds() {
    let project = Project::new();
    assert_eq!((project.build().bundles, project.run("verify out").status.code()), (0, Some(0)));
    project.write("a", "").write("b/c.ref", "");
    assert_eq!((project.build().assets, project.run("verify out").status.code()), (2, Some(0)));
    assert!(Loader::open(project.out()).unwrap().load("b/c.ref").unwrap().bytes().is_empty());
}

#[test]
#[ignore = "needs a real Unity project in BALER_UNITY_PROJECT"]
fn a_real_unity_project_builds_with_its_materials_in_a_group() {
    let scratch = Project::new();
    scratch.settings("[[groups]]\nname = 'materials'\ninclude = '**/*.mat'");
    for strategy in STRATEGIES {
        let builder = baler::Builder::new(std::env::var("BALER_UNITY_PROJECT").unwrap()).strategy(strategy);
        let manifest = builder.config(scratch.path("baler.toml")).build(scratch.out()).unwrap().manifest;
        let materials: Vec<_> = manifest.assets().filter(|asset| asset.path().ends_with(".mat")).collect();
        assert!(materials.len() > 10 && materials.iter().all(|it| it.bundle().name().starts_with("materials")));
        assert!(manifest.bundles().all(|bundle| bundle.all_dependencies().all(|it| it.depth() < bundle.depth())));
    }
}

#[test]
fn the_pieces_of_a_group_keep_their_names_when_a_namesake_is_added() {
    let project = Project::new();
    (0..20).for_each(|i| _ = project.write(&format!("m{i}/albedo.png"), noise(i, 100)));
    project.settings("[build]\nmax_bundle_size = 150\n[[groups]]\nname = 'textures'\ninclude = '**/*.png'").build();
    assert_eq!(project.write("m10a/albedo.png", noise(99, 100)).build().bundles_written, 1);
}
