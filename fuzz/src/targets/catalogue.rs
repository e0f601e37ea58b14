//! A site's catalogue, followed by the bundle index that each of its rows is made to name.

use std::hint::black_box;

use baler_manifest::BundleKind;
use baler_manifest::site::{Blob, Catalogue, StoredBundle};

use crate::Target;
use crate::fixtures::BUILD;

pub const TARGET: Target = Target { name: "catalogue", run, seeds };

fn run(input: &[u8]) -> Option<()> {
    let catalogue = Catalogue::parse(input).ok()?;
    assert_eq!(Catalogue::parse(&catalogue.to_bytes()).unwrap(), catalogue);
    let opened = BUILD.manifest().bundles().filter_map(|bundle| {
        let stored = catalogue.find(bundle).ok()?;
        black_box(stored.file());
        let index = &input[input.len().checked_sub(stored.index.size as usize)?..];
        StoredBundle { index: Blob::of(index), ..stored }.open_index(index, bundle).ok()
    });
    (opened.count() > 0).then_some(())
}

fn seeds() -> Vec<Vec<u8>> {
    let manifest = Blob::of(BUILD.manifest().as_bytes());
    let packed = BUILD.manifest().bundles().filter(|bundle| bundle.kind() != BundleKind::Raw);
    let seeds = packed.map(|bundle| {
        let file = BUILD.open_stored(bundle).unwrap();
        let stored =
            StoredBundle::of(&baler_manifest::format::Codec::default(), file.size(), |range| file.read(range)).unwrap();
        let catalogue = Catalogue { manifest, manifest_size: manifest.size, bundles: vec![stored; bundle.index() + 1] };
        [&catalogue.to_bytes()[..], &file.read(stored.index_range()).unwrap()].concat()
    });
    seeds.collect()
}
