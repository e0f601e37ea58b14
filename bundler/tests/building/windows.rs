//! What Windows asks of a build. `.ci/windows` runs these there too.

use std::fs;

use baler_loader::Loader;

use crate::support::{Project, noise};

#[cfg(unix)]
#[test]
fn a_name_that_windows_cannot_hold_is_reported() {
    let project = Project::new();
    let refused = ["AUX.png", "a:b", "com1/a", "dot.", "folder /a", "what?"];
    refused.iter().chain(&["auxiliary.png", "com10"]).for_each(|name| _ = project.write(name, name));
    let report = project.build();
    assert!(report.warnings.iter().all(|warning| warning.kind == baler::WarningKind::WindowsName));
    assert_eq!(report.warnings.iter().map(|warning| &*warning.path).collect::<Vec<_>>(), refused);
}

#[test]
fn a_build_replaces_files_that_a_running_game_has_open_and_mapped() {
    let project = Project::new();
    let (old, new) = (noise(1, 20 << 20), noise(2, 1000));
    let build = || project.builder().single_file(project.beside("game.baler")).build(project.out()).unwrap();
    project.write("a.bin", &old);
    build();
    let loaders = [project.out(), project.beside("game.baler")].map(|path| Loader::open(path).unwrap());
    let held = loaders.each_ref().map(|loader| loader.load("a.bin").unwrap());
    project.write("a.bin", &new);
    build();
    for (loader, held) in loaders.iter().zip(held) {
        loader.reload().unwrap();
        assert!(held.bytes() == old && loader.load("a.bin").unwrap().bytes() == new);
    }
}

#[test]
fn a_build_outlasts_a_scanner_that_holds_its_pointer_for_a_moment() {
    let project = Project::new();
    project.write("a", "old").build();
    let mut options = fs::File::options();
    // Others may read it, and neither replace nor delete it.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 1);
    let held = options.read(true).open(project.out().join("current.baler")).unwrap();
    project.write("a", "new");
    std::thread::scope(|scope| {
        let building = scope.spawn(|| project.build());
        std::thread::sleep(std::time::Duration::from_secs(1));
        drop(held);
        building.join().unwrap();
    });
    assert_eq!(project.run("cat out a").stdout, b"new");
}
