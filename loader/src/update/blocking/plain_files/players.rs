//! Keeps the player's own files, such as saves and mods, in the folder of the release that they play.

use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use baler_common::internal::files::{self, LockMode};
use baler_manifest::format::Operation;
use baler_manifest::whole_game::Tree;
use foldhash::HashSet;

use super::folder::{GameFolder, copy, entries, kind, link, rename};
use super::record::{Entry, stamp};
use super::{Install, displaced, saves};
use crate::update::Result;
use crate::update::error::Error;

/// Brings them from every other release's folder into `to`.
pub(super) fn gather(install: &Install, to: &Path) -> Result<()> {
    let _lock = lock(install);
    // Most starts have nothing to do, and a large game's record takes time to read.
    if install.other_paths(to).next().is_none() && !saves::has_begun(to) {
        return Ok(());
    }
    let to = &GameFolder::read(to.to_owned());
    let others = if to.record.is_empty() { Vec::new() } else { install.other_folders(&to.path) };
    others.iter().chain([to]).for_each(|folder| _ = saves::settle(install, folder));
    for from in &others {
        // An earlier turn may have changed what it remembers.
        let to = &GameFolder::read(to.path.clone());
        let carrier = Carrier::new(install, from, to);
        if !carrier.goes_forward {
            saves::forget(from);
        }
        carrier.carry_all()?;
    }
    Ok(())
}

/// Deletes each folder that is neither `kept` nor in use, once the player's files have gone from it to `current`.
pub(super) fn sweep(install: &Install, current: &Path, kept: &[PathBuf]) {
    let _lock = lock(install);
    for from in install.other_paths(current).filter(|from| !kept.contains(from)) {
        let (from, current) = (&GameFolder::read(from), &GameFolder::read(current.to_owned()));
        let carrier = Carrier::new(install, from, current);
        // What cannot go now is tried next time.
        if !current.record.is_empty() && !carrier.is_running && carrier.carry_all().is_ok() {
            _ = carrier.delete_source();
        }
    }
}

/// Two launchers may start at once.
pub(super) fn lock(install: &Install) -> Option<fs::File> {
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
    /// Whether `to` was installed later. An earlier release gets no edits, since they may be why the later one failed.
    goes_forward: bool,
}

impl<'a> Carrier<'a> {
    fn new(install: &'a Install, from: &'a GameFolder, to: &'a GameFolder) -> Self {
        let goes_forward = stamp(&from.tree_file()).map(|it| it.0) <= stamp(&to.tree_file()).map(|it| it.0);
        Self { install, from, to, tree: from.tree().unwrap_or_default(), is_running: from.is_running(), goes_forward }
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
        if self.goes_forward { self.carry_edits(&theirs) } else { Ok(()) }
    }

    fn carry(&self, path: &Path, kind: FileType) -> Result<()> {
        let Self { install, from, to, is_running, .. } = *self;
        let (source, place) = (from.path.join(path), to.make_way(install, path)?);
        if kind.is_dir() {
            // A folder that stayed would come back each time that the player deleted it.
            return to.make_folder(install, &place).map(|()| _ = (!is_running).then(|| fs::remove_dir(&source)));
        }
        let (own, other) = (stamp(&source), stamp(&place));
        match () {
            () if is_running && (own <= other || !kind.is_file()) => Ok(()),
            () if is_running => self.link_or_copy(&source, &place),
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

    /// An editable file keeps its edits, unless the later release has changed it. Any other edit is kept aside at once,
    /// so that the player can be told before they play.
    fn carry_edits(&self, theirs: &foldhash::HashMap<PathBuf, bool>) -> Result<()> {
        let Self { install, from, to, is_running, .. } = *self;
        let mut saved = Vec::new();
        for (name, old) in from.record.iter().filter(|(_, old)| self.is_edited(old)) {
            let (source, path, new) = (from.file(old), Path::new(&old.path), to.record.get(name));
            if !kind(&source).is_some_and(|kind| kind.is_file()) {
                continue;
            }
            // A save that no longer ships is one of the player's own files.
            let is_free = || !theirs.contains_key(path) && path.ancestors().all(|it| theirs.get(it) != Some(&false));
            if old.is_editable && new.map_or_else(is_free, |new| new.hash == old.hash) {
                let place = to.make_way(install, new.unwrap_or(old).path.as_ref())?;
                // Until it is known to be a save, it may be a link to the file in `from`.
                let is_new_save = new.is_some_and(|new| !new.is_editable);
                if !self.has_reached(name, old) || is_new_save && stamp(&source) == stamp(&place) {
                    if kind(&place).is_some_and(|kind| !kind.is_file()) {
                        to.displace(install, &place)?;
                    }
                    // A link needs no room, so the game starts on a disk that is too full for a copy.
                    self.copy(&source, &place)
                        .or_else(|error| link(&install.disk, &source, &place).map_err(|_| error))?;
                }
                saved.extend(is_new_save.then_some(name.as_str()));
            } else if !is_running && !self.is_safe(name, old) {
                self.link_or_copy(&source, &displaced::make_room(install, path)?)?;
            }
        }
        if saved.is_empty() { Ok(()) } else { saves::remember(install, to, &saved) }
    }

    fn is_edited(&self, old: &Entry) -> bool {
        let place = self.from.file(old);
        stamp(&place).is_some_and(|own| own != (old.modified, old.size)) && !old.is_intact(&place)
    }

    /// Whether the same file in `to` has this edit, or a later one.
    fn has_reached(&self, name: &str, old: &Entry) -> bool {
        let new = self.to.record.get(name);
        // In this order, since the game may be writing to a file that the two share.
        let (own, other) = (stamp(&self.from.file(old)), stamp(&self.to.file(new.unwrap_or(old))));
        other >= own && new.is_none_or(|new| new.hash == old.hash && other != Some((new.modified, new.size)))
    }

    /// Whether an edited file can be deleted with no loss.
    fn is_safe(&self, name: &str, old: &Entry) -> bool {
        let is_file = self.to.record.contains_key(name) || self.to.file(old).is_file();
        is_file && self.has_reached(name, old)
            || displaced::holds(self.install, old.path.as_ref(), &self.from.file(old))
    }

    fn copy(&self, source: &Path, place: &Path) -> Result<()> {
        let (disk, staged) = (&self.install.disk, self.to.record_file().with_file_name("carried"));
        copy(disk, source, &staged)?;
        disk.place(&staged, place).map_err(Error::on_disk)
    }

    fn link_or_copy(&self, source: &Path, place: &Path) -> Result<()> {
        link(&self.install.disk, source, place).or_else(|_| self.copy(source, place))
    }

    /// The record goes last, so a folder that is only half deleted is still known for what it is.
    fn delete_source(&self) -> Result<()> {
        let Self { install, from, .. } = *self;
        let entries_by_path: foldhash::HashMap<&Path, _> =
            from.record.iter().map(|it| (Path::new(&it.1.path), it)).collect();
        let own = entries(&from.path.join(".baler"), |_| false)
            .into_iter()
            .map(|(path, kind)| (Path::new(".baler").join(path), kind));
        for (path, kind) in from.entries().into_iter().rev().chain(own.rev()) {
            let place = from.path.join(&path);
            let is_players = match entries_by_path.get(path.as_path()) {
                Some(&(name, entry)) => self.is_edited(entry) && !self.is_safe(name, entry),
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
