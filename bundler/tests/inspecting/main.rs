//! The commands that answer questions about a build, through the binary.

mod answers;
mod checking;
mod shell;
mod text;
mod traces;
mod weights;

#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use serde_json::Value;
use support::{Project, noise, stderr};

/// A command line, its exit code and both its streams.
fn transcript(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let words: Vec<_> = command.get_args().map(|word| word.to_string_lossy()).collect();
    let talk: String = stderr(&output).lines().map(|line| format!("stderr: {line}\n")).collect();
    let data = String::from_utf8(output.stdout).unwrap();
    format!("$ baler {}\n{data}{talk}exit: {}\n\n", words.join(" "), output.status.code().unwrap())
}

fn terminal(project: &Project, lines: &[&str]) -> String {
    lines.iter().map(|line| transcript(&mut project.command(line))).collect()
}

#[track_caller]
fn json(project: &Project, arguments: &str) -> Value {
    let output = project.run(&format!("{arguments} --json"));
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", stderr(&output)))
}

const GAME_SETTINGS: &str = r#"
[[roots]]
include = "menu.ref"
address = "start"

[[roots]]
include = "levels/*"
labels = "levels"

[[groups]]
name = "music"
include = "music"

[[variants]]
include = "voice/{locale}/**"
name = "voice/**"
"#;

/// A built game with something of every kind. Its content does not compress, so no size depends on zstd's version.
fn game() -> Project {
    let project = Project::new();
    project.settings(GAME_SETTINGS);
    for (name, text) in [
        ("menu.ref", "~ levels/cave.ref\n> music/theme.ogg\n"),
        ("levels/cave.ref", "> props/door.ref\n> art/rock.png\n> voice/hi.ogg\n"),
        ("levels/town.ref", "> art/sky.png\n> props/door.ref\n> gone.png\n"),
        ("props/door.ref", "> props/key.ref\n> art/wood.png\n"),
        ("props/key.ref", "> props/door.ref\n> art/wood.png\n"),
        ("art/rock.png.meta", "guid: 0123456789abcdef0123456789abcdef\n"),
    ] {
        project.write(name, text);
    }
    for (name, seed, len) in [
        ("art/rock.png", 1, 9000),
        ("art/sky.png", 2, 20_000),
        ("art/wood.png", 3, 3000),
        ("art/wood-old.png", 3, 3000),
        ("music/theme.ogg", 4, 5000),
        ("voice/en/hi.ogg", 5, 700),
        ("voice/pt/hi.ogg", 6, 900),
    ] {
        project.write(name, noise(seed, len));
    }
    project.build();
    project
}
