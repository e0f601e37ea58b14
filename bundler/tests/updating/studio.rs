//! A game that is run with the commands alone, as a release engineer runs one.

use std::fs;
use std::ops::Deref;

use serde_json::Value;

use crate::commands::json_of;
use crate::support::{Project, files, said};

pub struct Studio(Project);

impl Deref for Studio {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Studio {
    /// It has the signing key `key`, the content keys `ck` and `ck2`, and the assets `a.txt` to `d.txt`.
    pub fn new(settings: &str) -> Self {
        let project = Project::new();
        project.settings(settings);
        for name in ["a", "b", "c", "d"] {
            project.write(&format!("{name}.txt"), name);
        }
        for command in ["keygen -o key", "keygen --content -o ck", "keygen --content -o ck2"] {
            project.succeeds(command);
        }
        Self(project)
    }

    /// Builds the commit of that `day` into `out`. Its `a.txt` holds the day's number.
    #[track_caller]
    pub fn build_of(&self, day: u64, out: &str, flags: &str) -> &Self {
        self.write("a.txt", day.to_string());
        let mut build = self.command(&format!("build project -o {out} {flags}"));
        said(&build.env("SOURCE_DATE_EPOCH", (1_700_000_000 + day * 86_400).to_string()).output().unwrap(), 0);
        self
    }

    /// Builds the commit of that `day` into `vDAY`, and publishes it.
    #[track_caller]
    pub fn release(&self, day: u64, flags: &str) -> Value {
        self.build_of(day, &format!("v{day}"), "").publish(&format!("v{day} {flags}"))
    }

    #[track_caller]
    pub fn publish(&self, arguments: &str) -> Value {
        self.signs(&format!("publish --to site {arguments}"))
    }

    /// Runs a command that needs the signing key.
    #[track_caller]
    pub fn signs(&self, command: &str) -> Value {
        self.json(&format!("{command} --key key"))
    }

    #[track_caller]
    pub fn json(&self, command: &str) -> Value {
        json_of(self.run(&format!("{command} --json")))
    }

    /// Asserts that the guard `kind` refuses a command and leaves the site alone, and that `--allow` then lifts it.
    #[track_caller]
    pub fn needs_allowing(&self, kind: &str, command: &str) {
        self.is_refused(kind, command);
        self.signs(&format!("{command} --allow {kind}"));
    }

    #[track_caller]
    pub fn is_refused(&self, kind: &str, command: &str) {
        let site = || self.beside("site").exists().then(|| files(&self.beside("site")));
        let before = site();
        self.refuses(&format!("{command} --key key"), &format!("`--allow {kind}`"));
        assert!(site() == before, "a refusal changed the site");
    }

    /// Updates a player's folder, and gives the day of the content that their game then runs.
    #[track_caller]
    pub fn plays(&self, player: &str, flags: &str) -> u64 {
        let report = self.json(&update(player, flags));
        let shipped = flags.split_whitespace().skip_while(|&word| word != "--shipped").nth(1);
        let build = shipped.filter(|_| report["shipped_is_newer"] == true).unwrap_or(player);
        self.cat(build, "a.txt").parse().unwrap()
    }

    pub fn cat(&self, build: &str, asset: &str) -> String {
        String::from_utf8(self.run(&format!("cat {build} {asset} --content-key ck")).stdout).unwrap()
    }

    /// Gives a player the random number that puts them in every rollout of over `percent`.
    pub fn draws(&self, player: &str, percent: u64) {
        fs::write(self.beside(player).join(".baler/rollout"), (percent * 100).to_le_bytes()).unwrap();
    }
}

pub fn update(player: &str, flags: &str) -> String {
    format!("update site --into {player} --public-key key.pub {flags}")
}
