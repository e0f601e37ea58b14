//! The phases of a build, in order: read the project, link the graph, plan, pack, switch.

use std::fs;
use std::path::{Path, PathBuf};

use baler_loader::Build;
use baler_manifest::Manifest;
use baler_manifest::format::{Compression, Folder, FolderWriter, POINTER_FILE, Pointer, SingleFile};
use rayon::prelude::*;

use crate::cache::{Cache, Remembered, Shard, Shared};
use crate::notes::Notes;
use crate::pack::{Packed, Packer, State};
use crate::plan::Plan;
use crate::project::{Project, Reading, Stamp};
use crate::scan::Scanners;
use crate::settings::Settings;
use crate::{Builder, Error, Progress, Report, Warning, WarningKind, graph, pack, plan, project};

/// An editor may be saving a file just as the build reads it.
const ATTEMPTS: usize = 3;

/// All that a build reads besides the project's files.
pub(crate) struct Inputs<'a> {
    builder: &'a Builder,
    root: PathBuf,
    pub settings: Settings,
    scanners: Scanners,
    pub previous: Option<Manifest>,
    base: Option<Build>,
    shared: Option<Shared>,
}

/// What one shard of a build did.
#[derive(serde::Serialize)]
pub(crate) struct ShardReport {
    /// Its share of the plan.
    pub bundles: usize,
    /// Those that the cache did not have.
    pub bundles_written: usize,
    pub warnings: Vec<Warning>,
}

pub(crate) fn build(builder: &Builder, out: &Path) -> Result<Report, Error> {
    attempt(Inputs::read(builder)?, out, Inputs::build)
}

/// Fills the shared cache with a share of the build, and leaves the output as it is.
pub(crate) fn fill_shard(builder: &Builder, out: &Path, shard: Shard) -> Result<ShardReport, Error> {
    let mut inputs = Inputs::read(builder)?;
    inputs.shared.iter_mut().for_each(|shared| shared.shard = shard);
    attempt(inputs, out, Inputs::fill_shard)
}

/// Runs `phases` with the output locked, and again if a file changes under them.
fn attempt<'a, T: Send>(
    inputs: Inputs<'a>,
    out: &Path,
    phases: fn(&Inputs<'a>, &FolderWriter, bool) -> Result<T, Error>,
) -> Result<T, Error> {
    let builder = inputs.builder;
    inputs.check_output(out)?;
    let out = Folder::new(out).lock()?;
    // Found out now, rather than after the switch.
    if let Some(folder) = builder.single_file.as_ref().map(|file| file.with_file_name(".")) {
        fs::metadata(&folder).map_err(Error::at(&folder))?;
    }
    let threads = rayon::ThreadPoolBuilder::new().num_threads(builder.threads()).build();
    threads.map_err(std::io::Error::other).map_err(Error::at(&builder.project))?.install(|| {
        for _ in 1..ATTEMPTS {
            match phases(&inputs, &out, builder.is_incremental) {
                Err(Error::Changed { .. }) => {}
                result => return result,
            }
        }
        // The last attempt trusts no stamps, in case the change was one that they missed.
        phases(&inputs, &out, false)
    })
}

impl<'a> Inputs<'a> {
    pub fn read(builder: &'a Builder) -> Result<Self, Error> {
        let root = project::root(&builder.project)?;
        let settings = Settings::load(&builder.project, builder.config.as_deref())?;
        let scanners = Scanners::with_rules(&settings.scanners, &builder.scanners);
        // A copy, so that the earlier build is not in use if this one replaces it.
        let copy = |path: &PathBuf| {
            Manifest::from_bytes(Build::open(path)?.manifest().as_bytes().to_vec()).map_err(Error::at(path))
        };
        let previous = builder.previous.as_ref().map(copy).transpose()?;
        let base = builder.base.as_ref().map(Build::open).transpose()?;
        let shared = builder
            .shared_cache
            .as_ref()
            .filter(|_| builder.is_incremental)
            .map(|location| Shared::open(location, Shard::WHOLE));
        Ok(Self { builder, root, settings, scanners, previous, base, shared })
    }

    /// Refuses an output that would cost the user assets or a build.
    fn check_output(&self, out: &Path) -> Result<(), Error> {
        if let Some(file) = self.builder.single_file.as_ref().filter(|file| SingleFile::is_other_file(file)) {
            return Err(Error::refusal(file, "this is no single-file build; name another file, or delete this one"));
        }
        let Ok(real) = out.canonicalize() else { return Ok(()) };
        let is_visible = |entry: fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let holds_files = || fs::read_dir(&real).is_ok_and(|entries| entries.flatten().any(is_visible));
        let is_build = || [".baler", POINTER_FILE].iter().any(|name| real.join(name).exists());
        let why = if real == self.root {
            "the output cannot be the project's own folder; name one inside or beside it"
        } else if real.starts_with(&self.root) && !is_build() && holds_files() {
            "this folder of the project holds files, which would no longer be assets; build into a new or empty one"
        } else if Folder::new(out).is_site() {
            "it is a published site; build into a folder of its own"
        } else if self.builder.base.as_ref().is_some_and(|base| base.canonicalize().is_ok_and(|base| base == real)) {
            "an overlay cannot replace its own base; build it into another folder"
        } else {
            return Ok(());
        };
        Err(Error::refusal(out, why))
    }

    pub fn read_project(&self, out: Option<&Path>, remembered: &mut Remembered<'_>) -> Result<Project, Error> {
        let Builder { config, previous, base, single_file, shared_cache, .. } = self.builder;
        let own: Vec<&Path> = [config, previous, base, single_file, shared_cache]
            .into_iter()
            .flatten()
            .map(AsRef::as_ref)
            .chain(out)
            .collect();
        let (settings, scanners, base) = (&self.settings, &self.scanners, self.base.as_ref());
        Reading { root: &self.root, settings, scanners, base, shared: self.shared.as_ref(), own: &own }.run(remembered)
    }

    /// The phases up to the plan, and then `pack`.
    fn plan_and<T>(
        &self,
        out: &FolderWriter,
        cache: Option<&Cache>,
        pack: impl FnOnce(&Packer<'_>, &Plan) -> Result<T, Error>,
    ) -> Result<(T, Project, Vec<Warning>), Error> {
        let Self { builder, settings, .. } = self;
        let progress = &*builder.progress;

        progress(Progress::Scanning);
        let mut remembered = cache.map(|cache| cache.decode(&self.scanners.fingerprint())).unwrap_or_default();
        let project = self.read_project(Some(out.folder().path()), &mut remembered)?;
        remembered.forget_files();
        let (graph, warnings) = graph::link(&project, settings)?;
        if builder.is_strict && !warnings.is_empty() {
            return Err(Error::Strict { warnings });
        }

        progress(Progress::Planning { assets: graph.assets.len() });
        let plan = plan::plan(&graph, settings.rules(builder.strategy), self.previous.as_ref())?;

        let (compression, remembered, shared) =
            (self.compression(), cache.and(Some(&remembered)), self.shared.as_ref());
        let packed =
            pack(&Packer { project: &project, graph: &graph, out, compression, remembered, shared, progress }, &plan)?;
        Ok((packed, project, warnings))
    }

    fn compression(&self) -> Compression {
        self.builder.profile.unwrap_or(self.settings.build.profile).compression()
    }

    fn fill_shard(&self, out: &FolderWriter, is_incremental: bool) -> Result<ShardReport, Error> {
        let cache = is_incremental.then(|| Cache::read(out.folder()));
        let (made, _, mut warnings) =
            self.plan_and(out, cache.as_ref(), |packer, plan| packer.fill_shared_cache(plan))?;
        warnings.extend(self.shared.iter().flat_map(Shared::warnings));
        Ok(ShardReport { bundles: made.len(), bundles_written: made.iter().filter(|&&made| made).count(), warnings })
    }

    fn build(&self, out: &FolderWriter, is_incremental: bool) -> Result<Report, Error> {
        let Self { builder, settings, .. } = self;
        let cache = is_incremental.then(|| Cache::read(out.folder()));
        let ((packed, manifest, figures), project, mut warnings) =
            self.plan_and(out, cache.as_ref(), |packer, plan| {
                let packed = packer.pack(plan)?;
                let manifest = pack::manifest(packer.graph, plan, &packed).map_err(Error::at(out.folder().path()))?;
                Ok((packed, manifest, plan.figures))
            })?;

        let pointer = Pointer { manifest: manifest.hash(), encoding: self.compression().encoding() };
        let stamps = switch(out, &pointer, &manifest, &packed)?;
        if let Some(file) = &builder.single_file {
            write_single_file(out, &pointer, &manifest, file)?;
        }

        let bytes_out = stamps.iter().map(|(_, stamp)| stamp.size).sum::<u64>() + manifest.as_bytes().len() as u64;
        Notes::new(&manifest, &self.root, settings.budgets, &warnings).keep(out)?;
        if let Err(error) =
            cache.unwrap_or_default().update(out, &project, &manifest, &self.scanners.fingerprint(), stamps)
        {
            warnings.push(Warning::new(
                WarningKind::Cache,
                ".baler",
                error.to_string(),
                "the next build will be slower",
            ));
        }
        warnings.extend(self.shared.iter().flat_map(Shared::warnings));
        Ok(Report {
            assets: manifest.assets().len(),
            bundles: manifest.bundles().len(),
            bytes_in: manifest.assets().map(|asset| asset.size()).sum(),
            bytes_out,
            bytes_saved: figures.saved_by_splitting.try_into().unwrap_or(u64::MAX),
            over_fetch: figures.over_fetch(),
            opens_per_root: figures.opens_per_root(),
            files_read: project.files.iter().filter(|file| file.was_read).count()
                + packed.iter().map(|bundle| bundle.files_read).sum::<usize>(),
            bundles_written: packed.iter().filter(|bundle| matches!(bundle.state, State::Staged(_))).count(),
            bundles_from_cache: packed.iter().filter(|bundle| bundle.is_from_shared_cache).count(),
            warnings,
            manifest: manifest.clone(),
        })
    }
}

/// Makes the new build the folder's current one. Returns each bundle's file with its stamp.
fn switch<'a>(
    out: &FolderWriter,
    pointer: &Pointer,
    manifest: &Manifest,
    packed: &'a [Packed],
) -> Result<Vec<(&'a str, Stamp)>, Error> {
    let staged = packed.iter().filter_map(|bundle| match &bundle.state {
        State::Staged(path) => Some((path.clone(), bundle.file.clone())),
        State::Kept(_) => None,
    });
    out.switch(pointer, manifest, &staged.collect::<Vec<_>>())?;
    out.clear_old_builds(pointer);
    let stamp = |bundle: &Packed| match bundle.state {
        State::Kept(stamp) => Ok(stamp),
        State::Staged(_) => {
            let path = out.folder().path().join(&bundle.file);
            path.metadata().map(|metadata| Stamp::of(&metadata)).map_err(Error::at(&path))
        }
    };
    packed.par_iter().with_min_len(1024).map(|bundle| Ok((bundle.file.as_str(), stamp(bundle)?))).collect()
}

fn write_single_file(out: &FolderWriter, pointer: &Pointer, manifest: &Manifest, file: &Path) -> Result<(), Error> {
    // Beside the file, so that it can be renamed, and with a dot, so that it is never an asset.
    let staged = file.with_file_name(format!(".{}.partial", file.file_name().unwrap_or_default().to_string_lossy()));
    let written = SingleFile::write(out.folder(), pointer, manifest, &staged).map_err(Error::from);
    written
        .and_then(|()| fs::rename(&staged, file).map_err(Error::at(file)))
        .inspect_err(|_| drop(fs::remove_file(&staged)))
}
