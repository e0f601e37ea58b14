//! Phase 1: lists a project's files, and learns what later phases need to know of each.

mod examine;
mod shared_scans;
mod source;
mod walk;
mod whole_game;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use baler_manifest::Hash;
use baler_manifest::whole_game::Tree;
use examine::Examiner;
pub(super) use source::SourceFile;
use walk::Walk;

use super::cache::Records;
use super::diagnostics::Diagnostics;
use super::index::{FileId, IndexVec};
use super::inputs::Inputs;
use super::options::Options;
use super::stamped_file::StampedFile;
use crate::engines::{Description, ShippedFiles};
use crate::error::Error;
use crate::scan;

/// A project's files. Nothing changes them after this phase.
pub(super) struct Sources {
    pub root: PathBuf,
    /// Sorted by name.
    pub files: IndexVec<FileId, SourceFile>,
    /// No file was looked at before this.
    pub started: SystemTime,
    pub diagnostics: Diagnostics,
    /// For a whole game.
    pub tree: Option<Tree>,
    /// For a folder that an engine has built.
    pub description: Option<Description>,
}

impl Sources {
    pub fn find(&self, name: &str) -> Option<FileId> {
        self.files
            .binary_search_by(|source| source.file.name.as_str().cmp(name))
            .ok()
            .map(|place| (place as u32).into())
    }

    /// All of a file whose hash is known, as it was when it was hashed.
    pub fn read(&self, file: FileId) -> Result<Cow<'_, [u8]>, Error> {
        let source = &self.files[file];
        if let Some(bytes) = &source.bytes {
            return Ok(Cow::Borrowed(bytes));
        }
        let (mut reader, mut bytes) = (source.file.open(&self.root)?, vec![0; source.file.size() as usize]);
        reader.fill(&mut bytes)?;
        if source.hash() == Some(Hash::of(&bytes)) { Ok(bytes.into()) } else { Err(reader.changed()) }
    }
}

/// `out` is the build's output, which holds no assets even if it lies in the project.
pub(super) fn read(inputs: &Inputs<'_>, out: Option<&Path>, mut records: Records<'_>) -> Result<Sources, Error> {
    let started = SystemTime::now();
    let (settings, rules) = (&inputs.settings.build, &inputs.settings.cook);
    let walk = Walk { root: &inputs.root, settings, rules, own: own_files(inputs, out) };
    let ((listed, mut diagnostics), tree) = match inputs.is_plain_files() {
        true => whole_game::list(inputs, &walk.own).map(|it| ((it.files, it.diagnostics), Some(it.tree)))?,
        false => (walk.run()?, None),
    };

    let description = describe_output(inputs, &listed, &mut diagnostics)?;

    let examiner = Examiner::new(inputs, !records.is_empty());
    let mut recall = |file: StampedFile| SourceFile::recall(file, &mut records);
    let mut files: Vec<SourceFile> = listed.into_iter().map(&mut recall).collect();
    if rules.iter().any(|rule| rule.inputs.patterns().len() > 0) {
        files.iter_mut().for_each(|source| source.is_only_input = settings.exclude.matches(&source.file.name));
    }
    match &inputs.shared {
        Some(shared) => shared_scans::examine(&mut files, &examiner, &inputs.scanners, shared)?,
        None => examiner.hash_and_scan(&mut files)?,
    }
    let imported = walk.find(unlisted_imports(&files))?;
    if !imported.is_empty() {
        files.extend(imported.into_iter().map(recall));
        walk::sort(&mut files, |source| &source.file)?;
        examiner.hash_and_scan(&mut files)?;
    }
    Ok(Sources { root: inputs.root.clone(), files: files.into(), started, diagnostics, tree, description })
}

fn describe_output(
    inputs: &Inputs<'_>,
    files: &[StampedFile],
    diagnostics: &mut Diagnostics,
) -> Result<Option<Description>, Error> {
    let Some(output) = &inputs.engine_output else { return Ok(None) };
    let files = ShippedFiles::new(&inputs.options.project, files.iter().map(|it| (it.name.as_str(), it.spelling())));
    let mut description = output.describe(&files)?;
    diagnostics.warnings.append(&mut description.warnings);
    diagnostics.faults.append(&mut description.faults);
    Ok(Some(description))
}

/// The files and folders of the build itself that lie in the project, from its folder.
fn own_files(inputs: &Inputs<'_>, out: Option<&Path>) -> Vec<String> {
    let Options { config, previous, base, engine_pack, single_file, shared_cache, .. } = inputs.options;
    let name_of = |path: &Path| whole_game::relative(&path.canonicalize().ok()?, &inputs.root);
    let paths = [config, previous, base, single_file, shared_cache].into_iter().flatten().map(AsRef::as_ref);
    paths.chain(out).chain(engine_pack.iter().filter_map(|pack| pack.path())).filter_map(name_of).collect()
}

/// The imported files that sidecars name in an engine's dot folders, where the walk does not go.
fn unlisted_imports(files: &[SourceFile]) -> Vec<String> {
    let scanned: Vec<_> =
        files.iter().map(|it| scan::File { path: &it.file.name, scanned: it.facts.scanned.as_deref() }).collect();
    let mut paths = scan::imported_files(&scanned);
    paths.retain(|path| files.binary_search_by(|source| source.file.name.cmp(path)).is_err());
    paths
}
