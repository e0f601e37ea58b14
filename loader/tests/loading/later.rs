//! A source that answers later, as one in a browser must.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use baler_loader::manifest::Bundle;
use baler_loader::testing::{TestBuild, TestSource};
use baler_loader::{Build, ErrorKind, Loader, NotReady, Source, SourceFile};

use crate::prose;

/// The ranges that have been fetched, with their files.
type Fetched = Arc<Mutex<Vec<(String, Range<u64>)>>>;

struct Remote(TestSource, Fetched);

impl Source for Remote {
    fn open(&self, file: &str) -> io::Result<SourceFile> {
        self.0.open(file)
    }

    fn open_bundle(&self, bundle: Bundle<'_>, file: &str) -> io::Result<SourceFile> {
        let (whole, fetched, file) = (self.0.open_bundle(bundle, file)?, self.1.clone(), file.to_owned());
        Ok(SourceFile::from_reader(whole.size(), move |range| {
            let is_here = fetched.lock().unwrap().contains(&(file.clone(), range.clone()));
            if is_here { whole.read(range) } else { Err(NotReady::default().into()) }
        }))
    }
}

#[test]
fn a_request_waits_for_the_ranges_that_it_names() {
    let content = prose(900_000);
    let source = TestBuild::new().asset("level", "level").needs("map").asset("map", &content).source();
    let fetched = Fetched::default();
    let loader = Loader::builder().threads(0).with_build(Build::from_source(Remote(source, fetched.clone())).unwrap());
    assert_eq!(loader.load("level").unwrap_err().kind(), ErrorKind::NotReady);

    let request = loader.request("level");
    while loader.update(100) > 0 || !request.is_done() {
        for needed in loader.needed_ranges() {
            let entry = (needed.file.to_str().unwrap().to_owned(), needed.range.unwrap());
            assert!(!fetched.lock().unwrap().contains(&entry));
            fetched.lock().unwrap().push(entry);
        }
        loader.resume();
    }
    assert!(request.wait().unwrap().dependencies()[0].bytes() == content);
    assert!(loader.needed_ranges().is_empty() && loader.snapshot().is_empty());
}
