//! Projects in temporary folders, for all of this crate's tests.
#![allow(dead_code, reason = "each test binary uses its own share")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use baler::scan::{Findings, ScanError, Scanner};
use baler::{Builder, Manifest, Report};
use tempfile::TempDir;

/// Makes each `.ref` file refer to its `> path` lines strongly, and to its `~ path` lines weakly.
const SCANNERS: &str = r#"
[[scanners]]
include = "**/*.ref"
pattern = '^> (.+)$'

[[scanners]]
include = "**/*.ref"
pattern = '^~ (.+)$'
weak = true
"#;

pub struct Project {
    root: TempDir,
    /// [`SCANNERS`] are added with the first `.ref` file, since a scanner with no files is a warning.
    has_refs: AtomicBool,
}

/// The builder would keep the state of each test's outputs for a day, and thousands of them slow every later build.
impl Drop for Project {
    fn drop(&mut self) {
        let states = |out: PathBuf| baler_manifest::format::state_folders(&out).next();
        let outs = baler_manifest::format::list(self.root.path());
        outs.into_iter().filter_map(states).for_each(|state| _ = fs::remove_dir_all(state));
    }
}

impl Project {
    pub fn new() -> Self {
        let project = Self { root: TempDir::new().unwrap(), has_refs: AtomicBool::new(false) };
        project.settings("");
        project
    }

    /// From chains such as `"a>b>c  a~d  e"`, where each name gets the extension `.ref`.
    pub fn graph(chains: &str) -> Self {
        let mut files: BTreeMap<&str, String> = BTreeMap::new();
        for chain in chains.split_whitespace() {
            let names: Vec<&str> = chain.split(['>', '~']).collect();
            for name in &names {
                files.entry(name).or_insert_with(|| format!("{name}\n"));
            }
            for (pair, arrow) in names.windows(2).zip(chain.matches(['>', '~'])) {
                *files.get_mut(pair[0]).unwrap() += &format!("{arrow} {}.ref\n", pair[1]);
            }
        }
        let project = Self::new();
        for (name, text) in files {
            project.write(&format!("{name}.ref"), text);
        }
        project
    }

    pub fn settings(&self, toml: &str) -> &Self {
        let scanners = if self.has_refs.load(Ordering::SeqCst) { SCANNERS } else { "" };
        self.write("baler.toml", format!("{toml}\n{scanners}"))
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        if name.ends_with(".ref") && !self.has_refs.swap(true, Ordering::SeqCst) {
            self.settings(&fs::read_to_string(self.path("baler.toml")).unwrap_or_default());
        }
        self
    }

    pub fn folder(&self) -> PathBuf {
        self.beside("project")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub fn out(&self) -> PathBuf {
        self.beside("out")
    }

    /// A path in the folder of the caches and notes of `out`.
    pub fn state(&self, name: &str) -> PathBuf {
        baler_manifest::format::state_folders(&self.out()).next().unwrap().join(name)
    }

    /// A path next to the project's folder.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn builder(&self) -> Builder {
        Builder::new(self.folder())
    }

    #[track_caller]
    pub fn build(&self) -> Report {
        self.builder().build(self.out()).unwrap()
    }

    #[track_caller]
    pub fn failure(&self) -> String {
        self.builder().build(self.out()).unwrap_err().to_string()
    }

    /// The `baler` binary, started beside the project, so that `project` and `out` name its folders.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_baler"));
        command.args(arguments.split_whitespace()).current_dir(self.root.path());
        // Tests talk only to their own servers.
        let is_foreign = |name: &str| name == "GITHUB_ACTIONS" || name.to_lowercase().ends_with("_proxy");
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_foreign(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        command
    }

    /// As [`command`](Self::command), for a user whose home and temporary folder are `machine`, beside the project.
    pub fn on_machine(&self, machine: &str, arguments: &str) -> Command {
        let (mut command, home) = (self.command(arguments), self.beside(machine));
        command.env_remove("BALER_CACHE_DIR").env_remove("XDG_CACHE_HOME");
        command.envs(["HOME", "LOCALAPPDATA", "TMPDIR", "TMP"].map(|name| (name, &home)));
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// What a command that succeeds says on stderr.
    #[track_caller]
    pub fn succeeds(&self, arguments: &str) -> String {
        said(&self.run(arguments), 0)
    }

    /// Asserts that a command fails with `words` in its message.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &str) {
        let message = said(&self.run(arguments), 1);
        assert!(message.contains(words), "{message}");
    }
}

/// Claims every file, and counts its scans.
pub struct CountingScanner(pub Arc<AtomicUsize>);

impl Scanner for CountingScanner {
    fn name(&self) -> &str {
        "counting"
    }

    fn claims(&self, _: &str) -> bool {
        true
    }

    fn scan(&self, _: &str, _: &[u8], _: &mut Findings) -> Result<(), ScanError> {
        self.0.fetch_add(1, Ordering::SeqCst);
        Ok(())
    }
}

/// Each bundle's assets without `.ref`, as in `"a b | c"`, sorted.
pub fn layout(manifest: &Manifest) -> String {
    let names = |bundle: baler_manifest::Bundle| {
        bundle.assets().map(|asset| asset.path().trim_end_matches(".ref")).collect::<Vec<_>>().join(" ")
    };
    let mut bundles: Vec<String> = manifest.bundles().map(names).collect();
    bundles.sort();
    bundles.join(" | ")
}

/// Bytes that do not compress.
pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

/// Every file below `folder`, apart from an install's own state.
pub fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".baler");
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
    files.map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap())).collect()
}

/// A build's [`files`] without its pointer's date, which comes from the clock outside a repository.
pub fn undated(out: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = files(out);
    let pointer = files.get_mut("current.baler").unwrap();
    let lines = pointer.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"date "));
    *pointer = lines.flatten().copied().collect();
    files
}

/// The paths of a build's assets.
pub fn paths(report: &Report) -> Vec<&str> {
    report.manifest.assets().map(|asset| asset.path()).collect()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// The stderr of a command that must have ended with `code`.
#[track_caller]
pub fn said(output: &Output, code: i32) -> String {
    assert_eq!(output.status.code(), Some(code), "{}", stderr(output));
    stderr(output)
}

/// Damages one bit of a file.
pub fn flip(path: &Path, place: impl Fn(usize) -> usize) {
    let mut bytes = fs::read(path).unwrap();
    let place = place(bytes.len());
    bytes[place] ^= 1;
    // A new file, because the old one may be mapped.
    fs::remove_file(path).unwrap();
    fs::write(path, bytes).unwrap();
}

/// Damages the middle of every file below `folder`.
pub fn flip_all(folder: &Path) {
    files(folder).keys().for_each(|file| flip(&folder.join(file), |len| len / 2));
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
