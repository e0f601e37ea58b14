//! Where a `[[scanners]]` table looks for what it has found.

use baler::Builder;
use baler::WarningKind::MissingReference;

use crate::case::Case;

fn rule(body: &str) -> Case {
    Case::new().text("baler.toml", format!("[[scanners]]\ninclude = '**/*.map'\n{body}"))
}

cases! {
    paths_are_tried_in_order: rule(r"pattern = 'spawn (\w+)'
            paths = ['db/npc/{1}.def', 'db/**/{1}.def']")
        .text("maps/cave.map", "spawn rat\nspawn boss\nspawn nobody\n")
        .leaves(&["db/story/rat.def", "other/nobody.txt"])
        .strong("maps/cave.map", &["db/npc/rat.def", "db/story/act1/boss.def"])
        .warns(MissingReference, "maps/cave.map:3: refers to `db/npc/nobody.def`");

    a_template_may_use_several_groups_and_go_up: rule(r"pattern = '(\w+)/(\w+)'
            paths = '{folder}/../{1}s/{2}.png'
            optional = true")
        .text("a/maps/cave.map", "tile/rock\ntile/none")
        .strong("a/maps/cave.map", &["a/tiles/rock.png"]);

    a_search_takes_the_nearest_and_ships_all_that_tie: rule("paths = '**/{1}'")
        .text("a/maps/cave.map", "icon.png sky.png")
        .leaves(&["b/art/icon.png"])
        .strong("a/maps/cave.map", &["a/art/icon.png"])
        .weak("a/maps/cave.map", &["b/sky.png", "c/sky.png"]);

    a_leading_slash_is_not_beside_the_file: rule("paths = ['{folder}/{1}', 'data/{1}']")
        .text("m/cave.map", "/a.png /top.png b.png")
        .leaves(&["m/a.png", "data/b.png"])
        .strong("m/cave.map", &["data/a.png", "top.png", "m/b.png"]);

    with_no_pattern_each_string_that_names_a_file_counts: rule("weak = ['**/*.map']")
        .text("m/cave.map", "image: my hero.png\n(music \"songs/A Tune (live).ogg\") play a.wav b.wav, 1.5\n\
            next='two.map' x={c.scn.dat} gone.png https://example.org/d.png e.png.old")
        .leaves(&["m/hero.png", "d.png", "m/e.png"])
        .strong("m/cave.map", &["m/my hero.png", "songs/A Tune (live).ogg", "a.wav", "m/b.wav", "m/c.scn.dat"])
        .weak("m/cave.map", &["m/two.map"]);

    an_extension_may_be_left_out: rule("paths = ['sfx/{1}.ogg', 'sfx/{1}.wav']")
        .text("cave.map", "sound = door\nsound = \"big bang\"")
        .strong("cave.map", &["sfx/door.ogg", "sfx/big bang.wav"]);

    above_takes_the_nearest_and_a_package_overrides_it: rule("paths = '{above}/art/{1}'")
        .text("b/maps/cave.map", "own.png top.png a|art/lent.png")
        .leaves(&["a/art/own.png", "art/own.png", "b/art/lent.png"])
        .strong("b/maps/cave.map", &["b/art/own.png", "art/top.png", "a/art/lent.png"]);

    ties_may_name_nothing_and_files_may_be_excluded: rule("paths = '**/{1}'\nties = false\nexclude = 'old/**'")
        .text("cave.map", "icon.png sky.png")
        .text("old/cave.map", "icon.png")
        .leaves(&["b/sky.png", "c/sky.png"])
        .strong("cave.map", &["art/icon.png"]);

    comments_and_working_files_are_no_guess: rule("comments = false\n[[roots]]\ninclude = '*.blend'")
        .text("a.map", "# x.png\n#include b.map\n; x.png\n/* x.png\nx.png */ \"a // b\" a.png // x.png\nfrom a.blend")
        .text("b.map", "<a><!-- x.png --><b c='b.png'/></a>")
        .leaves(&["x.png", "a.blend"])
        .strong("a.map", &["a.png", "b.map"])
        .strong("b.map", &["b.png"]);

    a_blank_or_a_range_stands_for_numbered_files: rule("")
        .text("a.map", "a%02d.png b_{0}.png 'c' .. i .. '.png' d[1~2].png e##.png")
        .leaves(&["a.png", "ab1.png", "d3.png", "old/a03.png"])
        .strong("a.map", &["a01.png", "a02.png", "b_0.png", "c7.png", "d1.png", "d2.png", "e10.png"]);

    a_match_may_be_an_address: rule("pattern = 'use (\\w+)'\n[[roots]]\ninclude = 'items/*'\naddress = 'item_{stem}'")
        .text("cave.map", "use item_key")
        .strong("cave.map", &["items/key.def"]);

    a_missing_file_that_lies_elsewhere_is_named: Case::new()
        .text("a.mtl", "map_Kd wood.png")
        .leaves(&["art/wood.png"])
        .warns(MissingReference, "is not in the project; `art/wood.png` has that name");
}

#[test]
fn a_rule_with_no_pattern_leaves_known_formats_alone() {
    Case::new()
        .text("baler.toml", "[[scanners]]\ninclude = '*.json'")
        .text("sheet.json", r#"{"frames": [], "meta": {"image": "a.png", "note": "b.png"}}"#)
        .text("own.json", r#"{"art": "b.png"}"#)
        .strong("sheet.json", &["a.png"])
        .strong("own.json", &["b.png"])
        .check();
}

#[test]
fn a_file_that_is_left_out_is_warned_of_with_the_cause() {
    let case = Case::new()
        .text("baler.toml", "[build]\nexclude = 'old/**'")
        .text("a.mtl", "map_Kd old/a.png\nmap_Ks raw/b.png\nbump .c.png")
        .leaves(&["old/a.png", "raw/b.png", "raw/.gdignore", ".c.png"]);
    let messages: Vec<_> = case.build().warnings.into_iter().map(|warning| warning.message).collect();
    assert_eq!(
        messages,
        [
            "refers to `old/a.png`, which is left out by `old/**` in `exclude`",
            "refers to `raw/b.png`, which is left out by `raw/.gdignore`",
            "refers to `.c.png`, which is left out by the rule for names that start with a dot",
        ]
    );
}

#[test]
fn each_root_may_have_a_label_of_its_own() {
    let settings = "[[roots]]\ninclude = 'maps/*'\nlabels = ['level-{stem}', 'levels']";
    let built = Case::new().text("baler.toml", settings).leaves(&["maps/a.map", "maps/b.map"]).build();
    assert_eq!(Vec::from_iter(built.manifest.labels()), ["level-a", "level-b", "levels"]);
    assert_eq!(Vec::from_iter(built.manifest.labelled("level-b").map(|asset| asset.path())), ["maps/b.map"]);
}

#[test]
fn a_rule_that_cannot_work_is_refused() {
    for (body, cause) in [
        ("paths = 'db/{id}.def'", "`{id}` is not one of"),
        ("paths = 'db/rat.def'", "needs a `{1}`"),
        ("paths = 'db/*/{1}'", "the only wildcard"),
        ("paths = '{2}'", "no such group"),
        ("paths = '{1}'\nrelative_to = 'file'", "`paths` or `relative_to`"),
        ("optional = false", "cannot be false"),
        ("weak = 'yes'", "expected true, false"),
        ("[[roots]]\ninclude = 'a'\nlabels = 'level-{steam}'", "`{steam}` is not one of"),
    ] {
        let (project, out) = (rule(body).write(), tempfile::tempdir().unwrap());
        let error = Builder::new(project.path()).build(out.path()).unwrap_err().to_string();
        assert!(error.contains(cause), "{body}: {error}");
    }
}
