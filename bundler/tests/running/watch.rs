use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use baler_loader::Loader;

use crate::support::{Project, stderr};
use crate::text;

const PATIENCE: Duration = Duration::from_secs(60);

/// A running `baler watch`, and the lines that it says.
struct Watching(Child, Receiver<String>);

impl Watching {
    fn start(project: &Project, arguments: &str) -> Self {
        let mut child = project.command(&format!("watch {arguments}")).stderr(Stdio::piped()).spawn().unwrap();
        let (said, (sender, lines)) = (BufReader::new(child.stderr.take().unwrap()), channel());
        std::thread::spawn(move || said.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self(child, lines)
    }

    fn until_it_says(&self, start: &str) -> String {
        let mut lines = std::iter::repeat_with(|| self.1.recv_timeout(PATIENCE).unwrap());
        lines.find(|line| line.starts_with(start)).unwrap()
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Saves in one step, as editors do, so that no build sees half a file.
fn save(project: &Project, name: &str, content: &str) {
    fs::rename(project.write(".saving", content).path(".saving"), project.path(name)).unwrap();
}

#[test]
fn each_save_reaches_a_running_loader_and_a_failed_build_is_survived() {
    let project = Project::graph("a>t");
    let watching = Watching::start(&project, "project -o out --strict");
    watching.until_it_says("Built");
    let loader = Loader::open(project.out()).unwrap();
    let before = loader.load("a.ref").unwrap();

    save(&project, "t.ref", "> new/folder/u.ref");
    watching.until_it_says("error");
    assert!(loader.reload().unwrap().is_empty());

    fs::create_dir_all(project.path("new/folder")).unwrap();
    save(&project, "new/folder/u.ref", "1");
    watching.until_it_says("Built");
    let changes = loader.reload().unwrap();
    assert_eq!([changes.added, changes.changed, changes.dependents], [["new/folder/u.ref"], ["t.ref"], ["a.ref"]]);
    assert_eq!(before.dependencies()[0].bytes(), b"t\n");

    save(&project, "new/folder/u.ref", "2");
    watching.until_it_says("Built");
    loader.reload().unwrap();
    assert_eq!(text(&loader, "new/folder/u.ref"), "2");
}

#[test]
fn its_own_output_and_dot_folders_set_off_no_build() {
    let project = Project::graph("a");
    let watching = Watching::start(&project, "project -o project/out --single-file=project/game.baler");
    watching.until_it_says("Built");
    // Any build, even a silent one, would write the single file again.
    fs::remove_file(project.path("game.baler")).unwrap();
    project.write("out/note", "").write(".git/index", "");
    let started = Instant::now();
    while started.elapsed() < Duration::from_millis(500) {
        assert!(!project.path("game.baler").exists());
        std::thread::sleep(Duration::from_millis(20));
    }
    save(&project, "a.ref", "edited");
    watching.until_it_says("Built");
    assert_eq!(text(&Loader::open(project.path("game.baler")).unwrap(), "a.ref"), "edited");
}

#[test]
fn settings_outside_the_project_are_watched() {
    let project = Project::graph("a b");
    fs::write(project.beside("other.toml"), "").unwrap();
    let watching = Watching::start(&project, "project -o out --config other.toml");
    watching.until_it_says("Built 2 assets");
    fs::write(project.beside("other.toml"), "[build]\nexclude = ['b.ref']").unwrap();
    watching.until_it_says("Built 1 asset");
}

#[test]
fn a_missing_project_ends_it_at_once() {
    let output = Project::new().run("watch nowhere -o out");
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).starts_with("error: `nowhere`"), "{output:?}");
}

#[cfg(unix)]
#[test]
fn it_survives_its_folder_being_replaced() {
    let project = Project::graph("a");
    let watching = Watching::start(&project, "project -o out");
    watching.until_it_says("Built 1 asset");
    project.write("../next/b", "b").write("../next/c", "c");
    fs::rename(project.folder(), project.beside("old")).unwrap();
    fs::rename(project.beside("next"), project.folder()).unwrap();
    watching.until_it_says("Built 2 assets");
    save(&project, "d", "d");
    watching.until_it_says("Built 3 assets");
}
