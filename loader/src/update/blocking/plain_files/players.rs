//! Keeps the player's own files, such as saves and mods, in the folder of the release that they play.

use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use baler_common::internal::files::{self, LockMode};
use baler_manifest::format::Operation;
use baler_manifest::whole_game::Tree;
use foldhash::HashSet;

use super::Install;
use super::folder::{GameFolder, duplicate, entries, kind, rename};
use super::record::modified;
use crate::update::Result;
use crate::update::error::Error;

/// Brings them from every other release's folder into `to`.
pub(super) fn gather(install: &Install, to: &GameFolder) -> Result<()> {
    let _lock = lock(install);
    let others = if to.record.is_empty() { Vec::new() } else { install.other_folders(&to.path) };
    others.iter().try_for_each(|from| Carrier::new(install, from, to).carry_all())
}

/// Deletes each folder that is neither `kept` nor in use, once the player's files have gone from it to `current`.
pub(super) fn sweep(install: &Install, current: &GameFolder, kept: &[PathBuf]) {
    let _lock = lock(install);
    for from in install.other_folders(&current.path).iter().filter(|from| !kept.contains(&from.path)) {
        let carrier = Carrier::new(install, from, current);
        // What cannot go now is tried next time.
        if !current.record.is_empty() && !carrier.is_running && carrier.carry_all().is_ok() {
            _ = carrier.delete_source();
        }
    }
}

/// Two launchers may start at once.
fn lock(install: &Install) -> Option<fs::File> {
    let file = files::open_lock_file(&install.folder.state("players.lock")).ok();
    file.filter(|file| files::lock(file, LockMode::Exclusive).is_ok())
}

struct Carrier<'a> {
    install: &'a Install,
    from: &'a GameFolder,
    to: &'a GameFolder,
    /// That of `from`.
    tree: Tree,
    /// A game that runs keeps its files, and the other release gets links or copies for now.
    is_running: bool,
}

impl<'a> Carrier<'a> {
    fn new(install: &'a Install, from: &'a GameFolder, to: &'a GameFolder) -> Self {
        Self { install, from, to, tree: from.tree().unwrap_or_default(), is_running: from.is_running() }
    }

    fn carry_all(&self) -> Result<()> {
        // Without its record, the game's own files would pass for the player's.
        if self.from.record.is_empty() {
            return Ok(());
        }
        let (ours, theirs) = (paths_of(self.from, &self.tree), paths_of(self.to, &self.to.tree().unwrap_or_default()));
        for (path, kind) in self.from.entries() {
            let is_ours = ours.get(&path).is_some_and(|&is_folder| is_folder == kind.is_dir());
            let is_taken = |above: &Path| {
                let is_linked =
                    || above != path && self::kind(&self.to.path.join(above)).is_some_and(|it| !it.is_dir());
                theirs.get(above).map_or_else(is_linked, |&is_folder| !is_folder || above == path && !kind.is_dir())
            };
            match () {
                () if is_ours => {}
                () if !path.ancestors().any(is_taken) => self.carry(&path, kind)?,
                () if kind.is_dir() || self.is_running => {}
                () => self.from.displace(self.install, &self.from.path.join(&path))?,
            }
        }
        self.carry_edits()
    }

    fn carry(&self, path: &Path, kind: FileType) -> Result<()> {
        let Self { install, from, to, is_running, .. } = *self;
        let (source, place) = (from.path.join(path), to.make_way(install, path)?);
        if kind.is_dir() {
            // A folder that stayed would come back each time that the player deleted it.
            return to.make_folder(install, &place).map(|()| _ = (!is_running).then(|| fs::remove_dir(&source)));
        }
        let time = |path: &Path| path.symlink_metadata().ok().map(|it| (modified(&it), it.len()));
        let (own, other) = (time(&source), time(&place));
        match () {
            () if is_running && (own <= other || !kind.is_file()) => Ok(()),
            () if is_running => self.replace(&source, &place, true),
            () if own == other => {
                install.disk.run(Operation::Remove, &source, || files::remove(&source)).map_err(Error::on_disk)
            }
            () if own < other => from.displace(install, &source),
            () => {
                other.into_iter().try_for_each(|_| to.displace(install, &place))?;
                rename(&install.disk, &source, &place)
            }
        }
    }

    /// Settings that shipped keep their edits in a later release that has not changed them. An earlier release gets none,
    /// since they may be why the later one failed.
    fn carry_edits(&self) -> Result<()> {
        let Self { from, to, .. } = *self;
        let time = |path: PathBuf| path.symlink_metadata().ok().filter(|it| it.is_file()).map(|it| modified(&it));
        if time(from.tree_file()) > time(to.tree_file()) {
            return Ok(());
        }
        for (name, old) in from.record.iter().filter(|(_, entry)| entry.is_editable) {
            let Some(new) = to.record.get(name).filter(|new| new.hash == old.hash) else { continue };
            let (own, other) = (time(from.file(old)), time(to.file(new)));
            let is_edited = own.is_some() && !old.is_intact(&from.file(old));
            if is_edited && own != other && (own > other || other == Some(new.modified)) && other.is_some() {
                self.replace(&from.file(old), &to.make_way(self.install, new.path.as_ref())?, false)?;
            }
        }
        Ok(())
    }

    fn replace(&self, source: &Path, place: &Path, may_link: bool) -> Result<()> {
        let staged = self.to.record_file().with_file_name("carried");
        duplicate(&self.install.disk, source, &staged, may_link)?;
        self.install.disk.place(&staged, place).map_err(Error::on_disk)
    }

    /// The record goes last, so a folder that is only half deleted is still known for what it is.
    fn delete_source(&self) -> Result<()> {
        let Self { install, from, to, .. } = *self;
        let entries_by_path: foldhash::HashMap<&Path, _> =
            from.record.iter().map(|it| (Path::new(&it.1.path), it)).collect();
        let time = |path: &Path| path.symlink_metadata().ok().map(|it| modified(&it));
        let own = entries(&from.path.join(".baler"), |_| false)
            .into_iter()
            .map(|(path, kind)| (Path::new(".baler").join(path), kind));
        for (path, kind) in from.entries().into_iter().rev().chain(own.rev()) {
            let place = from.path.join(&path);
            let is_players = match entries_by_path.get(path.as_path()) {
                Some(&(name, entry)) => {
                    let was_carried = to.record.get(name).is_some_and(|new| {
                        new.is_editable
                            && time(&to.file(new)) >= time(&place)
                            && time(&to.file(new)) != Some(new.modified)
                    });
                    time(&place) != Some(entry.modified) && !entry.is_intact(&place) && !was_carried
                }
                None => {
                    !path.starts_with(".baler") && !path.to_str().is_some_and(|it| self.tree.links.contains_key(it))
                }
            };
            if is_players && !kind.is_dir() {
                from.displace(install, &place)?;
            } else {
                let remove = || if kind.is_dir() { fs::remove_dir(&place) } else { files::remove(&place) };
                install.disk.run(Operation::Remove, &place, remove).map_err(Error::on_disk)?;
            }
        }
        _ = fs::remove_dir(from.path.join(".baler")).and_then(|()| fs::remove_dir(&from.path));
        Ok(())
    }
}

/// Each path that the release itself has in its folder, and whether that is a folder.
fn paths_of(folder: &GameFolder, tree: &Tree) -> foldhash::HashMap<PathBuf, bool> {
    let files =
        HashSet::from_iter(folder.record.values().map(|entry| &entry.path).chain(tree.links.keys()).map(Path::new));
    let folders = files.iter().filter_map(|path| path.parent()).chain(tree.folders.iter().map(Path::new));
    let folders = HashSet::from_iter(folders.flat_map(Path::ancestors));
    let all = folders.into_iter().map(|path| (path, true)).chain(files.iter().map(|&path| (path, false)));
    all.map(|(path, is_folder)| (path.to_owned(), is_folder)).collect()
}
