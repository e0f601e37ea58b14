//! `baler init` works out the rules for formats that it has never seen.

use std::process::Command;

use crate::case::{Built, Case};

fn baler(arguments: &[&str], project: &std::path::Path) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_baler")).args(arguments).current_dir(project).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// Twelve levels in a ring. `write` gives a level's text from its keys and values.
fn check(extension: &str, write: fn(&[(&str, String)]) -> String) {
    let mut case = Case::new();
    for number in 0..12 {
        let (level, next) = (format!("levels/l{number}.{extension}"), format!("l{}.{extension}", (number + 1) % 12));
        let (sky, song, foe) =
            (format!("sky {number}.png"), format!("song{}.ogg", number % 3), format!("foe{}", number % 6));
        let targets = [format!("art/back/{sky}"), format!("sound/{song}"), format!("foes/{foe}.png")];
        let fields = [("sky", format!("back/{sky}")), ("music", song), ("foe", foe), ("next", next.clone())];
        case = case.text(&level, write(&fields)).strong(&level, &targets.each_ref().map(String::as_str));
        case.edges.insert(format!("{level} ~> levels/{next}"));
    }
    let project = case.write();
    let out = tempfile::tempdir().unwrap();
    let build = || baler(&["build", "-o", out.path().to_str().unwrap()], project.path());
    assert!(build().contains(&format!("nothing scans 12 files (.{extension}); `baler init`")));
    baler(&["init"], project.path());
    case.check_built(&Built::of(project.path()));
    assert!(!build().contains("nothing scans"));
}

fn join(fields: &[(&str, String)], between: &str, write: fn(&str, &str) -> String) -> String {
    fields.iter().map(|(key, value)| write(key, value)).collect::<Vec<_>>().join(between)
}

#[test]
fn in_yaml() {
    check("yaml", |fields| join(fields, "\n", |key, value| format!("{key}: {value}")));
}

#[test]
fn in_json() {
    check("json", |fields| format!("{{{}}}", join(fields, ",", |key, value| format!("\"{key}\": \"{value}\""))));
}

#[test]
fn in_toml() {
    check("toml", |fields| join(fields, "\r\n", |key, value| format!("{key} = '{value}'")));
}

#[test]
fn in_ron() {
    check("ron", |fields| format!("Level({})", join(fields, ", ", |key, value| format!("{key}: \"{value}\""))));
}

#[test]
fn in_xml() {
    check("xml", |fields| format!("<level {}/>", join(fields, " ", |key, value| format!("{key}=\"{value}\""))));
}

#[test]
fn in_lua() {
    check("lua", |fields| join(fields, "\n", |key, value| format!("set_{key}(\"{value}\")")));
}

#[test]
fn shared_parts_stay_strong_and_odd_names_stay_text() {
    let mut case = Case::new();
    for number in 0..6 {
        let level = format!("maps/{number}.map");
        case = case.text(&level, "a.part b.part c.part").strong(&level, &[]);
        case.edges.extend(["a", "b", "c"].map(|part| format!("{level} -> it's #1/{part}.part")));
    }
    for part in ["a", "b", "c"] {
        let path = format!("it's #1/{part}.part");
        case = case.text(&path, format!("{part}.png")).strong(&path, &[&format!("it's #1/{part}.png")]);
    }
    let project = case.write();
    baler(&["init"], project.path());
    case.check_built(&Built::of(project.path()));
}
