//! Files that change, disks that fill and builds that die never give wrong bytes or a broken output.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use baler::{Builder, Error, Progress};
use baler_loader::Loader;

use crate::support::{Project, files, noise, stderr};

/// Runs `meddle` between planning and packing, in each of the first `times` attempts.
fn meddling(project: &Project, times: usize, meddle: impl Fn(usize) + Send + Sync + 'static) -> Builder {
    let attempts = AtomicUsize::new(0);
    project.builder().on_progress(move |progress| {
        if matches!(progress, Progress::Planning { .. }) && attempts.load(SeqCst) < times {
            meddle(attempts.fetch_add(1, SeqCst));
        }
    })
}

#[test]
fn a_file_that_changes_during_the_build_is_read_again() {
    for new_len in [100, 600_000, 900_000] {
        let project = Project::new();
        let path =
            project.write("big.bin", noise(1, 600_000)).write("same-size.bin", noise(2, 600_000)).path("big.bin");
        let builder = meddling(&project, 1, move |_| fs::write(&path, noise(3, new_len)).unwrap());
        builder.build(project.out()).unwrap();
        assert_eq!(Loader::open(project.out()).unwrap().load("big.bin").unwrap().bytes(), &noise(3, new_len)[..]);
    }
}

#[test]
fn a_file_that_vanishes_during_the_build_is_left_out() {
    let project = Project::graph("stays");
    let path = project.write("big.bin", noise(1, 600_000)).path("big.bin");
    let builder = meddling(&project, 1, move |_| fs::remove_file(&path).unwrap());
    assert_eq!(builder.build(project.out()).unwrap().assets, 1);
}

#[test]
fn a_file_that_keeps_changing_fails_the_build_and_leaves_the_output() {
    let project = Project::graph("stays");
    project.build();
    let before = files(&project.out());
    let path = project.write("big.bin", noise(9, 600_000)).path("big.bin");
    let builder = meddling(&project, usize::MAX, move |attempt| fs::write(&path, noise(1, 500_000 + attempt)).unwrap());
    let error = builder.build(project.out()).unwrap_err();
    assert!(matches!(&error, Error::Changed { path, .. } if path.ends_with("big.bin")), "{error}");
    assert!(files(&project.out()) == before);
}

#[test]
fn a_strict_build_with_a_warning_leaves_the_output() {
    let project = Project::graph("a");
    project.build();
    let before = files(&project.out());
    let output = project.write("a.ref", "first\n> gone.png").run("build project -o out --strict");
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).contains("warning: a.ref:2: ") && stderr(&output).contains("error: a strict build"));
    assert!(files(&project.out()) == before);
}

/// Under a limit on the size of files, a write past it fails as on a full disk, or else kills the process.
#[cfg(unix)]
#[test]
fn a_build_that_cannot_write_or_is_killed_leaves_the_output_whole() {
    for (trap, code) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        // A bundle is too large in the one, and only the manifest in the other.
        for (count, len) in [(1, 900_000), (600, 1)] {
            let project = Project::graph("a>b");
            project.build();
            let before = files(&project.out());
            (0..count).for_each(|i| _ = project.write(&format!("new/{i}.bin"), noise(i, len)));
            let script = format!("{trap} ulimit -c 0; ulimit -f 16; exec \"$0\" build project -o out");
            let mut shell = std::process::Command::new("sh");
            let output =
                shell.args(["-c", &script, env!("CARGO_BIN_EXE_baler")]).current_dir(project.beside("")).output();
            let output = output.unwrap();
            assert_eq!(output.status.code(), code);
            assert!(
                code.is_none() || stderr(&output).contains("error: `out/") && stderr(&output).contains("too large")
            );
            let after = files(&project.out());
            assert!(before.iter().all(|(name, bytes)| after.get(name) == Some(bytes)));

            fs::remove_dir_all(project.path("new")).unwrap();
            assert!(project.run("build project -o out").status.success());
            assert!(files(&project.out()) == before);
            assert!(!project.out().join(".baler").exists());
        }
    }
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_is_named_with_the_cause() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let project = Project::graph("locked");
    fs::set_permissions(project.path("locked.ref"), fs::Permissions::from_mode(0o000)).unwrap();
    fs::set_permissions(project.beside(""), fs::Permissions::from_mode(0o777)).unwrap();
    // Root can read anything, so the build runs as nobody then, from a copy that nobody can reach.
    let script = ["-c", "cp \"$0\" baler && chmod 755 baler", env!("CARGO_BIN_EXE_baler")];
    assert!(std::process::Command::new("sh").args(script).current_dir(project.beside("")).status().unwrap().success());
    let mut command = std::process::Command::new(project.beside("baler"));
    if project.folder().metadata().unwrap().uid() == 0 {
        command.uid(65534);
    }
    command.env("BALER_CACHE_DIR", "cache");
    let output = command.args(["build", "project", "-o", "out"]).current_dir(project.beside("")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).contains("locked.ref`: Permission denied"), "{}", stderr(&output));
}
