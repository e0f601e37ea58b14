//! Writes a plan's bundles and its manifest. Nothing here changes what the output's pointer reaches.

mod bundle;
mod manifest;
mod stored;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use baler_manifest::format::{Compression, FolderWriter, content_hash, file_name};
use baler_manifest::{BundleKind, Hash};
pub(crate) use manifest::manifest;
use rayon::prelude::*;
use stored::LastBuild;

use crate::cache::{Remembered, Shared};
use crate::graph::Graph;
use crate::plan::{Plan, PlannedBundle};
use crate::project::{File, Project, Stamp};
use crate::{Error, Progress};

pub(crate) struct Packer<'a> {
    pub project: &'a Project,
    pub graph: &'a Graph<'a>,
    pub out: &'a FolderWriter,
    pub compression: Compression,
    /// `None` to write everything afresh.
    pub remembered: Option<&'a Remembered<'a>>,
    pub shared: Option<&'a Shared>,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// One bundle's file.
pub(crate) struct Packed {
    /// Its path from the output folder.
    pub file: String,
    pub state: State,
    /// The hash of each distinct content, with the first asset that has it.
    pub hashes: Vec<(u32, Hash)>,
    /// How many of the project's files were first read for it.
    pub files_read: usize,
    pub is_from_shared_cache: bool,
}

pub(crate) enum State {
    /// It was there already.
    Kept(Stamp),
    /// It is written, and waits for the switch.
    Staged(PathBuf),
}

/// One distinct content of a bundle.
struct Content<'a> {
    id: u32,
    file: &'a File,
}

/// The hash and size of each distinct content of a bundle.
type Entries = [(Hash, u64)];

/// What all threads share while they pack.
struct Work<'a> {
    packer: &'a Packer<'a>,
    encoding: String,
    /// Otherwise no bundle's file is looked for, which saves a first build two failed look-ups for each.
    has_old_bundles: bool,
    last_build: OnceLock<Option<LastBuild>>,
}

impl Packer<'_> {
    /// The files, in the plan's order.
    pub fn pack(&self, plan: &Plan) -> Result<Vec<Packed>, Error> {
        self.for_each_bundle(plan, |work, bundle, staged, buffer| work.pack(bundle, staged, buffer))
    }

    /// Puts this shard's bundles in the shared cache. Says of each whether it had to be made.
    pub fn fill_shared_cache(&self, plan: &Plan) -> Result<Vec<bool>, Error> {
        self.for_each_bundle(plan, |work, bundle, staged, buffer| {
            let known = known_entries(&work.contents(bundle));
            let entry = known.and_then(|entries| work.shared_entry(bundle.kind, &entries));
            if entry.is_none_or(|(shared, key)| shared.has(&key)) {
                return Ok(false);
            }
            work.pack(bundle, staged, buffer)?;
            _ = std::fs::remove_file(staged);
            Ok(true)
        })
    }

    /// A thread takes a bundle at a time, largest first, and when none is left it helps with large assets' chunks.
    fn for_each_bundle<T: Send>(
        &self,
        plan: &Plan,
        job: impl Fn(&Work<'_>, &PlannedBundle, &Path, &mut Vec<u8>) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let old_bundles = std::fs::read_dir(self.out.folder().path().join("bundles"));
        let has_old_bundles = old_bundles.map_or(true, |mut files| files.next().is_some());
        let encoding = self.compression.encoding();
        let work = Work { packer: self, encoding, has_old_bundles, last_build: OnceLock::new() };
        let size = |bundle: &PlannedBundle| bundle.assets.iter().map(|&a| self.graph.assets[a as usize].size).sum();
        let mut queue: Vec<(Reverse<u64>, usize)> = plan.bundles.iter().map(|b| Reverse(size(b))).zip(0..).collect();
        queue.sort_unstable();
        let mut turns = (0..).map(|turn| self.shared.is_none_or(|shared| shared.shard.takes(turn)));
        queue.retain(|_| turns.next() == Some(true));
        let total = queue.iter().map(|job| job.0.0).sum();
        let (next, done) = (AtomicUsize::new(0), AtomicU64::new(0));
        let advance =
            |bytes: u64| (self.progress)(Progress::Packing { done: done.fetch_add(bytes, Relaxed) + bytes, total });
        advance(0);

        let run_thread = |_| -> Result<Vec<(usize, T)>, Error> {
            let mut buffer = Vec::new();
            let jobs = std::iter::from_fn(|| queue.get(next.fetch_add(1, Relaxed)));
            let packed = jobs.map(|&(Reverse(size), index)| {
                let packed = job(&work, &plan.bundles[index], &self.out.staging(&index.to_string()), &mut buffer);
                advance(size);
                Ok((index, packed.inspect_err(|_| next.store(queue.len(), Relaxed))?))
            });
            packed.collect()
        };
        let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
        let mut packed: Vec<_> =
            threads.map(run_thread).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        packed.sort_unstable_by_key(|bundle| bundle.0);
        Ok(packed.into_iter().map(|bundle| bundle.1).collect())
    }
}

impl Work<'_> {
    /// Keeps the file that is there, or else takes it from the shared cache, or else writes it.
    fn pack(&self, bundle: &PlannedBundle, staged: &Path, buffer: &mut Vec<u8>) -> Result<Packed, Error> {
        let (contents, out) = (self.contents(bundle), self.packer.out.folder().path());
        let file_of = |entries: &Entries| {
            format!("bundles/{}", file_name(&bundle.name, bundle.kind, content_hash(entries), &self.encoding))
        };
        let packed = |file: String, state: State, entries: &Entries, is_from_shared_cache: bool| Packed {
            file,
            state,
            hashes: contents.iter().zip(entries).map(|(content, entry)| (content.id, entry.0)).collect(),
            files_read: contents.iter().filter(|content| content.file.hash.is_none()).count(),
            is_from_shared_cache,
        };
        let known = known_entries(&contents);
        let shared = known.as_ref().and_then(|entries| self.shared_entry(bundle.kind, entries));

        if self.has_old_bundles
            && let Some((file, entries)) = known.as_ref().map(|entries| (file_of(entries), entries))
            && let Some(stamp) = self.find_whole(&file, bundle.kind, entries)
        {
            if let Some((shared, key)) = shared.filter(|(shared, key)| !shared.has(key)) {
                shared.store(&key, &out.join(&file));
            }
            return Ok(packed(file, State::Kept(stamp), entries, false));
        }

        let fetched = known.filter(|entries| {
            let is_whole = || stored::decodes_to(staged, entries);
            shared
                .as_ref()
                .is_some_and(|(shared, key)| shared.fetch(key, stored::most_bytes(entries), staged, is_whole))
        });
        let is_fetched = fetched.is_some();
        let entries = match (fetched, bundle.kind) {
            (Some(entries), _) => entries,
            (None, BundleKind::Raw) => {
                vec![(self.copy_raw(contents[0].file, staged, buffer)?, contents[0].file.size())]
            }
            (None, _) => self.write(&contents, staged, buffer)?,
        };
        if let Some((shared, key)) = shared.filter(|_| !is_fetched) {
            shared.store(&key, staged);
        }
        // A whole file is never replaced, since a running game may have it mapped.
        let file = file_of(&entries);
        let whole = self.has_old_bundles.then(|| stored::check(&out.join(&file), bundle.kind, &entries)).flatten();
        Ok(packed(file, whole.map_or(State::Staged(staged.into()), State::Kept), &entries, is_fetched))
    }

    fn contents(&self, bundle: &PlannedBundle) -> Vec<Content<'_>> {
        let Packer { project, graph, .. } = self.packer;
        let mut seen = foldhash::HashSet::with_capacity_and_hasher(bundle.assets.len(), Default::default());
        let assets = bundle.assets.iter().map(|&asset| &graph.assets[asset as usize]);
        let distinct = assets.filter(|asset| seen.insert(asset.content));
        distinct.map(|asset| Content { id: asset.content, file: &project.files[asset.file as usize] }).collect()
    }

    /// The stamp of the bundle's file, if an earlier build wrote it and it is still whole.
    fn find_whole(&self, file: &str, kind: BundleKind, entries: &Entries) -> Option<Stamp> {
        let remembered = self.packer.remembered?.bundle(file);
        let path = self.packer.out.folder().path().join(file);
        let stamp = Stamp::of_path(&path, &path.metadata().ok()?).ok()?;
        if remembered == Some(stamp) { Some(stamp) } else { stored::check(&path, kind, entries) }
    }

    /// A raw asset is never in the shared cache, since the project has its bytes.
    fn shared_entry(&self, kind: BundleKind, entries: &Entries) -> Option<(&Shared, String)> {
        let shared = self.packer.shared.filter(|_| kind != BundleKind::Raw)?;
        Some((shared, Shared::bundle_key(&self.encoding, content_hash(entries))))
    }

    fn last_build(&self) -> Option<&LastBuild> {
        self.packer.remembered?;
        self.last_build.get_or_init(|| LastBuild::open(self.packer.out.folder(), &self.encoding)).as_ref()
    }
}

fn known_entries(contents: &[Content<'_>]) -> Option<Vec<(Hash, u64)>> {
    contents.iter().map(|content| Some((content.file.hash?, content.file.size()))).collect()
}
