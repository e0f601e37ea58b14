//! A build says what it is, so that the wrong one reaches neither a channel nor a player.

use std::fs;

use crate::studio::{Studio, update};
use crate::support::said;

const NAMED: &str = "[game]\nname = 'Moss'";
const LABELLED: &str = "[[roots]]\ninclude = 'a.txt'\nlabels = 'base'\n[[roots]]\ninclude = 'b.txt'\nlabels = 'dlc'";

#[test]
fn an_old_job_that_runs_again_publishes_nothing() {
    let studio = Studio::new("");
    studio.release(1, "");
    studio.release(3, "");
    // Neither building it again, nor its never having been published, makes it newer.
    studio.build_of(1, "again", "").is_refused("older", "publish again --to site");
    studio.build_of(2, "skipped", "").needs_allowing("older", "publish skipped --to site");
}

#[test]
fn without_a_repository_the_clock_and_the_channels_history_order_builds() {
    let studio = Studio::new("");
    for (text, out) in [("1", "one"), ("2", "two"), ("3", "three"), ("1", "one-again")] {
        studio.write("a.txt", text).succeeds(&format!("build project -o {out}"));
    }
    studio.publish("one");
    studio.publish("three");
    studio.is_refused("older", "publish two --to site");
    studio.is_refused("older", "publish one-again --to site");
}

#[test]
fn a_revert_is_newer_than_what_it_reverts() {
    let studio = Studio::new("");
    studio.release(1, "");
    studio.release(2, "");
    studio.write("a.txt", "1");
    said(&studio.command("build project -o revert").env("SOURCE_DATE_EPOCH", "1800000000").output().unwrap(), 0);
    studio.publish("revert");
    assert_eq!(studio.plays("player", ""), 1);
}

#[test]
fn a_release_job_that_runs_again_does_not_undo_a_rollback_even_after_a_prune() {
    let studio = Studio::new("");
    studio.release(1, "");
    studio.release(2, "");
    studio.publish("v2 --channel beta");
    studio.signs("rollback site");
    studio.succeeds("prune site --keep 1");
    studio.is_refused("rolled-back", "publish v2 --to site");
    studio.is_refused("rolled-back", "promote site beta stable");
    studio.release(3, "");
    assert_eq!(studio.plays("player", ""), 3);
}

#[test]
fn requires_goes_down_only_on_purpose() {
    let studio = Studio::new("");
    studio.release(1, "--requires 5");
    studio.build_of(2, "v2", "").needs_allowing("lower-requires", "publish v2 --to site --requires 4");

    let studio = Studio::new("[game]\nrequires = 7");
    assert_eq!(studio.release(1, "")["release"]["requires"], 7);
    studio.is_refused("lower-requires", "publish v1 --to site --channel beta --requires 6");
}

#[test]
fn a_channel_and_its_players_keep_their_target() {
    let studio = Studio::new("[game]\ntargets = ['desktop', 'mobile']");
    studio.refuses("build project -o out", "none was chosen");
    studio.refuses("build project -o out --target dekstop", "no target `dekstop`");
    studio.build_of(1, "desktop", "--target Desktop").publish("desktop");
    for target in ["mobile", "none"] {
        studio.build_of(2, target, &format!("--target {target}"));
        studio.is_refused("other-target", &format!("publish {target} --to site"));
    }
    studio.publish("mobile --channel phones");
    studio.is_refused("other-target", "promote site phones stable");
    studio.refuses(&update("player", "--channel phones --shipped desktop"), "`mobile`");
    studio.refuses(&update("player", "--channel phones --target desktop"), "`mobile`");
}

#[test]
fn another_game_gets_neither_this_site_nor_its_players() {
    let studio = Studio::new(NAMED);
    studio.release(1, "");
    assert_eq!(studio.plays("player", ""), 1);
    for (settings, out) in [("[game]\nname = 'Fern'", "fern"), ("", "unnamed")] {
        studio.settings(settings);
        studio.build_of(2, out, "");
        studio.is_refused("other-game", &format!("publish {out} --to site"));
        studio.is_refused("other-game", &format!("publish {out} --to site --channel theirs"));
    }
    studio.succeeds("keygen -o theirs");
    studio.refuses("publish v1 --to site --channel theirs --key theirs", "`--allow other-game`");

    // Both games have one key, and the other's site is put in this one's place.
    fs::remove_dir_all(studio.beside("site")).unwrap();
    studio.publish("fern --least-sequence 9");
    for (player, flags) in [("player", ""), ("new", "--shipped v1"), ("new", "--game moss")] {
        studio.refuses(&update(player, flags), "`Fern`");
    }
}

#[test]
fn players_follow_a_game_that_is_named_or_renamed() {
    let studio = Studio::new("");
    studio.release(1, "");
    studio.settings(NAMED);
    studio.release(2, "");
    assert_eq!(studio.plays("player", "--shipped v1"), 2);
    studio.settings("[game]\nname = 'Moss II'");
    studio.build_of(3, "v3", "").needs_allowing("other-game", "publish v3 --to site");
    studio.release(4, "");
    assert_eq!([studio.plays("player", "--shipped v1"), studio.plays("other", "--shipped v2")], [4, 4]);
}

#[test]
fn a_build_over_its_budgets_is_refused_wherever_it_is_published_from() {
    let studio = Studio::new("[budgets]\ntotal_size = 10");
    studio.build_of(1, "v1", "--single-file=copy.baler");
    studio.is_refused("over-budget", "publish v1 --to site");
    studio.needs_allowing("over-budget", "publish copy.baler --to site");
}

#[test]
fn a_new_site_or_channel_is_announced_and_a_typo_is_refused() {
    let studio = Studio::new("");
    studio.build_of(1, "v1", "");
    let publish = |flags: &str| studio.succeeds(&format!("publish v1 --key key {flags}"));
    assert!(publish("--to site").contains("NEW SITE") && publish("--to stie").contains("NEW SITE"));
    assert!(publish("--to site --channel season1").contains("NEW CHANNEL"));
    assert!(publish("--to site --channel season2").contains("NEW CHANNEL"));
    for typo in ["stabel", "stabl", "stables", "stible"] {
        studio.is_refused("new-channel", &format!("publish v1 --to site --channel {typo}"));
        studio.is_refused("new-channel", &format!("promote site season1 {typo}"));
    }
    studio.needs_allowing("new-channel", "publish v1 --to site --channel table");
}

#[test]
fn a_missing_content_key_never_gives_a_plain_build() {
    let studio = Studio::new("");
    for command in ["build project -o out", "watch project -o out", "publish out --to site --key key"] {
        let output = studio.command(command).env("BALER_CONTENT_KEY", " ").output().unwrap();
        assert!(said(&output, 1).contains("is set but empty"));
    }
    studio.settings("[game]\nencrypted = true").refuses("build project -o out", "has no content key");
    assert!(!studio.out().exists());
}

#[test]
fn an_encrypted_game_goes_out_plain_on_no_channel() {
    let studio = Studio::new("");
    studio.release(1, "");
    studio.build_of(2, "v2", "--content-key ck");
    let warnings = studio.publish("v2 --content-key ck --requires 1")["warnings"].to_string();
    assert!(warnings.contains("baler prune SITE --keep 1 --oldest-game 1"), "{warnings}");
    studio.is_refused("plain", "rollback site --content-key ck");
    studio.build_of(3, "v3", "").is_refused("plain", "publish v3 --to site --replace");

    // A free demo has to be allowed only once.
    studio.needs_allowing("plain", "publish v3 --to site --channel demo");
    studio.release(4, "--channel demo");
    studio.is_refused("plain", "promote site demo stable");

    assert_eq!(studio.json("prune site --keep 1")["plain_releases"], 1);
    assert_eq!(studio.json("prune site --keep 1 --oldest-game 1")["plain_releases"], 0);
}

#[test]
fn a_change_of_key_must_require_a_newer_game() {
    let studio = Studio::new("");
    studio.build_of(1, "v1", "--content-key ck").publish("v1 --content-key ck");
    assert_eq!(studio.plays("player", "--content-key ck"), 1);
    let both = "--content-key ck2 --content-key ck";
    studio.build_of(2, "v2", both).is_refused("key-change", &format!("publish v2 --to site {both}"));
    studio.publish(&format!("v2 {both} --requires 1"));
    studio.refuses(&update("player", "--content-key ck"), "the game needs updating");
}

#[test]
fn a_label_is_dropped_only_on_purpose_and_its_players_lose_nothing() {
    let studio = Studio::new(LABELLED);
    studio.release(1, "");
    let selected = "--label base --label dlc";
    assert_eq!(studio.plays("player", selected), 1);

    studio.settings(&LABELLED.replace("'dlc'", "'expansion'")).write("b.txt", "more");
    studio.build_of(2, "v2", "");
    let labels = &studio.json("diff site v2")["labels"];
    assert_eq!([&labels[0]["name"], &labels[0]["status"], &labels[1]["name"]], ["dlc", "removed", "expansion"]);
    studio.needs_allowing("dropped-label", "publish v2 --to site");
    studio.release(3, "");
    // A shipped game goes on asking for the old name, on new installs too.
    for player in ["player", "new"] {
        assert_eq!((studio.plays(player, selected), studio.cat(player, "b.txt").as_str()), (3, "more"));
    }
    studio.refuses(&update("new", "--label dcl"), "dcl");
}

#[test]
fn a_language_is_dropped_only_on_purpose() {
    let studio = Studio::new("[[variants]]\ninclude = 'voice/{locale}/**'\nname = 'voice/**'");
    studio.write("voice/en/hi", "hi").write("voice/pt/hi", "oi");
    studio.release(1, "");
    fs::remove_dir_all(studio.path("voice/pt")).unwrap();
    studio.build_of(2, "v2", "").needs_allowing("dropped-variant", "publish v2 --to site");
}

#[test]
fn a_store_build_that_is_newer_than_the_channel_stays_until_the_channel_passes_it() {
    let studio = Studio::new("");
    studio.release(1, "");
    assert_eq!(studio.plays("skipper", "--shipped v1"), 1);
    studio.release(2, "");
    studio.build_of(4, "store", "");
    let play = || ["new", "skipper"].map(|player| studio.plays(player, "--shipped store"));
    assert_eq!(play(), [4, 4]);
    studio.release(3, "");
    assert_eq!(play(), [4, 4]);
    studio.release(5, "");
    assert_eq!(play(), [5, 5]);
}

#[test]
fn a_rollback_takes_back_the_store_builds_that_it_is_meant_for() {
    let studio = Studio::new("");
    studio.release(1, "");
    studio.release(2, "");
    studio.signs("rollback site");
    studio.build_of(3, "fixed", "");
    assert_eq!([studio.plays("bad", "--shipped v2"), studio.plays("good", "--shipped fixed")], [1, 3]);
}

#[test]
fn a_newer_date_does_not_let_a_build_undo_later_releases() {
    let studio = Studio::new("");
    let write_all = |text: &str| ["b.txt", "c.txt", "d.txt"].iter().for_each(|name| _ = studio.write(name, text));
    for (day, text) in [(1, "first"), (2, "second")] {
        write_all(text);
        studio.release(day, "");
    }
    write_all("first");
    studio.build_of(3, "fix", "").publish("fix --channel beta");
    studio.is_refused("older", "publish fix --to site");
    studio.is_refused("older", "promote site beta stable");

    // A release that was rolled back is not where the channel came from, so its changes may return.
    write_all("third");
    studio.release(4, "");
    studio.signs("rollback site");
    studio.release(5, "");
    assert_eq!(studio.plays("player", ""), 5);
}

#[test]
fn one_asset_that_goes_back_is_refused_where_git_cannot_tell_but_a_new_file_may_be_deleted() {
    let studio = Studio::new("");
    studio.release(1, "");
    studio.write("b.txt", "second");
    studio.release(2, "");
    studio.write("b.txt", "b");
    studio.build_of(3, "fix", "").refuses("publish fix --to site --key key", "release 1, as in `b.txt`");
    studio.needs_allowing("older", "publish fix --to site");

    studio.write("e.txt", "new");
    studio.release(4, "");
    std::fs::remove_file(studio.path("e.txt")).unwrap();
    studio.release(5, "");
}

#[test]
fn without_commits_a_new_version_may_drop_a_few_new_files_but_a_small_fix_may_not() {
    let studio = Studio::new("");
    let write_all = |folder: &str, count, text: &str| {
        (0..count).for_each(|n| _ = studio.write(&format!("{folder}/{n}"), format!("{folder} {n} {text}")))
    };
    let build = |out: &str| studio.succeeds(&format!("build project -o {out}"));
    write_all("levels", 50, "first");
    build("one");
    write_all("library", 3, "");
    build("two");
    studio.publish("one");
    studio.publish("two");
    std::fs::remove_dir_all(studio.path("library")).unwrap();
    write_all("levels", 2, "fixed");
    build("fix");
    studio.is_refused("older", "publish fix --to site");
    write_all("levels", 50, "second");
    build("three");
    studio.publish("three");
}

#[test]
fn a_game_from_before_the_first_content_key_needs_a_newer_game() {
    let studio = Studio::new("");
    studio.release(1, "");
    assert_eq!(studio.plays("player", ""), 1);
    studio.build_of(2, "v2", "--content-key ck").publish("v2 --content-key ck");
    for flags in ["", "--game-version 7"] {
        studio.refuses(&update("player", flags), "the game needs updating");
        studio.refuses(&update("new", &format!("--shipped v1 {flags}")), "the game needs updating");
    }
    assert_eq!(studio.cat("player", "a.txt"), "1");
    assert_eq!(studio.plays("player", "--content-key ck"), 2);

    // A game that is as new as the release asks for may be one that fetches its key.
    studio.publish("v2 --content-key ck --requires 7");
    studio.refuses(&update("new", "--shipped v1 --game-version 7"), "content key");
}

#[test]
fn a_build_that_only_the_clock_dates_does_not_follow_one_from_a_commit() {
    let studio = Studio::new("");
    studio.release(1, "");
    studio.write("a.txt", "0").succeeds("build project -o export");
    studio.needs_allowing("uncommitted", "publish export --to site");
}
