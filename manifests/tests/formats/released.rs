//! Files that the first version of each format was released with. They must open for ever.

use std::path::Path;

use baler_manifest::format::{BundleIndex, Codec, Folder, SingleFile};
use baler_manifest::{BundleKind, Hash, Manifest};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/build-1");

fn slice(bytes: &[u8], range: std::ops::Range<u64>) -> &[u8] {
    &bytes[range.start as usize..range.end as usize]
}

#[test]
fn a_version_1_manifest_has_all_its_facts() {
    let manifest = Manifest::open(FIXTURES).unwrap();
    let level = manifest.asset("one").unwrap();
    assert_eq!((level.path(), level.size(), level.is_declared()), ("levels/one.txt", 58, true));
    assert!(level.labels().eq(["levels"]) && level.late_dependencies().eq(["voice/hi.txt"]));
    assert!(level.dependencies().map(|it| it.path()).eq(["art/stone.bin"]));
    assert!(level.weak_dependencies().map(|it| it.path()).eq(["levels/two.txt"]));
    assert!(level.bundle().dependencies().map(|it| it.name()).eq(["art/stone"]));
    assert_eq!(manifest.asset("art/stone.bin.meta").unwrap().owner(), manifest.asset("art/stone.bin"));
    assert!(
        manifest.variants("voice/hi.txt").flat_map(|it| it.variant_values()).eq([("locale", "en"), ("locale", "fr")])
    );
    // Patches rely on this.
    assert_eq!(manifest.draft().finish().unwrap().as_bytes(), manifest.as_bytes());
}

#[test]
fn version_1_bundles_decode_from_a_folder_and_from_a_single_file() {
    let (manifest, pointer) = (Manifest::open(FIXTURES).unwrap(), Folder::new(FIXTURES).pointer().unwrap());
    let single = std::fs::read(Path::new(FIXTURES).join("assets.baler")).unwrap();
    let table = SingleFile::read(single.len() as u64, |range| Ok(slice(&single, range))).unwrap();
    assert_eq!(slice(&single, table.find(&pointer.manifest_file()).unwrap()), manifest.as_bytes());
    assert_eq!(manifest.assets().len(), 8);
    for asset in manifest.assets() {
        let file = pointer.bundle_file(asset.bundle());
        let bytes = std::fs::read(Path::new(FIXTURES).join(&file)).unwrap();
        assert_eq!(slice(&single, table.find(&file).unwrap()), bytes);
        let mut plain = Vec::new();
        if asset.bundle().kind() == BundleKind::Raw {
            plain = bytes;
        } else {
            let index =
                BundleIndex::read(&Codec::default(), bytes.len() as u64, |range| Ok(slice(&bytes, range))).unwrap();
            for frame in index.entry(asset.slot(), asset.size()).unwrap().frames() {
                Codec::default().decode_unchecked(frame, slice(&bytes, frame.range()), &mut plain).unwrap();
            }
        }
        assert_eq!(Hash::of(&plain), asset.hash(), "{}", asset.path());
    }
}
