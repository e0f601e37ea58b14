//! Turns what is staged into a release's folder. A file gets its name only once its bytes are safe on the disk.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use baler_common::internal::files;
use baler_manifest::format::{Disk, Operation, Replacement};
use baler_manifest::whole_game::{TREE_FILE, Tree, check_path};
use foldhash::HashSet;

use super::folder::{GameFolder, duplicate, kind, rename};
use super::record::{self, Entry};
use super::release::{Release, ReleaseFile};
use crate::update::Result;
use crate::update::error::{Error, Reason};

/// `files` are those that the folder lacks, with their numbers. Each is staged, or has a twin.
pub(super) fn place(release: &Release, files: &[(usize, &ReleaseFile)]) -> Result<()> {
    let Release { install, folder, .. } = release;
    let (disk, tree) = (&install.disk, read_tree(release, files)?);
    let (mut record, mut moves, mut linked) = (folder.record.clone(), Vec::new(), HashSet::default());
    let (largest_copy, mut written) = (largest_copy(release), Vec::new());
    for &(number, file) in files {
        let (mut staged, is_executable) = (folder.staged(number), tree.executables.contains(&file.name));
        let (is_editable, mut is_link) = (tree.editable.contains(&file.name), false);
        if let Some(twin) = release.twin(file) {
            // Under a name of its own, so that no later try writes into a link.
            staged.set_extension("twin");
            let has_mode =
                twin.metadata().is_ok_and(|it| files::is_executable(&it).is_none_or(|it| it == is_executable));
            let may_link = !is_editable && may_link(release, file, twin, largest_copy);
            is_link = duplicate(disk, twin, &staged, may_link && has_mode && linked.insert(twin))?;
        }
        let stamp = || files::set_executable(&staged, is_executable).and_then(|()| staged.metadata());
        let modified = record::modified(&disk.run(Operation::Create, &staged, stamp).map_err(Error::on_disk)?);
        let path = tree.path_of(&file.name).to_owned();
        if file.name != TREE_FILE {
            check_path(&path).map_err(Error::in_download(&path))?;
            record.insert(
                file.name.clone(),
                Entry { path: path.clone(), hash: file.hash, size: file.size, modified, is_editable },
            );
        }
        // A link has no bytes of its own, and Windows does not let a running program be opened to be synced.
        written.extend((!is_link).then(|| staged.clone()));
        moves.push((staged, path, file));
    }
    disk.sync_all(&folder.path, &written, Disk::sync_file).map_err(Error::on_disk)?;
    let next = disk.prepare(folder.staging().join("files"), &folder.record_file(), &record::to_bytes(&record));
    next.and_then(Replacement::finish).map_err(Error::on_disk)?;

    let mut folders = BTreeSet::new();
    for (staged, path, file) in &moves {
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
        rename(disk, staged, &place)?;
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
    let (largest_copy, has_links) = (largest_copy(release), OnceCell::new());
    let can_link = |twin: &Path| {
        let probe = release.folder.staging().join("link");
        *has_links.get_or_init(|| files::remove(&probe).and_then(|()| fs::hard_link(twin, &probe)).is_ok())
    };
    let is_copied = |file: &&ReleaseFile| {
        release.twin(file).is_some_and(|twin| !(may_link(release, file, twin, largest_copy) && can_link(twin)))
    };
    let placed = release.files.iter().filter(|file| wanted[file.bundle] && !release.stays(file));
    placed.filter(is_copied).map(|file| file.size).sum()
}

/// Through a link, the game could change a copy that lies outside the install.
fn may_link(release: &Release, file: &ReleaseFile, twin: &Path, largest_copy: u64) -> bool {
    file.size > largest_copy && twin.starts_with(release.install.folder.path())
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
            duplicate(&install.disk, &install.copy.join(&file.path), &staged, false)?;
            install.disk.place(&staged, &folder.make_way(install, &file.path)?).map_err(Error::on_disk)?;
        }
    }
    Ok(())
}

fn leads_to(link: &Path, target: &str) -> bool {
    link.read_link().is_ok_and(|found| found == Path::new(target))
}
