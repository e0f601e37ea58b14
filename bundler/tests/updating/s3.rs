//! Publishing and caching against stores that misbehave. `servers.rs` has the tests on a real one.

use std::process::{Command, Output};

use crate::commands::json_of;
use crate::mock_s3::{Call, MockS3, Quirk};
use crate::support::{Project, noise, said};

const PUBLISH: &str = "publish out --to s3://bucket/game --key key --json";
const CHANNEL: &str = "game/channels/stable.release";

fn project() -> Project {
    let project = Project::new();
    project.write("a.bin", "first").build();
    project.succeeds("keygen -o key");
    project
}

/// With no credentials, and nothing that could lead to another store.
fn bare_command(project: &Project, store: &MockS3, arguments: &str) -> Command {
    let mut command = project.command(arguments);
    let is_for_s3 = |name: &str| name.starts_with("AWS_") || name.starts_with("BALER_S3_");
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_for_s3(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command.env("AWS_ENDPOINT_URL", &store.url);
    command
}

fn run(project: &Project, store: &MockS3, arguments: &str, variables: &[(&str, &str)]) -> Output {
    let keys = [("AWS_ACCESS_KEY_ID", "id"), ("AWS_SECRET_ACCESS_KEY", "secret")];
    bare_command(project, store, arguments).envs(keys).envs(variables.iter().copied()).output().unwrap()
}

/// Copies the store's site to a folder, and installs from that.
#[track_caller]
fn installed(project: &Project, store: &MockS3) -> Vec<u8> {
    store.state().files.iter().for_each(|(key, bytes)| _ = project.write(&format!("../{key}"), bytes));
    project.succeeds("update game --into install --public-key key.pub");
    project.run("cat install a.bin").stdout
}

/// Answers the calls that `is_meant` chooses with `quirks`, and then behaves.
fn store_with(quirks: Vec<Quirk>, is_meant: fn(&Call) -> bool) -> MockS3 {
    let mut quirks = quirks.into_iter();
    MockS3::new(move |call| is_meant(call).then(|| quirks.next()).flatten().unwrap_or(Quirk::None))
}

#[test]
fn throttling_timeouts_conflicts_and_dropped_connections_are_outlasted() {
    let refusals = [(503, "SlowDown"), (400, "RequestTimeout"), (409, "ConditionalRequestConflict"), (429, "")];
    let quirks = refusals.into_iter().map(|(status, code)| Quirk::Refuses(status, code)).chain([Quirk::HangsUp]);
    let (project, store) = (project(), store_with(quirks.collect(), |it| it.method == "PUT" && it.key == CHANNEL));
    assert!(said(&run(&project, &store, PUBLISH, &[]), 0).contains("to ask the store again"));
    assert_eq!(installed(&project, &store), b"first");
}

#[test]
fn a_write_whose_answer_is_lost_makes_one_release() {
    let (project, mut is_lost) = (project(), false);
    let store = MockS3::new(move |call| {
        is_lost ^= call.method == "PUT" && call.key == CHANNEL;
        if is_lost && call.method == "PUT" { Quirk::LosesAnswer } else { Quirk::None }
    });
    for (text, sequence) in [("first", 1), ("second", 2)] {
        project.write("a.bin", text).build();
        let published = json_of(run(&project, &store, PUBLISH, &[]));
        assert!(published["new"] == true && published["release"]["sequence"] == sequence, "{published}");
        assert_eq!(installed(&project, &store), text.as_bytes());
    }
}

#[test]
fn a_promotion_neither_downloads_nor_uploads_a_bundle() {
    let (project, store) = (project(), MockS3::new(|_| Quirk::None));
    said(&run(&project, &store, PUBLISH, &[]), 0);
    project.write("a.bin", "second").build();
    said(&run(&project, &store, &format!("{PUBLISH} --channel beta"), &[]), 0);
    let moves_a_bundle = |call: &Call| call.key.starts_with("game/bundles/");
    assert!(std::mem::take(&mut store.state().calls).iter().any(moves_a_bundle));

    said(&run(&project, &store, "promote s3://bucket/game beta stable --key key", &[]), 0);
    assert!(!store.state().calls.iter().any(moves_a_bundle));
    assert_eq!(installed(&project, &store), b"second");
}

#[test]
fn a_store_that_ignores_conditional_writes_is_refused() {
    let (project, store) = (project(), MockS3::new(|_| Quirk::IgnoresConditions));
    assert!(said(&run(&project, &store, PUBLISH, &[]), 1).contains("conditional writes"));
    assert!(store.state().files.is_empty());
}

#[test]
fn the_right_region_is_named_after_a_redirect() {
    let store = MockS3::new(|_| Quirk::Redirects("eu-west-3"));
    assert!(said(&run(&project(), &store, PUBLISH, &[]), 1).contains("`AWS_REGION=eu-west-3`"));
}

#[test]
fn settings_are_trimmed_and_checked() {
    let (project, store) = (project(), MockS3::new(|_| Quirk::None));
    let padded = [("AWS_ACCESS_KEY_ID", "id\r\n"), ("AWS_ENDPOINT_URL", &format!(" {}/\n", store.url))];
    said(&run(&project, &store, PUBLISH, &padded), 0);
    assert!(store.state().calls[0].headers["authorization"].contains("Credential=id/"));
    for wrong in [("AWS_ENDPOINT_URL", &store.url["http://".len()..]), ("AWS_SECRET_ACCESS_KEY", "hu\nsh")] {
        for (arguments, code) in [(PUBLISH, 1), ("build project -o out --cache s3://bucket/cache", 0)] {
            let message = said(&run(&project, &store, arguments, &[wrong]), code);
            assert!(message.contains(wrong.0) && !message.contains("hu\nsh"), "{message}");
        }
    }
}

#[test]
fn a_large_file_goes_up_in_equal_parts() {
    let (project, content) = (project(), noise(1, 17 << 20));
    let store = store_with(vec![Quirk::HangsUp], |call| call.query.contains_key("partNumber"));
    project.write("a.bin", &content).build();
    said(&run(&project, &store, PUBLISH, &[]), 0);
    let is_part = |call: &&Call| call.query.contains_key("partNumber");
    let sizes: Vec<usize> = store.state().calls.iter().filter(is_part).map(|call| call.body.len()).collect();
    assert!(matches!(sizes[..], [a, b, c, last] if a == b && b == c && last < a), "{sizes:?}");
    assert!(installed(&project, &store) == content);
}

#[test]
fn a_cache_that_may_not_be_listed_still_fills() {
    let refuses_reads =
        |call: &Call| if call.method == "PUT" { Quirk::None } else { Quirk::Refuses(403, "AccessDenied") };
    let (project, store) = (project(), MockS3::new(refuses_reads));
    let report = json_of(run(&project, &store, "build project -o fresh --cache s3://bucket/cache --json", &[]));
    assert_eq!((report["warnings"].to_string(), store.state().files.is_empty()), ("[]".to_owned(), false));
}

#[test]
fn a_role_gives_keys_by_a_token_a_container_or_the_machine() {
    let project = project();
    project.write("../token", "jwt\n");
    let json = r#"{"AccessKeyId": "role", "SecretAccessKey": "s", "Token": "session"}"#;
    let xml = "<AccessKeyId>role</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>session</SessionToken>";
    let roles = MockS3::new(move |call| match &*call.key {
        "/sts" if call.body.ends_with(b"WebIdentityToken=jwt") => Quirk::Says(xml.into()),
        "/latest/api/token" | "/latest/meta-data/iam/security-credentials/" => Quirk::Says("name".into()),
        "/container" | "/latest/meta-data/iam/security-credentials/name" => Quirk::Says(json.into()),
        _ => Quirk::Refuses(403, ""),
    });
    let publish = |variables: &[(&str, &str)]| {
        let store = MockS3::new(|_| Quirk::None);
        let mut command = bare_command(&project, &store, PUBLISH);
        command.env("AWS_EC2_METADATA_SERVICE_ENDPOINT", &roles.url);
        command.env("AWS_ENDPOINT_URL_STS", format!("{}/sts", roles.url));
        (command.envs(variables.iter().copied()).output().unwrap(), store)
    };
    assert!(said(&publish(&[]).0, 1).contains("no credentials") && roles.state().calls.is_empty());

    let (allowed, container) = (("BALER_S3_INSTANCE_CREDENTIALS", "1"), format!("{}/container", roles.url));
    for variables in [
        &[("AWS_WEB_IDENTITY_TOKEN_FILE", "token"), ("AWS_ROLE_ARN", "arn")][..],
        &[allowed, ("AWS_CONTAINER_CREDENTIALS_FULL_URI", &container)],
        &[allowed],
    ] {
        let (output, store) = publish(variables);
        said(&output, 0);
        let headers = &store.state().calls[0].headers;
        assert!(headers["authorization"].contains("Credential=role/") && headers["x-amz-security-token"] == "session");
    }
}
