//! Reads a project: lists its files, and scans and hashes those that planning needs to know.

mod base;
mod file;
mod survey;
mod walk;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(crate) use crate::stamp::Stamp;
pub(crate) use base::Base;
use file::MAX_SCAN_SIZE;
pub(crate) use file::{File, Reader};
pub(crate) use survey::Earlier;
use survey::Survey;
use walk::Walk;

use crate::cache::{Remembered, Shared};
use crate::scan::{self, Scanners};
use crate::settings::Settings;
use crate::{Error, Warning, WarningKind};

pub(crate) struct Project {
    pub root: PathBuf,
    /// Sorted by name.
    pub files: Vec<File>,
    pub base: Option<Base>,
    pub warnings: Vec<Warning>,
    /// No file was looked at before this.
    pub started: SystemTime,
}

/// What reading a project depends on.
pub(crate) struct Reading<'a> {
    /// From [`root`].
    pub root: &'a Path,
    pub settings: &'a Settings,
    pub scanners: &'a Scanners,
    pub base: Option<&'a baler_loader::Build>,
    pub shared: Option<&'a Shared>,
    /// Files and folders of the build itself, which are no assets even if they lie in the project.
    pub own: &'a [&'a Path],
}

/// The project's folder, with no links in its path.
pub(crate) fn root(folder: &Path) -> Result<PathBuf, Error> {
    let root = folder.canonicalize().map_err(Error::at(folder))?;
    if root.is_dir() { Ok(root) } else { Err(Error::refusal(folder, "a project is a folder, and this is a file")) }
}

impl Reading<'_> {
    pub fn run(&self, remembered: &mut Remembered<'_>) -> Result<Project, Error> {
        let (root, started) = (self.root, SystemTime::now());
        let own = self.own.iter().filter_map(|path| self.name_of(path)).collect();
        let walk = Walk { root, exclude: &self.settings.build.exclude, own };
        let mut warnings = Vec::new();
        let mut files = walk.run(&mut warnings)?;

        let hashes_all = !remembered.is_empty() || self.shared.is_some();
        let survey = Survey::new(root, self.scanners, self.base.map(|base| base.manifest()), hashes_all);
        match self.shared {
            Some(shared) => {
                survey.hash(&mut files, remembered)?;
                shared.scan_through(&mut files, self.scanners, |files| survey.run(files, remembered))?;
            }
            None => survey.run(&mut files, remembered)?,
        }
        let mut imported = walk.find(unlisted_imports(&files))?;
        if !imported.is_empty() {
            files.append(&mut imported);
            walk::sort(&mut files)?;
            survey.run(&mut files, remembered)?;
        }

        warnings.extend(files.iter().filter_map(|file| self.warning(file)));
        files.retain(|file| !file.is_secret);
        let base = self.base.map(|base| Base::scan(base, self.scanners, &files)).transpose()?;
        Ok(Project { root: root.to_owned(), files, base, warnings, started })
    }

    fn name_of(&self, path: &Path) -> Option<String> {
        let path = path.canonicalize().ok()?;
        let parts: Option<Vec<&str>> = path.strip_prefix(self.root).ok()?.iter().map(|part| part.to_str()).collect();
        Some(parts?.join("/"))
    }

    fn warning(&self, file: &File) -> Option<Warning> {
        if file.is_secret {
            let message = "this holds a secret signing key, so it was left out";
            return Some(Warning::new(WarningKind::Skipped, &file.name, message, "keep it outside the project"));
        }
        if file.is_lfs_pointer {
            let message = "this is a Git LFS pointer, not the asset";
            return Some(Warning::new(WarningKind::LfsPointer, &file.name, message, "run `git lfs pull`"));
        }
        (file.size() > MAX_SCAN_SIZE && self.scanners.claims(&file.name)).then(|| {
            let message = "it is over 1 GiB, so it was not scanned for references";
            Warning::new(WarningKind::Unscannable, &file.name, message, "list them in `[[references]]`")
        })
    }
}

fn unlisted_imports(files: &[File]) -> Vec<String> {
    let scanned: Vec<_> =
        files.iter().map(|file| scan::File { path: &file.name, scanned: file.scanned.as_deref() }).collect();
    let mut paths = scan::imported_files(&scanned);
    paths.sort_unstable();
    paths.dedup();
    paths.retain(|path| files.binary_search_by(|file| file.name.cmp(path)).is_err());
    paths
}
