//! Builds that Git dates and places in a history. `.ci/recipes` runs these, since they need Git.

use std::process::Command;

use crate::studio::Studio;
use crate::support::files;

fn git(studio: &Studio, day: u64, arguments: &str) {
    let mut git = Command::new("git");
    git.current_dir(studio.beside("project")).args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
    git.env("GIT_COMMITTER_DATE", format!("{} +0000", 1_700_000_000 + day * 86_400));
    let output = git.args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// Commits the project as it is, tags it, and builds it into `vDAY`.
fn commit(studio: &Studio, day: u64) {
    for arguments in ["add -A", "commit -m edit", &format!("tag v{day}")] {
        git(studio, day, arguments);
    }
    studio.succeeds(&format!("build project -o v{day}"));
}

/// It has published two commits, of which the second edited `a.txt`.
fn live_game() -> Studio {
    let studio = Studio::new("");
    git(&studio, 0, "init");
    for day in [1, 2] {
        studio.write("a.txt", day.to_string());
        commit(&studio, day);
        studio.publish(&format!("v{day}"));
    }
    studio
}

#[test]
#[ignore = "needs Git"]
fn a_commit_gives_the_same_build_each_time_and_an_old_one_stays_old() {
    let studio = live_game();
    studio.succeeds("build project -o again");
    assert!(files(&studio.beside("v2")) == files(&studio.beside("again")));
    assert_eq!(studio.publish("again")["release"]["commit"].as_str().unwrap().len(), 40);

    git(&studio, 3, "checkout v1");
    studio.succeeds("build project -o old --strategy per-asset");
    studio.is_refused("older", "publish old --to site");
    studio.write("b.txt", "an edit to an old commit").succeeds("build project -o old");
    studio.is_refused("older", "publish old --to site --allow uncommitted");
}

#[test]
#[ignore = "needs Git"]
fn a_fix_on_an_old_tag_is_refused_until_it_is_merged() {
    let studio = live_game();
    git(&studio, 3, "checkout v1");
    studio.write("b.txt", "fixed");
    commit(&studio, 3);
    studio.is_refused("older", "publish v3 --to site");

    git(&studio, 4, "merge --no-commit v2");
    commit(&studio, 4);
    studio.publish("v4");
    assert_eq!((studio.plays("player", ""), studio.cat("player", "b.txt")), (2, "fixed".to_owned()));
}

#[test]
#[ignore = "needs Git"]
fn a_fix_on_a_commit_that_the_channel_never_had_is_refused_too() {
    let studio = live_game();
    for (day, name) in [(3, "b.txt"), (4, "c.txt")] {
        studio.write(name, "later");
        commit(&studio, day);
    }
    studio.publish("v4");
    studio.publish("v4 --channel new");
    studio.publish("v2 --channel old");
    git(&studio, 5, "checkout v3");
    studio.write("d.txt", "fixed");
    commit(&studio, 5);
    for has_history in [true, false] {
        if !has_history {
            std::fs::remove_dir_all(studio.path(".git")).unwrap();
        }
        studio.is_refused("older", "publish v5 --to site");
        studio.is_refused("older", "publish v5 --to site --channel new");
    }
}

#[test]
#[ignore = "needs Git"]
fn what_an_engine_generates_is_no_edit() {
    let studio = live_game();
    studio.write("project.godot", "").write("a.png", "");
    commit(&studio, 3);
    studio
        .write("a.png.import", "[remap]\npath=\"res://.godot/imported/a.ctex\"\n")
        .write(".godot/imported/a.ctex", "");
    studio.write("words.en.translation", "");
    assert_eq!(studio.json("build project -o v3")["uncommitted"], false);
}

#[test]
#[ignore = "needs Git"]
fn a_revert_and_a_fix_that_was_picked_from_another_branch_are_published() {
    let studio = live_game();
    for (day, text) in [(3, "event"), (4, "over"), (5, "event")] {
        ["b.txt", "c.txt", "d.txt"].iter().for_each(|name| _ = studio.write(name, text));
        commit(&studio, day);
        studio.publish(&format!("v{day}"));
    }
    studio.write("a.txt", "6");
    commit(&studio, 6);
    studio.publish("v6");
    git(&studio, 7, "checkout v5");
    studio.write("a.txt", "6").write("e.txt", "new");
    commit(&studio, 7);
    studio.publish("v7");
}

#[test]
#[ignore = "needs Git"]
fn edits_that_are_not_committed_are_refused_and_do_not_hold_their_commit_back() {
    let studio = live_game();
    studio.write("a.txt", "3");
    commit(&studio, 3);
    assert_eq!(studio.json("build project -o v3")["uncommitted"], false);
    for stray in ["b.txt", "untracked.txt"] {
        studio.write(stray, "debug");
        assert_eq!(studio.json("build project -o edited")["uncommitted"], true);
        studio.is_refused("uncommitted", "publish edited --to site");
        git(&studio, 3, "checkout .");
    }
    studio.publish("edited --allow uncommitted");
    studio.is_refused("older", "publish v3 --to site");
    studio.signs("rollback site");
    studio.publish("v3");
    assert_eq!(studio.plays("player", ""), 3);
}
