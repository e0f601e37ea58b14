//! A copy of the game that the player has already, from a zip or a store. It is read, and never changed.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use baler_manifest::format::POINTER_FILE;
use baler_manifest::whole_game::{GameFile, file_hash};
use baler_manifest::{Hash, Manifest, nfc};
use foldhash::HashMap;

use super::folder::{GameFolder, entries};
use super::{Install, displaced, record};
use crate::internal::in_parallel;

pub(super) struct Adopted {
    pub files: Vec<AdoptedFile>,
    /// For each hash, the place of a file that has it.
    pub by_hash: HashMap<Hash, usize>,
}

pub(super) struct AdoptedFile {
    /// From the copy's folder.
    pub path: PathBuf,
    pub hash: Hash,
    pub contents: Vec<(Hash, Range<u64>)>,
    is_published: AtomicBool,
}

impl Adopted {
    pub fn read(install: &Install, manifest: &Manifest) -> Self {
        let files = read(install, manifest);
        Self { by_hash: files.iter().enumerate().map(|(place, file)| (file.hash, place)).collect(), files }
    }

    /// Notes the files that are as this release had them. Says whether any others are left.
    pub fn compare(&self, manifest: &Manifest) -> bool {
        let hash_of = |file: GameFile<'_>| file_hash(file.contents.iter().map(|content| content.hash()));
        let is_published = |file: &&AdoptedFile| {
            manifest.exact_asset(&file.name()).is_some_and(|asset| hash_of(GameFile::of(asset)) == file.hash)
        };
        self.files.iter().filter(is_published).for_each(|file| file.is_published.store(true, Relaxed));
        self.players_files().next().is_some()
    }

    /// Those that no release is known to have had.
    pub fn players_files(&self) -> impl Iterator<Item = &AdoptedFile> {
        self.files.iter().filter(|file| !file.is_published.load(Relaxed))
    }
}

impl AdoptedFile {
    /// Its name as an asset.
    pub fn name(&self) -> String {
        nfc(&self.path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")).into_owned()
    }
}

/// Whether a folder holds some version of this game. Any other folder, such as the player's home, must not be read.
pub(super) fn is_copy(folder: &Path, manifest: &Manifest) -> bool {
    let are_there = Vec::from_iter(GameFile::all(manifest).map(|file| folder.join(file.asset.path()).is_file()));
    let count = are_there.iter().filter(|&&is_there| is_there).count();
    count > 0 && 4 * count >= are_there.len()
}

/// Reads every file of the copy. There is none once a release is installed.
fn read(install: &Install, manifest: &Manifest) -> Vec<AdoptedFile> {
    if install.folder.pointer().is_ok() || !is_copy(&install.copy, manifest) {
        return Vec::new();
    }
    let own = [".baler", displaced::FOLDER, POINTER_FILE].map(|name| install.folder.path().join(name));
    let is_own = |path: &Path| {
        let place = install.copy.join(path);
        let is_manifest = place.starts_with(install.folder.path().join("manifests"))
            && place.extension() == Some("manifest".as_ref());
        let is_install =
            place == install.folder.path() || place.starts_with(install.folder.path()) && GameFolder::is_at(&place);
        path == Path::new(".baler") || own.contains(&place) || is_manifest || is_install
    };
    let files = Vec::from_iter(entries(&install.copy, is_own).into_iter().filter(|(_, kind)| kind.is_file()));
    let read = |(path, _): &(PathBuf, _)| {
        let contents = record::contents(&install.copy.join(path)).ok();
        Ok::<_, ()>(contents.map(|contents| AdoptedFile {
            path: path.clone(),
            hash: record::hash_of(&contents),
            contents,
            is_published: AtomicBool::new(false),
        }))
    };
    in_parallel(&files, 4, read).into_iter().flatten().flatten().collect()
}
