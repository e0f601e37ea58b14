//! Turns what is staged into a release's folder. A file gets its name only once its bytes are safe on the disk.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use baler_common::internal::files;
use baler_manifest::format::{Disk, Operation, Replacement};
use baler_manifest::whole_game::{TREE_FILE, Tree, check_path};
use foldhash::HashSet;

use super::folder::{GameFolder, copy, kind, link, rename};
use super::record::{self, Entry};
use super::release::{Release, ReleaseFile};
use crate::update::Result;
use crate::update::error::{Error, Reason};

/// `files` are those that the folder lacks, with their numbers. Each is staged, or has a twin.
pub(super) fn place(release: &Release, files: &[(usize, &ReleaseFile)]) -> Result<()> {
    let Release { install, folder, .. } = release;
    let (disk, tree) = (&install.disk, read_tree(release, files)?);
    let (mut record, mut moves, mut linked) = (folder.record.clone(), Vec::new(), HashSet::default());
    let (links, mut written) = (Links::new(release), Vec::new());
    for &(number, file) in files {
        let (staged, is_executable) = (folder.staged(number), tree.executables.contains(&file.name));
        let (is_editable, twin) = (tree.editable.contains(&file.name), release.twin(file));
        let has_mode = |twin: &Path| {
            twin.metadata().is_ok_and(|it| files::is_executable(&it).is_none_or(|it| it == is_executable))
        };
        let shared = twin
            .map(|twin| twin.path.as_path())
            .filter(|&twin| !is_editable && links.suit(file, twin) && has_mode(twin) && linked.insert(twin));
        let modified = if shared.is_some() {
            twin.and_then(|twin| twin.stamp).unwrap_or_default().0
        } else {
            twin.iter().try_for_each(|twin| copy(disk, &twin.path, &staged))?;
            let finish = || files::set_executable(&staged, is_executable).and_then(|()| staged.metadata());
            let modified = record::modified(&disk.run(Operation::Create, &staged, finish).map_err(Error::on_disk)?);
            written.push(staged.clone());
            // The copy of a twin that has been written to must not pass for what was published.
            if twin.is_some_and(|twin| record::stamp(&twin.path) != twin.stamp) { 0 } else { modified }
        };
        let path = tree.path_of(&file.name).to_owned();
        if file.name != TREE_FILE {
            check_path(&path).map_err(Error::in_download(&path))?;
            record.insert(
                file.name.clone(),
                Entry { path: path.clone(), hash: file.hash, size: file.size, modified, is_editable },
            );
        }
        moves.push((staged, shared, path, file));
    }
    disk.sync_all(&folder.path, &written, Disk::sync_file).map_err(Error::on_disk)?;
    let next = disk.prepare(folder.staging().join("files"), &folder.record_file(), &record::to_bytes(&record));
    next.and_then(Replacement::finish).map_err(Error::on_disk)?;

    let mut folders = BTreeSet::new();
    for (staged, shared, path, file) in &moves {
        let (path, above) = (Path::new(path), Path::new(path).ancestors().skip(1));
        let is_made = path.parent().is_some_and(|parent| folders.contains(parent));
        let place = if is_made { folder.place_of(path) } else { folder.make_way(install, path) }?;
        // A file with the time that it was given is damaged, and any other may be the player's work.
        let is_ours = |it: &fs::Metadata| {
            let entry = folder.record.get(&file.name);
            it.is_file()
                && (file.name == TREE_FILE || entry.is_some_and(|entry| entry.modified == record::modified(it)))
        };
        if place.symlink_metadata().is_ok_and(|it| !is_ours(&it)) {
            folder.displace(install, &place)?;
        }
        match shared {
            Some(twin) => link(disk, twin, &place).or_else(|_| {
                // It may lie on another file system, or have as many links as a file can.
                copy(disk, twin, staged).and_then(|()| disk.place(staged, &place).map_err(Error::on_disk))
            }),
            None => rename(disk, staged, &place),
        }?;
        folders.extend(above);
    }
    complete(release, &tree, &record)?;
    adopt_players_files(release, &tree)?;
    _ = disk.run(Operation::Remove, &folder.staging(), || fs::remove_dir_all(folder.staging()));
    let above = folder.path.ancestors().skip(1).take(2).map(Path::to_owned);
    let folders = Vec::from_iter(folders.iter().map(|path| folder.path.join(path)).chain(above));
    disk.sync_all(&folder.path, &folders, Disk::sync_folder).map_err(Error::on_disk)
}

/// The room for the files that this machine has, but that cannot be linked.
pub(super) fn size_of_copies(release: &Release, wanted: &[bool]) -> u64 {
    let links = Links::new(release);
    let placed = release.files.iter().filter(|file| wanted[file.bundle] && !release.stays(file));
    placed
        .filter(|file| release.twin(file).is_some_and(|twin| !links.suit(file, &twin.path)))
        .map(|file| file.size)
        .sum()
}

/// Decides which unchanged files become hard links.
struct Links<'a> {
    install: &'a Path,
    largest_copy: u64,
}

impl<'a> Links<'a> {
    fn new(release: &'a Release) -> Self {
        // FAT and exFAT have no links.
        let [file, link] = ["probe", "link"].map(|name| release.folder.staging().join(name));
        let made = fs::write(&file, "").and_then(|()| files::remove(&link)).and_then(|()| fs::hard_link(file, link));
        Self { install: release.install.folder.path(), largest_copy: made.map_or(u64::MAX, |()| largest_copy(release)) }
    }

    /// Through a link, the game could change a copy that lies outside the install.
    fn suit(&self, file: &ReleaseFile, twin: &Path) -> bool {
        file.size > self.largest_copy && twin.starts_with(self.install)
    }
}

/// Whether the folder has the empty folders, the links and the modes that its release lists.
pub(super) fn is_as_listed(folder: &GameFolder) -> bool {
    folder.tree().is_some_and(|tree| {
        let has_mode = |(name, entry): (&String, &Entry)| {
            let is_executable = folder.file(entry).metadata().ok().and_then(|it| files::is_executable(&it));
            is_executable != Some(false) || !tree.executables.contains(name)
        };
        tree.folders.iter().all(|path| folder.path.join(path).is_dir())
            && tree.links.iter().all(|(path, target)| leads_to(&folder.path.join(path), target))
            && folder.record.iter().all(has_mode)
    })
}

fn read_tree(release: &Release, files: &[(usize, &ReleaseFile)]) -> Result<Tree> {
    let is_staged = files.first().is_some_and(|&(number, _)| number == 0);
    let path = if is_staged { release.folder.staged(0) } else { release.folder.tree_file() };
    let bytes = fs::read(&path).map_err(|error| Error::new(path.display(), Reason::Disk(error.into())))?;
    Tree::parse(&bytes).map_err(Error::in_download(TREE_FILE))
}

/// Files up to this size are copied and not linked, so that an edit to one cannot reach the release before. They are the
/// smallest, and together about a hundredth of the game.
fn largest_copy(release: &Release) -> u64 {
    let mut sizes = Vec::from_iter(release.files.iter().map(|file| file.size));
    sizes.sort_unstable();
    let mut room = (sizes.iter().sum::<u64>() / 100).clamp(256 << 10, 4 << 20);
    let first_linked = sizes.into_iter().find(|&size| room.checked_sub(size).map(|left| room = left).is_none());
    first_linked.map_or(u64::MAX, |size| size - 1)
}

/// Adds the empty folders and the links. Links come last, so nothing is ever written through one.
fn complete(Release { install, folder, .. }: &Release, tree: &Tree, record: &record::Record) -> Result<()> {
    for entry in tree.executables.iter().filter_map(|name| record.get(name)) {
        let place = folder.make_way(install, entry.path.as_ref())?;
        if kind(&place).is_some_and(|kind| kind.is_file()) {
            install
                .disk
                .run(Operation::Create, &place, || files::set_executable(&place, true))
                .map_err(Error::on_disk)?;
        }
    }
    for path in &tree.folders {
        folder.make_folder(install, &folder.make_way(install, path.as_ref())?)?;
    }
    for (path, target) in &tree.links {
        let place = folder.make_way(install, path.as_ref())?;
        if !leads_to(&place, target) {
            kind(&place).into_iter().try_for_each(|_| folder.displace(install, &place))?;
            install
                .disk
                .run(Operation::Create, &place, || files::make_link(target.as_ref(), &place))
                .map_err(Error::on_disk)?;
        }
    }
    Ok(())
}

/// Takes over what an adopted copy has and the release lacks, such as saves, and the settings that were edited there.
fn adopt_players_files(release: &Release, tree: &Tree) -> Result<()> {
    let Release { install, folder, .. } = release;
    let known: HashSet<_> = release.files.iter().filter(|file| file.size > 0).map(|file| file.hash).collect();
    for file in release.adopted().players_files().filter(|file| !known.contains(&file.hash)) {
        let name = file.name();
        let is_taken =
            |above: &Path| kind(&folder.path.join(above)).is_some_and(|kind| above == file.path || !kind.is_dir());
        let is_games = release.manifest.exact_asset(&name).is_some() || file.path.ancestors().any(is_taken);
        if !is_games || tree.editable.contains(&name) {
            let staged = folder.staging().join("adopted");
            copy(&install.disk, &install.copy.join(&file.path), &staged)?;
            install.disk.place(&staged, &folder.make_way(install, &file.path)?).map_err(Error::on_disk)?;
        }
    }
    Ok(())
}

fn leads_to(link: &Path, target: &str) -> bool {
    link.read_link().is_ok_and(|found| found == Path::new(target))
}
