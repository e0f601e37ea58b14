//! `--cache` and `--shard`, on a folder.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use baler::{Builder, Profile, Report, WarningKind};
use serde_json::Value;

use crate::support::{CountingScanner, Project, files, noise, undated};

/// Eight bundles, and one raw file.
fn sample() -> Project {
    let project = Project::graph("a>shared b>shared c>shared d>shared e>shared f>shared");
    project.write("big.bin", [noise(1, 600_000), vec![0; 600_000]].concat()).write("film.webm", "film");
    project.settings("[[groups]]\nname = 'video'\ninclude = '*.webm'\nraw = true");
    project
}

/// As on a new machine.
#[track_caller]
fn fresh_build(project: &Project, builder: &Builder) -> Report {
    let [cached, plain] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let report = builder.clone().shared_cache(project.beside("cache")).strict(true).build(cached.path()).unwrap();
    project.builder().build(plain.path()).unwrap();
    assert!(undated(cached.path()) == undated(plain.path()));
    report
}

#[test]
fn a_second_machine_neither_scans_nor_compresses() {
    let (project, scans) = (sample(), Arc::new(AtomicUsize::new(0)));
    let builder = project.builder().scanner(CountingScanner(Arc::clone(&scans)));
    let work = || (fresh_build(&project, &builder).bundles_from_cache, scans.swap(0, SeqCst));
    assert_eq!([work(), work()], [(0, 9), (8, 0)]);
    project.write("shared.ref", "edited");
    assert!(matches!(work(), (7, 1..=3)));
}

#[test]
fn an_output_that_is_up_to_date_still_fills_the_cache() {
    let project = sample();
    project.build();
    project.builder().shared_cache(project.beside("cache")).build(project.out()).unwrap();
    assert_eq!(fresh_build(&project, &project.builder()).bundles_from_cache, 8);
}

#[test]
fn profiles_do_not_share_bundles() {
    let project = sample();
    project.builder().profile(Profile::Release).shared_cache(project.beside("cache")).build(project.out()).unwrap();
    assert_eq!(fresh_build(&project, &project.builder()).bundles_from_cache, 0);
}

#[test]
fn damaged_entries_are_told_of_and_made_again() {
    let project = sample();
    fresh_build(&project, &project.builder());
    let whole = files(&project.beside("cache"));
    type Damage = fn(&[u8], &[u8]) -> Vec<u8>;
    let damages: [Damage; 4] = [
        |own, _| own[..own.len() / 2].to_vec(),
        |own, _| [&own[..13], &[!own[13]], &own[14..]].concat(),
        |own, _| own.repeat(9),
        |_, another| another.to_vec(),
    ];
    for damage in damages {
        for ((name, own), another) in whole.iter().zip(whole.values().cycle().skip(1)) {
            fs::write(project.beside("cache").join(name), damage(own, another)).unwrap();
        }
        let report = fresh_build(&project, &project.builder());
        assert_eq!((report.bundles_from_cache, report.warnings.len()), (0, 1));
        assert_eq!(report.warnings[0].message, format!("{} of the cache's entries were damaged", whole.len()));
        assert!(files(&project.beside("cache")) == whole);
    }
}

#[test]
fn a_cache_that_cannot_be_used_is_one_warning() {
    let project = sample();
    fs::write(project.beside("cache"), "a file").unwrap();
    let kinds = |report: Report| report.warnings.iter().map(|warning| warning.kind).collect::<Vec<_>>();
    assert_eq!(kinds(fresh_build(&project, &project.builder())), [WarningKind::Cache]);
    assert_eq!(
        kinds(project.builder().shared_cache("gopher://cache").build(project.out()).unwrap()),
        [WarningKind::Cache]
    );
}

#[test]
fn shards_split_the_work_and_a_last_build_assembles_it() {
    let project = sample();
    let shard = |index: usize| {
        let output = project.run(&format!("build project -o shard{index} --cache cache --shard {index}/3 --json"));
        assert!(files(&project.beside(&format!("shard{index}"))).is_empty());
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        (report["bundles"].as_u64().unwrap(), report["bundles_written"].as_u64().unwrap())
    };
    let shares = [1, 2, 3].map(shard);
    assert!(shares.iter().all(|share| share.0 == 3) && shares.iter().map(|share| share.1).sum::<u64>() == 8);
    assert_eq!(shard(1), (3, 0));
    let filled = files(&project.beside("cache"));
    assert_eq!(fresh_build(&project, &project.builder()).bundles_from_cache, 8);
    assert!(files(&project.beside("cache")) == filled);

    for flags in ["--cache cache --shard 0/3", "--cache cache --shard 4/3", "--cache cache --shard 2", "--shard 1/3"] {
        assert_eq!(project.run(&format!("build project -o out {flags}")).status.code(), Some(2));
    }
}
