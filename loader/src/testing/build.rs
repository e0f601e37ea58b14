//! Makes a build from a short description.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use baler_common::internal::files::StagedFile;
use baler_manifest::format::{
    AssetDraft, BundleDraft, BundleWriter, Codec, Draft, Folder, Pointer, SingleFile, state_folders,
};
use baler_manifest::{BundleKind, Hash, Manifest};
use bytes::Bytes;

use super::TestSource;
use crate::runtime::sorted;
use crate::{Build, Loader};

/// A build's description. The methods after [`asset`](Self::asset) describe that asset.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct TestBuild {
    assets: BTreeMap<String, Described>,
    current: String,
}

#[derive(Debug, Clone, Default)]
struct Described {
    bytes: Bytes,
    bundle: String,
    raw: bool,
    strong: Vec<String>,
    weak: Vec<String>,
    labels: Vec<String>,
    addresses: Vec<String>,
    variant_name: Option<String>,
    variant_values: Vec<String>,
}

/// `len` bytes that do not compress.
pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    let mut bytes = Vec::with_capacity(len + 8);
    while bytes.len() < len {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        bytes.extend_from_slice(&state.to_le_bytes());
    }
    bytes.truncate(len);
    bytes
}

impl TestBuild {
    /// A build with no assets.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an asset in a bundle named as its path is. If the path is there already, only its bytes change.
    pub fn asset(mut self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.current = path.to_owned();
        let fresh = || Described { bundle: path.to_owned(), ..Described::default() };
        self.assets.entry(path.to_owned()).or_insert_with(fresh).bytes = Bytes::copy_from_slice(bytes.as_ref());
        self
    }

    /// Removes an asset.
    pub fn without(mut self, path: &str) -> Self {
        self.assets.remove(path);
        self
    }

    /// Puts the asset in this bundle. Assets that form a cycle must share one.
    pub fn in_bundle(self, bundle: &str) -> Self {
        self.describe(|asset| asset.bundle = bundle.to_owned())
    }

    /// Makes its bundle's file the plain asset.
    pub fn raw(self) -> Self {
        self.describe(|asset| asset.raw = true)
    }

    /// Adds a strong reference. A variant's name, or a name that this build lacks, is resolved at load.
    pub fn needs(self, name: &str) -> Self {
        self.describe(|asset| asset.strong.push(name.to_owned()))
    }

    /// Adds a weak reference.
    pub fn mentions(self, name: &str) -> Self {
        self.describe(|asset| asset.weak.push(name.to_owned()))
    }

    /// Adds a label.
    pub fn label(self, label: &str) -> Self {
        self.describe(|asset| asset.labels.push(label.to_owned()))
    }

    /// Adds an address.
    pub fn address(self, address: &str) -> Self {
        self.describe(|asset| asset.addresses.push(address.to_owned()))
    }

    /// Makes it a variant of `name`, with values such as `locale=pt`. With none it is the fallback.
    pub fn variant(self, name: &str, values: &[&str]) -> Self {
        self.describe(|asset| {
            asset.variant_name = Some(name.to_owned());
            asset.variant_values = values.iter().map(|&value| value.to_owned()).collect();
        })
    }

    /// A source in memory that holds this build.
    pub fn source(&self) -> TestSource {
        let source = TestSource::default();
        source.publish(self);
        source
    }

    /// This build, in memory.
    pub fn build(&self) -> Build {
        self.source().build()
    }

    /// As [`TestSource::loader`].
    pub fn loader(&self) -> Loader {
        self.source().loader()
    }

    /// Makes this the current build of an output folder, and clears old ones away as a real build does.
    pub fn write(&self, folder: &Path) {
        let (pointer, manifest, files) = self.pack();
        let writer = Folder::new(folder).lock(|| {}).unwrap();
        let stage = |(number, (file, bytes)): (usize, (String, Bytes))| {
            let staged = writer.staging(&number.to_string());
            fs::write(&staged, bytes).unwrap();
            (staged, file)
        };
        let staged: Vec<_> = files.into_iter().enumerate().map(stage).collect();
        let staged = staged.iter().map(|(path, file)| (path.as_path(), file.as_str()));
        let state = state_folders(folder).find(|state| fs::create_dir_all(state).is_ok());
        writer
            .add_build(&pointer, &manifest, staged.clone())
            .unwrap()
            .into_iter()
            .for_each(|next| next.finish().unwrap());
        writer.clear_old_builds(pointer.manifest, staged.map(|(_, file)| file), state.as_deref()).unwrap();
    }

    /// Writes it to `folder`, and from there to the single file `to`, which it replaces in one step.
    pub fn write_single_file(&self, folder: &Path, to: &Path) {
        self.write(folder);
        let ((pointer, manifest, _), staged) = (self.pack(), StagedFile::create_beside(to).unwrap());
        let path_of = |bundle: baler_manifest::Bundle<'_>| folder.join(pointer.bundle_file(bundle));
        SingleFile::write(&pointer, &manifest, path_of, staged.file(), to).unwrap();
        staged.persist(to).unwrap();
    }

    fn describe(mut self, change: impl FnOnce(&mut Described)) -> Self {
        change(self.assets.get_mut(&self.current).expect("an asset comes before what describes it"));
        self
    }

    /// The pointer, the manifest, and each bundle's file by its path.
    pub(super) fn pack(&self) -> (Pointer, Manifest, Vec<(String, Bytes)>) {
        let manifest = self.draft().finish().unwrap();
        let pointer = Pointer::new(manifest.hash(), Codec::default().encoding());
        let files = manifest.bundles().map(|bundle| {
            let mut contents = bundle.contents().map(|asset| (&self.assets[asset.path()].bytes, asset.hash()));
            if bundle.kind() == BundleKind::Raw {
                return (pointer.bundle_file(bundle), contents.next().unwrap().0.clone());
            }
            let mut file = Vec::new();
            let mut writer = BundleWriter::new(&Codec::default(), &mut file).unwrap();
            contents.for_each(|(bytes, hash)| writer.add(bytes, hash).unwrap());
            writer.finish().unwrap();
            (pointer.bundle_file(bundle), file.into())
        });
        let files = files.collect();
        (pointer, manifest, files)
    }

    fn draft(&self) -> Draft<'_> {
        let paths: Vec<&str> = self.assets.keys().map(String::as_str).collect();
        let bundles = sorted(self.assets.values().map(|asset| asset.bundle.as_str()));
        let shared = sorted(self.assets.values().filter_map(|asset| asset.variant_name.as_deref()));
        let mut draft = Draft::default();
        let bundle = |&name| BundleDraft { name, kind: BundleKind::Root, is_merged: false, is_cut: false };
        draft.bundles = bundles.iter().map(bundle).collect();
        for ((path, asset), index) in self.assets.iter().zip(0..) {
            let bundle = bundles.binary_search(&asset.bundle.as_str()).unwrap();
            if asset.raw {
                draft.bundles[bundle].kind = BundleKind::Raw;
            }
            let (size, hash, bundle) = (asset.bytes.len() as u64, Hash::of(&asset.bytes), bundle as u32);
            draft.assets.push(AssetDraft { path, size, hash, bundle, is_root: true, is_declared: false });
            let strong = (&asset.strong, &mut draft.strong, &mut draft.late_strong);
            for (names, known, late) in [strong, (&asset.weak, &mut draft.weak, &mut draft.late_weak)] {
                for name in names.iter().map(String::as_str) {
                    match paths.binary_search(&name) {
                        Ok(target) if shared.binary_search(&name).is_err() => known.push((index, target as u32)),
                        _ => late.push((name, index)),
                    }
                }
            }
            draft.labels.extend(asset.labels.iter().map(|name| (name.as_str(), index)));
            draft.addresses.extend(asset.addresses.iter().map(|name| (name.as_str(), index)));
            draft.variant_names.extend(asset.variant_name.iter().map(|name| (name.as_str(), index)));
            draft.variant_values.extend(asset.variant_values.iter().map(|name| (name.as_str(), index)));
        }
        draft
    }
}
