//! Uses a build as a game does, since a reader's mistake often shows only in what trusts it.

use std::io::{self, Read, Seek, SeekFrom};

use baler_loader::{Build, Loader, Source, SourceFile};
use baler_manifest::format::{POINTER_FILE, Pointer};
use baler_manifest::{Bundle, Hash, Manifest};

/// The build of `manifest`, whose bundles `open_bundle` gives.
pub fn build_of(
    manifest: &Manifest,
    open_bundle: impl Fn(Bundle<'_>) -> Option<SourceFile> + Send + Sync + 'static,
) -> Build {
    Build::from_source(Parts(manifest.clone(), open_bundle)).expect("a manifest that parsed opens as a build")
}

struct Parts<F>(Manifest, F);

impl<F: Fn(Bundle<'_>) -> Option<SourceFile> + Send + Sync + 'static> Source for Parts<F> {
    fn open(&self, file: &str) -> io::Result<SourceFile> {
        Ok(SourceFile::from_bytes(match file {
            POINTER_FILE => Pointer::new(self.0.hash(), "fuzz").to_text().into_bytes(),
            _ => self.0.as_bytes().to_vec(),
        }))
    }

    fn open_bundle(&self, bundle: Bundle<'_>, _file: &str) -> io::Result<SourceFile> {
        Ok(self.1(bundle).ok_or(io::ErrorKind::NotFound)?)
    }
}

/// Reads each asset whole and as a stream. Returns whether every bundle passed its check.
pub fn read_all(build: &Build) -> bool {
    let mut is_whole = true;
    for bundle in build.manifest().bundles() {
        is_whole &= build.verify(bundle).is_ok();
        let Ok(reader) = build.open_bundle(bundle) else { continue };
        for asset in bundle.assets() {
            let whole = reader.read(asset).ok();
            if let Some(bytes) = &whole {
                assert_eq!((Hash::of(bytes), bytes.len() as u64), (asset.hash(), asset.size()));
            }
            let Ok(mut stream) = reader.stream(asset) else { continue };
            let (middle, mut half) = (asset.size() / 2, Vec::new());
            stream.seek(SeekFrom::Start(middle)).unwrap();
            if let (Ok(_), Some(whole)) = (stream.read_to_end(&mut half), whole) {
                assert!(half == whole[middle as usize..], "the stream differs from the whole");
            }
        }
    }
    is_whole
}

/// Loads each name with all that it needs, then lets go of them.
pub fn load_all(build: &Build) {
    let loader = Loader::builder().threads(0).variants(["locale=fr"]).with_build(build.clone());
    let manifest = build.manifest();
    let names = manifest.assets().map(|asset| asset.path()).chain(manifest.variant_names());
    let assets: Vec<_> = names.map(|name| (loader.load(name), loader.weak_dependencies(name))).collect();
    let groups: Vec<_> = manifest.labels().map(|label| loader.load_label(label)).collect();
    loader.set_variants(["locale=en"]);
    loader.snapshot();
    drop((assets, groups));
    loader.update(usize::MAX);
}
