//! Against nginx and SeaweedFS. `.ci/servers` starts them on loopback, sets the variables, and runs these.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use baler_loader::Build;
use serde_json::Value;

use crate::commands::json_of;
use crate::game::Game;
use crate::support::{Project, noise, stderr, undated};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("`{name}` is not set; run this through `.ci/servers`"))
}

/// The binary under test, beside the project, with static keys and a loopback endpoint.
fn baler(project: &Project, arguments: &str) -> Command {
    assert!(variable("AWS_ENDPOINT_URL").starts_with("http://127.0.0.1:") && !variable("AWS_ACCESS_KEY_ID").is_empty());
    let mut command = Command::new(variable("BALER_TEST_BINARY"));
    command.args(arguments.split_whitespace()).current_dir(project.beside(""));
    command
}

#[track_caller]
fn run(project: &Project, arguments: &str) -> Value {
    json_of(baler(project, arguments).arg("--json").output().unwrap())
}

/// `s3://BUCKET/NAME`.
fn bucket(name: &str) -> String {
    format!("{}/{name}", variable("BALER_TEST_S3"))
}

fn nginx(file: &str) -> PathBuf {
    PathBuf::from(variable("BALER_TEST_NGINX")).join(file)
}

/// A first install, then a patch, then ranges of a file that is large enough to go up in parts.
fn three_releases(site: &str, url: &str) -> (Game, Vec<u64>) {
    let game = Game::new();
    game.project.write("large.bin", noise(1, 10 << 20));
    run(&game.project, "keygen -o key");
    let mut costs = Vec::new();
    for (patches, most) in [(0, 11 << 20), (1, 1000), (0, 512 << 10)] {
        game.edit("large.bin", "0123456789").project.build();
        run(&game.project, &format!("publish out --to {site} --key key --patches {patches}"));
        let updated = run(&game.project, &format!("update {url} --into install --public-key key.pub"));
        game.assert_is_current(&Build::open(game.install()).unwrap());
        costs.push(updated["bytes_downloaded"].as_u64().unwrap());
        assert!(costs.last() < Some(&most), "{updated}");
    }
    (game, costs)
}

#[test]
#[ignore = "needs the servers of `.ci/servers`"]
fn nginx_serves_updates_over_http_and_sends_the_bytes_that_are_reported() {
    let (_, costs) = three_releases(nginx("www/plain").to_str().unwrap(), &(variable("BALER_TEST_HTTP") + "/plain"));
    let log = fs::read_to_string(nginx("access.log")).unwrap();
    let rows: Vec<Vec<&str>> =
        log.lines().filter(|it| it.starts_with("/plain/")).map(|it| it.split(' ').collect()).collect();
    assert_eq!(rows.iter().map(|row| row[2].parse::<u64>().unwrap()).sum::<u64>(), costs.iter().sum::<u64>());
    let last_update = &rows[rows.iter().rposition(|row| row[0].contains("/channels/")).unwrap()..];
    assert!(last_update.iter().any(|row| row[1] == "206"));
    assert!(last_update.iter().all(|row| row[3] == last_update[0][3]), "one connection is used again: {last_update:?}");
}

#[test]
#[ignore = "needs the servers of `.ci/servers`"]
fn nginx_serves_updates_over_https_to_those_who_trust_its_certificate() {
    let url = variable("BALER_TEST_HTTPS") + "/secure";
    let trusting = format!("{url} --ca-file {}", nginx("ca.pem").display());
    let (game, _) = three_releases(nginx("www/secure").to_str().unwrap(), &trusting);
    let refused =
        baler(&game.project, &format!("update {url} --into other --public-key key.pub --retries 0")).output().unwrap();
    assert!(!refused.status.success() && stderr(&refused).contains("certificate"), "{}", stderr(&refused));
}

#[test]
#[ignore = "needs the servers of `.ci/servers`"]
fn a_bucket_is_published_to_updated_from_rolled_back_and_pruned() {
    let site = bucket("game");
    let url = site.replace("s3:/", &variable("AWS_ENDPOINT_URL"));
    let (game, _) = three_releases(&site, &url);
    assert_eq!(run(&game.project, &format!("publish out --to {site} --key key"))["files_uploaded"], 0);
    run(&game.project, &format!("rollback {site} 1 --key key"));
    assert!(run(&game.project, &format!("prune {site} --keep 1"))["bytes"].as_u64().unwrap() > 20 << 20);
    run(&game.project, &format!("update {url} --into fresh --public-key key.pub"));
    assert!(baler(&game.project, "verify fresh").status().unwrap().success());

    let denied =
        baler(&game.project, &format!("releases {site}")).env("AWS_SECRET_ACCESS_KEY", "wrong").output().unwrap();
    assert!(!denied.status.success() && stderr(&denied).contains("403"), "{}", stderr(&denied));
}

#[test]
#[ignore = "needs the servers of `.ci/servers`"]
fn a_bucket_is_a_base_and_its_releases_are_promoted_and_staged() {
    let (game, site) = (Game::new(), bucket("live"));
    let url = site.replace("s3:/", &variable("AWS_ENDPOINT_URL"));
    run(&game.project, "keygen -o key");
    for channel in ["stable", "beta"] {
        run(&game.edit("x.bin", channel).project, &format!("build project -o out --previous {site}"));
        run(&game.project, &format!("publish out --to {site} --channel {channel} --key key"));
    }
    for base in [&site, &url] {
        assert_eq!(run(&game.project, &format!("diff {base} out"))["changed"], serde_json::json!(["x.bin"]));
    }
    let staged = run(&game.project, &format!("promote {site} beta stable --rollout 10% --key key"));
    assert_eq!(staged["release"]["rollout"], 10.0);
    run(&game.project, &format!("rollout {site} 100% --key key"));
    run(&game.project, &format!("update {url} --into install --public-key key.pub"));
    game.assert_is_current(&Build::open(game.install()).unwrap());
}

#[test]
#[ignore = "needs the servers of `.ci/servers`"]
fn publishers_at_once_lose_no_release_in_a_bucket() {
    let (game, site) = (Game::new(), bucket("race"));
    run(&game.project, "keygen -o key");
    let build =
        |number| game.edit("x.bin", "more").project.builder().build(game.project.beside(&format!("out{number}")));
    let mut manifests: Vec<String> = (0..4).map(|number| build(number).unwrap().manifest.hash().to_string()).collect();
    // They finish in any order.
    let flags = format!("--to {site} --key key --allow older --json");
    let publish = |number| baler(&game.project, &format!("publish out{number} {flags}"));
    let publishers = [0, 1, 2, 3].map(|number| publish(number).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn());
    publishers.into_iter().for_each(|publisher| _ = json_of(publisher.unwrap().wait_with_output().unwrap()));

    let releases = run(&game.project, &format!("releases {site}"));
    let mut listed: Vec<&str> =
        releases["releases"].as_array().unwrap().iter().flat_map(|it| it["manifest"].as_str()).collect();
    listed.sort_unstable();
    manifests.sort_unstable();
    assert_eq!(listed, manifests);
}

#[test]
#[ignore = "needs the servers of `.ci/servers`"]
fn two_shards_fill_a_cache_in_a_bucket_and_a_last_build_equals_a_plain_one() {
    let project = Project::graph("a>shared b>shared c>shared d>shared");
    project.write("large.bin", [noise(1, 10 << 20), vec![0; 1 << 20]].concat()).build();
    let build = |out: &str| format!("build project -o {out} --strict --cache {}", bucket("cache"));
    let shards = [1, 2].map(|index| {
        let arguments = format!("{} --shard {index}/2 --json", build(&format!("shard{index}")));
        baler(&project, &arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    });
    let made = shards.map(|shard| json_of(shard.wait_with_output().unwrap())["bundles_written"].as_u64());
    assert_eq!(made, [Some(3), Some(3)]);

    let last = run(&project, &build("last"));
    assert!(last["bundles_from_cache"] == 6 && last["warnings"].as_array().unwrap().is_empty(), "{last}");
    assert!(undated(&project.beside("last")) == undated(&project.out()));

    // A bucket that refuses the keys, and a server that is no bucket.
    for (name, value) in [("AWS_SECRET_ACCESS_KEY", "wrong".into()), ("AWS_ENDPOINT_URL", variable("BALER_TEST_HTTP"))]
    {
        let report = json_of(baler(&project, &build(name)).arg("--json").env(name, value).output().unwrap());
        assert!(report["bundles_from_cache"] == 0 && report["warnings"][0]["kind"] == "cache", "{report}");
        assert!(undated(&project.beside(name)) == undated(&project.out()));
    }
}

#[test]
#[ignore = "needs the servers of `.ci/servers`"]
fn a_small_edit_to_a_large_file_of_a_whole_game_uploads_little_to_a_bucket() {
    let (project, site, mut large) = (Project::new(), bucket("whole"), noise(2, 24 << 20));
    run(&project, "keygen -o key");
    let publish = |large: &[u8]| {
        run(project.write("large.pak", large), &format!("build project -o out --whole-game --previous {site}"));
        run(&project, &format!("publish out --to {site} --key key"))["bytes_uploaded"].as_u64().unwrap()
    };
    assert!(publish(&large) > 24 << 20);
    large.splice(12 << 20..12 << 20, *b"thirty bytes that are inserted");
    assert!(publish(&large) < 4 << 20);
}
