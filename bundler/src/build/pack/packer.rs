//! Gets each bundle's file in the cheapest way: it keeps the one that is there, fetches it, or writes it.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use baler_common::internal::files::Stamp;
use baler_manifest::format::{FolderWriter, content_hash, file_name};
use baler_manifest::{BundleKind, Hash};

use super::manifest::manifest;
use super::packed::{Entries, Packed, PackedBundle, State, staged_path};
use super::reuse::{self, LastBuild};
use super::schedule::for_each_bundle;
use super::write::{write_bundle, write_raw};
use crate::build::cache::{BundleStamps, SharedCache};
use crate::build::cook::Artifact;
use crate::build::index::{AssetId, BundleId, IndexVec};
use crate::build::inputs::Inputs;
use crate::build::link::Graph;
use crate::build::plan::{Plan, PlannedBundle};
use crate::error::Error;

pub(crate) struct Packer<'a> {
    inputs: &'a Inputs<'a>,
    graph: &'a Graph<'a>,
    out: &'a FolderWriter,
    /// `None` to reuse no earlier work.
    stamps: Option<&'a BundleStamps<'a>>,
    encoding: String,
    /// Otherwise no bundle's file is looked for, which saves a first build two failed look-ups for each.
    has_old_bundles: bool,
    last_build: OnceLock<Option<LastBuild>>,
}

impl<'a> Packer<'a> {
    pub(in crate::build) fn new(
        inputs: &'a Inputs<'a>,
        graph: &'a Graph<'a>,
        out: &'a FolderWriter,
        stamps: Option<&'a BundleStamps<'a>>,
    ) -> Self {
        let old_bundles = std::fs::read_dir(out.folder().path().join("bundles"));
        let has_old_bundles = old_bundles.map_or(true, |mut files| files.next().is_some());
        let encoding = inputs.codec.encoding();
        Self { inputs, graph, out, stamps, encoding, has_old_bundles, last_build: OnceLock::new() }
    }

    pub fn pack(&self, plan: &Plan) -> Result<Packed, Error> {
        let hashes = Mutex::new(IndexVec::from(vec![Hash::default(); self.graph.assets.len()]));
        let bundles = for_each_bundle(self.inputs, self.graph, plan, |id, buffer| {
            let contents = self.contents(&plan.bundles[id]);
            let (bundle, entries) = self.pack_bundle(id, &plan.bundles[id], &contents, buffer)?;
            let mut hashes = hashes.lock().unwrap_or_else(PoisonError::into_inner);
            contents.into_iter().zip(entries).for_each(|(content, (hash, _))| hashes[content] = hash);
            Ok(bundle)
        })?;
        let mut hashes = hashes.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (id, asset) in self.graph.assets.entries() {
            hashes[id] = hashes[asset.content];
        }
        let manifest =
            manifest(self.graph, plan, &hashes, &self.inputs.codec).map_err(Error::at(self.out.folder().path()))?;
        Ok(Packed { manifest, bundles: bundles.into(), hashes })
    }

    /// Puts this shard's bundles in the shared cache. Says of each whether it had to be made.
    #[cfg(feature = "cli")]
    pub fn fill_shared_cache(&self, plan: &Plan) -> Result<Vec<bool>, Error> {
        for_each_bundle(self.inputs, self.graph, plan, |id, buffer| {
            let bundle = &plan.bundles[id];
            let contents = self.contents(bundle);
            let entry = self.known_entries(&contents).and_then(|entries| self.shared_entry(bundle.kind, &entries));
            if entry.is_none_or(|(shared, key)| shared.has(&key)) {
                return Ok(false);
            }
            self.pack_bundle(id, bundle, &contents, buffer)?;
            _ = std::fs::remove_file(staged_path(self.out, id));
            Ok(true)
        })
    }

    fn pack_bundle(
        &self,
        id: BundleId,
        bundle: &PlannedBundle,
        contents: &[AssetId],
        buffer: &mut Vec<u8>,
    ) -> Result<(PackedBundle, Vec<(Hash, u64)>), Error> {
        let (codec, out, kind) = (&self.inputs.codec, self.out.folder().path(), bundle.kind);
        let file_of = |entries: &Entries| {
            ["bundles/", &file_name(&bundle.name, kind, content_hash(entries), &self.encoding, codec)].concat()
        };
        let files_read = self.artifacts(contents).filter(|artifact| artifact.digest.is_none()).count();
        let known = self.known_entries(contents);
        let shared = known.as_ref().and_then(|entries| self.shared_entry(kind, entries));

        if let Some(entries) = known.as_ref().filter(|_| self.has_old_bundles)
            && let file = file_of(entries)
            && let Some(stamp) = self.find_whole(&file, kind, entries)
        {
            // The stamp alone is no ground to hand the file to other machines.
            if let Some((shared, key)) = shared.filter(|(shared, key)| !shared.has(key)) {
                reuse::check(codec, &out.join(&file), kind, entries)?;
                shared.store(&key, &out.join(&file));
            }
            let kept = PackedBundle { file, state: State::Kept(stamp), files_read, is_from_shared_cache: false };
            return Ok((kept, entries.clone()));
        }

        let staged = staged_path(self.out, id);
        let fetched = known.filter(|entries| shared.as_ref().is_some_and(|it| self.fetch(it, entries, &staged)));
        let is_from_shared_cache = fetched.is_some();
        let entries = match (fetched, kind) {
            (Some(entries), _) => entries,
            (None, BundleKind::Raw) => vec![write_raw(self.graph.artifact(contents[0]), &staged, buffer)?],
            (None, _) => write_bundle(codec, self.artifacts(contents), || self.last_build(), &staged, buffer)?,
        };
        if let Some((shared, key)) = shared.filter(|_| !is_from_shared_cache) {
            shared.store(&key, &staged);
        }
        // A whole file is never replaced, since a running game may have it mapped.
        let file = file_of(&entries);
        let whole = self.has_old_bundles.then(|| reuse::check(codec, &out.join(&file), kind, &entries).ok()).flatten();
        let state = whole.map_or(State::Staged, State::Kept);
        Ok((PackedBundle { file, state, files_read, is_from_shared_cache }, entries))
    }

    /// The bundle's distinct contents, each as the first asset that has it.
    fn contents(&self, bundle: &PlannedBundle) -> Vec<AssetId> {
        let mut seen = foldhash::HashSet::with_capacity_and_hasher(bundle.assets.len(), Default::default());
        bundle.assets.iter().map(|&asset| self.graph.assets[asset].content).filter(|&it| seen.insert(it)).collect()
    }

    fn artifacts(&self, contents: &[AssetId]) -> impl Iterator<Item = &Artifact<'_>> {
        contents.iter().map(|&content| self.graph.artifact(content))
    }

    fn known_entries(&self, contents: &[AssetId]) -> Option<Vec<(Hash, u64)>> {
        self.artifacts(contents).map(|artifact| Some((artifact.hash()?, artifact.size))).collect()
    }

    /// The stamp of the bundle's file, if an earlier build wrote it and it is still whole.
    fn find_whole(&self, file: &str, kind: BundleKind, entries: &Entries) -> Option<Stamp> {
        let (stamps, path) = (self.stamps?, self.out.folder().path().join(file));
        let stamp = Stamp::of_path(&path, &path.metadata().ok()?).ok()?;
        if stamps.vouches_for(file, stamp) {
            Some(stamp)
        } else {
            reuse::check(&self.inputs.codec, &path, kind, entries).ok()
        }
    }

    /// A raw asset is never in the shared cache, since the project has its bytes.
    fn shared_entry(&self, kind: BundleKind, entries: &Entries) -> Option<(&SharedCache, String)> {
        let shared = self.inputs.shared.as_ref().filter(|_| kind != BundleKind::Raw)?;
        Some((shared, shared.bundle_key(&self.encoding, content_hash(entries))))
    }

    fn fetch(&self, (shared, key): &(&SharedCache, String), entries: &Entries, to: &Path) -> bool {
        shared.fetch(key, reuse::most_bytes(entries), to, || reuse::decodes_to(&self.inputs.codec, to, entries))
    }

    fn last_build(&self) -> Option<&LastBuild> {
        self.stamps?;
        self.last_build.get_or_init(|| LastBuild::open(self.out.folder(), &self.inputs.codec)).as_ref()
    }
}
