//! A source that downloads gets a load's bundles side by side.

use std::io;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use baler_loader::testing::{TestBuild, TestSource};
use baler_loader::{Build, Loader, Source, SourceFile};

/// No bundle opens until four are asked for.
struct Distant(TestSource, Mutex<usize>, Condvar);

impl Source for Distant {
    fn open(&self, file: &str) -> io::Result<SourceFile> {
        self.0.open(file)
    }

    fn open_bundle(&self, bundle: baler_loader::manifest::Bundle<'_>, file: &str) -> io::Result<SourceFile> {
        let mut asked = self.1.lock().unwrap();
        *asked += 1;
        self.2.notify_all();
        let asked = *self.2.wait_timeout_while(asked, Duration::from_secs(60), |asked| *asked < 4).unwrap().0;
        assert_eq!(asked, 4);
        self.0.open_bundle(bundle, file)
    }

    fn opens_at_once(&self) -> usize {
        4
    }
}

#[test]
fn a_blocking_load_asks_for_its_whole_closure_at_once_and_opens_each_bundle_once() {
    let props = ["a", "b", "c"];
    let build = props.iter().fold(TestBuild::new(), |build, name| build.asset(name, name));
    let source = props.iter().fold(build.asset("level", "level"), |build, name| build.needs(name)).source();
    let build = Build::from_source(Distant(source.clone(), Mutex::new(0), Condvar::new())).unwrap();
    let level = Loader::builder().threads(0).with_build(build).load("level").unwrap();
    assert_eq!(level.dependencies().len(), 3);
    assert_eq!(props.map(|name| source.opens(name)), [1; 3]);
    drop(level);
    assert_eq!(source.open_files(), 0);
}
