//! The examples under each command's help, and `baler completions`.

use std::io::{Write, stdout};

use clap::builder::styling::Style;
use clap::{Command, CommandFactory, FromArgMatches};

use super::{Arguments, Outcome};

const FIRST_STEPS: &[Example] = &[
    ("build game -o out", "pack the folder `game`"),
    ("inspect out", "see where the bytes are"),
    ("help why", "every command has examples"),
];

/// What follows `baler`, and what it does.
type Example = (&'static str, &'static str);

/// Each goes under the command that it starts with. A command that has none here brings its own.
const EXAMPLES: &[Example] = &[
    ("build game -o out", "build, reusing what `out` holds"),
    ("build game -o out --profile release --previous v1", "a release that differs little from the last"),
    ("build dlc -o out-dlc --base out", "an overlay"),
    ("build game -o out-mobile --target mobile", "with that target's cook rules"),
    ("build game -o out --content-key content.key", "encrypted"),
    ("watch game -o out", "keep `out` fresh while you edit"),
    ("serve out", "let a page on this machine load from `out`"),
    ("init game", "write `game/baler.toml`"),
    (
        "launcher -o players --name Moss --site https://example.com/moss --public-key game.key.pub --run moss.exe",
        "make a launcher",
    ),
    ("addon my-game", "write `my-game/addons/baler`"),
    ("plan game", "bundles, over-fetch and opens for each strategy"),
    ("inspect out", "the summary"),
    ("inspect out town.tscn", "what makes one scene heavy"),
    ("inspect out --type tscn", "the heaviest scenes, and what makes the first heavy"),
    ("inspect out --list roots -n 20", "the 20 heaviest roots"),
    ("inspect out --list assets --match art --type png", "the images in one folder"),
    ("deps out town.tscn --all", "all that loads with a scene"),
    ("deps out stone.png --reverse", "what refers to a texture"),
    ("deps out town.tscn --bundle", "the bundles that its bundle needs"),
    ("why out stone.png", "the roots that load it"),
    ("diff v1 out", "what changed since the build in `v1`"),
    ("diff v1 out --markdown", "the same, for a pull request"),
    ("check out", "the budgets that the build had"),
    ("check out --config mobile.toml --deny missing", "other budgets, and no missing reference"),
    ("graph out --bundles", "pipe it to `dot -Tsvg`"),
    ("graph out town.tscn --depth 2 --format mermaid", "one scene's neighbours"),
    ("report out -o report.html", "a page to open in a browser"),
    ("report out -o report.html --previous v1", "with what changed"),
    ("verify out", "exits with 1 if a byte is wrong"),
    ("cat out levels/one.tmx", "the asset's bytes, on stdout"),
    ("extract out -o copy", "all assets, as plain files"),
    ("simulate out", "then type `load levels/one.tmx`"),
    ("simulate out --overlay out-dlc --variant pt-BR,en", "with an overlay and a locale"),
    ("export godot out -o my-game", "packs for Godot"),
    ("export unity out -o MyGame/Assets/Baler", "a plan and an editor script for Unity"),
    ("web dist -o upload --key game.key", "then upload all of `upload`"),
    ("web dist -o upload --previous https://example.com/game/", "in CI, with the key in BALER_SECRET_KEY"),
    ("web dist -o upload --key game.key --storage my-game", "for itch.io"),
    ("keygen -o game.key", "keep `game.key` secret, and build `game.key.pub` into the game"),
    ("keygen --content -o content.key", "a key for `--content-key`"),
    ("publish out --to site --key game.key", "to a folder that any web server can serve"),
    ("publish out --to s3://my-bucket/game --channel beta --requires 12", "with the key in BALER_SECRET_KEY"),
    ("publish out --to site --key game.key --name 1.4 --notes notes.txt --rollout 10%", "to a tenth of the players"),
    ("promote site beta stable --key game.key", "beta's newest release, to everyone on stable"),
    ("promote site beta stable --key game.key --rollout 10%", "the same, to a tenth of them"),
    ("rollout site 50% --key game.key", "offer the staged release to half of the players"),
    ("rollout site halt --key game.key", "offer it to no more players"),
    ("releases s3://my-bucket/game --channel beta", "one channel's releases"),
    ("rollback site --key game.key", "to the last release with other content"),
    ("rollback site 28 --key game.key", "to release 28"),
    ("prune site --keep 5 --dry-run", "how much would go"),
    ("update https://cdn.example.com/game --into content --public-key game.key.pub", "everything"),
    ("update site --into content --public-key game.key.pub --label levels --dry-run", "the size of one label"),
    ("completions bash", "save it as ~/.local/share/bash-completion/completions/baler"),
    ("completions zsh", "save it as `_baler` in a folder of $fpath"),
    ("completions fish", "save it as ~/.config/fish/completions/baler.fish"),
];

/// Print a script that lets a shell complete commands and flags
#[derive(clap::Args)]
pub(super) struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(&self) -> Outcome {
        // By way of memory, since the generator panics if its writer fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "baler", &mut script);
        Ok(stdout().write_all(&script)?)
    }
}

/// The process's arguments. It exits if they are wrong, or ask for help.
pub(super) fn parse() -> Arguments {
    let command = Arguments::command().mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        with_examples(command, EXAMPLES.iter().filter(|(words, _)| words.split(' ').next() == Some(&name)))
    });
    let matches = with_examples(command, FIRST_STEPS.iter()).get_matches();
    Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

fn with_examples<'a>(command: Command, examples: impl Iterator<Item = &'a Example>) -> Command {
    let lines: String = examples.map(|(words, what)| format!("\n  baler {words}\n      {what}")).collect();
    let heading = Style::new().bold().underline();
    if lines.is_empty() { command } else { command.after_help(format!("{heading}Examples:{heading:#}{lines}")) }
}
