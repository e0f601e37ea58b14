//! Lists the files that may be assets. Whole folders are skipped here; single files are judged when they are linked.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use baler_manifest::format::{self, POINTER_FILE};
use baler_manifest::{Cause, fold_case, limits, nfc};
use rayon::prelude::*;

use crate::build::diagnostics::Diagnostics;
use crate::build::stamped_file::{StampedFile, read_error};
use crate::engines::{self, ENGINES};
use crate::error::Error;
use crate::left_out::{LeftOut, LeftOutReason};
use crate::settings;
use crate::warning::{Warning, WarningKind};

const TOOL_CACHES: [&str; 2] = ["node_modules", "__pycache__"];
const SYSTEM_FOLDERS: [&str; 3] = ["__MACOSX", "$RECYCLE.BIN", "System Volume Information"];

pub(super) struct Walk<'a> {
    /// With no links in it.
    pub root: &'a Path,
    pub settings: &'a settings::Build,
    /// Their `inputs` are listed even if they are excluded.
    pub rules: &'a [settings::CookRule],
    /// The build's own files and folders, from the root.
    pub own: Vec<String>,
}

#[derive(Default)]
struct Folder {
    /// From the root. It is empty, or ends in a slash.
    prefix: String,
    is_linked: bool,
    /// It is skipped by default, and is listed only for the files that `include` matches.
    is_skipped: bool,
}

/// A name in a folder.
struct Entry<'a> {
    name: &'a str,
    on_disk: &'a Path,
    listed: &'a DirEntry,
}

#[derive(Default)]
struct Listing {
    files: Vec<StampedFile>,
    folders: Vec<Folder>,
    warnings: Vec<Warning>,
    left_out: Vec<LeftOut>,
}

impl Walk<'_> {
    /// The files, sorted by name. Each level of folders is listed on all cores.
    pub fn run(&self) -> Result<(Vec<StampedFile>, Diagnostics), Error> {
        let (mut listings, mut count, mut diagnostics) = (Vec::new(), 0, Diagnostics::default());
        let mut level = vec![Folder::default()];
        while !level.is_empty() {
            let listed: Vec<_> = level.par_drain(..).with_max_len(1).map(|folder| self.list(folder)).collect();
            for listing in listed {
                let mut listing = listing?;
                level.append(&mut listing.folders);
                diagnostics.warnings.append(&mut listing.warnings);
                diagnostics.left_out.append(&mut listing.left_out);
                count += listing.files.len();
                listings.extend((!listing.files.is_empty()).then_some(listing.files));
            }
            Cause::within(count as u64, limits::ASSETS as u64, "assets").map_err(Error::at(self.root))?;
        }
        listings.sort_unstable_by(|a, b| a[0].name.cmp(&b[0].name));
        let mut files = Vec::with_capacity(count);
        listings.into_iter().for_each(|listing| files.extend(listing));
        sort(&mut files, |file| file)?;
        Ok((files, diagnostics))
    }

    fn list(&self, mut folder: Folder) -> Result<Listing, Error> {
        let path = self.root.join(&folder.prefix);
        let depth = folder.prefix.matches('/').count() as u64;
        Cause::within(depth, limits::FOLDER_DEPTH as u64, "nested folders").map_err(Error::at(&path))?;
        let entries = fs::read_dir(&path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries = entries.map_err(|error| read_error(path.components().collect(), error))?;
        let mut entries: Vec<_> = entries.iter().map(|entry| (entry.file_name(), entry)).collect();
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let holds = |name: &str| entries.binary_search_by(|entry| entry.0.as_os_str().cmp(name.as_ref())).is_ok();

        let mut listing = Listing::default();
        if depth > 0 {
            let is_site = || holds("channels") && format::Folder::new(&path).is_site();
            let is_output = holds(".baler") || holds(POINTER_FILE) || is_site();
            if is_output || engines::all(|engine| engine.ignore_files).any(holds) || holds("CACHEDIR.TAG") {
                let reason = if is_output { LeftOutReason::BalerOutput } else { LeftOutReason::ToolCache };
                // The user made an engine's ignore file on purpose, so it needs no mention.
                let reason = Some(reason).filter(|_| is_output || holds("CACHEDIR.TAG"));
                if !self.skip(&mut folder, reason, &mut listing) {
                    return Ok(listing);
                }
            }
        }
        let projects = ENGINES.iter().filter(|engine| holds(engine.project_marker));
        let scratch: Vec<&str> = projects.flat_map(|engine| engine.scratch_folders).copied().collect();
        listing.files.reserve(entries.len());
        let mut on_disk = PathBuf::new();
        for (name, listed) in &entries {
            on_disk.clone_from(&path);
            on_disk.push(name);
            match name.to_str() {
                Some(name) => self.add(&folder, Entry { name, on_disk: &on_disk, listed }, &scratch, &mut listing)?,
                None if folder.is_skipped || name.as_encoded_bytes().starts_with(b".") => {}
                None => listing.warnings.push(Warning::new(
                    WarningKind::Skipped,
                    &format!("{}{}", folder.prefix, name.to_string_lossy()),
                    "its name is not Unicode, so it was left out",
                    "rename it",
                )),
            }
        }
        listing.warn_of_case_clashes(folder.prefix.len());
        Ok(listing)
    }

    /// Skips a folder by default. Returns whether to list it all the same, because `include` names it.
    ///
    /// A broad pattern such as `**/*.psd` does not reach into it: no one means the copies in a cache.
    fn skip(&self, folder: &mut Folder, reason: Option<LeftOutReason>, to: &mut Listing) -> bool {
        let is_named = self.settings.include.names_folder(&nfc(&folder.prefix));
        if let Some(reason) = reason.filter(|_| !folder.is_skipped && !is_named) {
            to.left_out.push(LeftOut { reason, path: nfc(&folder.prefix).into_owned() });
        }
        folder.is_skipped = true;
        is_named
    }

    /// `scratch` names the folders here that an engine keeps for itself.
    fn add(
        &self,
        parent: &Folder,
        Entry { name, on_disk, listed }: Entry<'_>,
        scratch: &[&str],
        to: &mut Listing,
    ) -> Result<(), Error> {
        let settings::Build { include, exclude, .. } = self.settings;
        let path = [&parent.prefix, name].concat();
        let blame = |error| read_error(on_disk.to_owned(), error);
        let kind = listed.file_type().map_err(blame)?;
        let is_link = kind.is_symlink();
        let is_folder = kind.is_dir() || is_link && on_disk.is_dir();
        let is_excluded = if is_folder { exclude.covers_folder(&nfc(&path)) } else { exclude.matches(&nfc(&path)) };
        let is_input = |rule: &settings::CookRule| match is_folder {
            true => rule.inputs.may_enter(&nfc(&path)),
            false => rule.inputs.matches(&nfc(&path)),
        };
        if is_excluded && !self.rules.iter().any(is_input) || self.own.contains(&path) {
            return Ok(());
        }

        let mut folder = None;
        if is_folder {
            let is_linked = parent.is_linked || is_link;
            let folder = folder.insert(Folder { prefix: format!("{path}/"), is_linked, is_skipped: parent.is_skipped });
            let reason = reason_for_folder(name);
            let is_scratch = name.starts_with('.') || name.ends_with('~') || scratch.contains(&name);
            if (is_scratch || reason.is_some()) && !self.skip(folder, reason, to) {
                return Ok(());
            }
        } else if name.starts_with('.') || name == settings::FILE_NAME {
            if !(include.names_file(&nfc(name)) && include.matches(&nfc(&path))) {
                let is_dotenv = !parent.is_skipped && (name == ".env" || name.starts_with(".env."));
                to.left_out.extend(is_dotenv.then_some(LeftOut { reason: LeftOutReason::Credential, path }));
                return Ok(());
            }
        } else if parent.is_skipped && !include.matches(&nfc(&path)) {
            return Ok(());
        }

        if let Some(warning) = is_link.then(|| self.refuse_link(parent, &path, is_folder)).flatten() {
            to.warnings.push(warning);
        } else if let Some(folder) = folder {
            to.folders.push(folder);
        } else {
            // Unix then looks up one name, and not the whole path. What Windows lists may be out of date.
            let metadata =
                if cfg!(unix) && !is_link { listed.metadata() } else { on_disk.metadata() }.map_err(blame)?;
            if metadata.is_file() {
                to.files.push(StampedFile::new(on_disk, path, &metadata)?);
            } else {
                let message = "it is a pipe, socket or device, so it was left out";
                to.warnings.push(Warning::new(WarningKind::Skipped, &path, message, "add it to `exclude`"));
            }
        }
        Ok(())
    }

    fn refuse_link(&self, folder: &Folder, path: &str, is_folder: bool) -> Option<Warning> {
        let link = self.root.join(path);
        let (kind, why) = match link.canonicalize() {
            Err(_) => (WarningKind::Skipped, "leads nowhere"),
            Ok(target) if !target.starts_with(self.root) => (WarningKind::OutsideProject, "leads out of the project"),
            Ok(target) if self.own.iter().any(|own| target.starts_with(self.root.join(own))) => {
                (WarningKind::Skipped, "leads into the build's own files")
            }
            Ok(target) if self.is_left_out(&target, is_folder) => (WarningKind::Skipped, "leads to what is not packed"),
            // Following only one link on any path rules out loops, and growth beyond the square of the project.
            Ok(target) if is_folder && (folder.is_linked || link.starts_with(&target)) => {
                (WarningKind::Skipped, "leads to a folder above it, or from one linked folder to another")
            }
            Ok(_) => return None,
        };
        let hint = "replace the link with a copy, or add it to `exclude`";
        Some(Warning::new(kind, path, format!("this link {why}, so it was left out"), hint))
    }

    /// A file in a dot folder may be linked to, since git-annex keeps assets so.
    fn is_left_out(&self, target: &Path, is_folder: bool) -> bool {
        let parts = target.strip_prefix(self.root).into_iter().flatten().map(|part| part.to_string_lossy());
        let path = parts.collect::<Vec<_>>().join("/");
        let is_hidden = path.split('/').any(|part| part.starts_with('.'));
        self.settings.exclude.matches(&path) || is_folder && (is_hidden || self.settings.exclude.covers_folder(&path))
    }

    /// The files among `paths` that exist, though the walk skipped their folders.
    pub fn find(&self, paths: Vec<String>) -> Result<Vec<StampedFile>, Error> {
        let metadata = |path: &str| {
            let target = self.root.join(path).canonicalize().ok().filter(|target| target.starts_with(self.root))?;
            target.metadata().ok().filter(|metadata| metadata.is_file() && !self.settings.exclude.matches(path))
        };
        let stamp = |path: String| metadata(&path).map(|it| StampedFile::new(&self.root.join(&path), path, &it));
        paths.into_par_iter().filter_map(stamp).collect()
    }
}

impl Listing {
    fn warn_of_case_clashes(&mut self, prefix_len: usize) {
        let folders = self.folders.iter().map(|folder| folder.prefix.trim_end_matches('/'));
        let paths = self.files.iter().map(StampedFile::spelling).chain(folders);
        if paths.clone().all(|path| path.bytes().skip(prefix_len).all(|b| b.is_ascii() && !b.is_ascii_uppercase())) {
            return;
        }
        let mut seen = foldhash::HashMap::default();
        for path in paths {
            if let Some(other) = seen.insert(fold_case(&path[prefix_len..]), path) {
                let message = format!("its name differs from `{other}` only by letter case; both are packed");
                let hint = "rename one, since Windows and macOS cannot hold both";
                self.warnings.push(Warning::new(WarningKind::CaseClash, path, message, hint));
            }
        }
    }
}

fn reason_for_folder(name: &str) -> Option<LeftOutReason> {
    let is_among = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let cache = is_among(&TOOL_CACHES).then_some(LeftOutReason::ToolCache);
    cache.or(is_among(&SYSTEM_FOLDERS).then_some(LeftOutReason::Backup))
}

/// Sorts items that are in long sorted runs already, by the names of their files.
pub(super) fn sort<T>(items: &mut [T], file: impl Fn(&T) -> &StampedFile) -> Result<(), Error> {
    items.sort_by(|a, b| file(a).name.cmp(&file(b).name));
    match items.windows(2).find(|pair| file(&pair[0]).name == file(&pair[1]).name) {
        Some(pair) => {
            let [first, second] = [0, 1].map(|index| file(&pair[index]).spelling().escape_default().to_string());
            Err(Error::name_clash(&file(&pair[0]).name, &first, &second))
        }
        None => Ok(()),
    }
}

pub(super) fn walk_error(folder: &Path, error: walkdir::Error) -> Error {
    let path: PathBuf = error.path().unwrap_or(folder).components().collect();
    read_error(path, error.into_io_error().unwrap_or_else(|| std::io::Error::other("a loop of links")))
}
