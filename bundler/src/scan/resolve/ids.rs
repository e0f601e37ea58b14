//! Finds files by GUID, uid, class name and the like.

use foldhash::{HashMap, HashSet};

use super::owners::is_stray;
use super::{File, Index};
use crate::scan::scanned::Id;
use crate::{Warning, WarningKind};

/// The owner that has each id. Godot's ids hold within one Godot project, so keys include its folder.
pub struct Ids<'a> {
    /// Apart, as a Unity project has one for each file and they need only half the room.
    guids: HashMap<[u8; 16], u32>,
    others: HashMap<(&'a str, Id<&'a str>), u32>,
}

impl<'a> Ids<'a> {
    /// Of owners that share an id, the first path wins. A stray sidecar yields to any other, as editors ignore it.
    pub fn collect(index: &Index<'a>, owners: &[u32], warnings: &mut Vec<Warning>) -> Self {
        let mut ids = Self { guids: HashMap::default(), others: HashMap::default() };
        let mut losers = Vec::new();
        for (file, scanned) in index.scanned() {
            let owner = owners[file as usize];
            for id in scanned.ids.iter().map(|id| id.map(|name| scanned.string(name))) {
                let holder = match id {
                    Id::Guid(guid) => ids.guids.entry(guid).or_insert(owner),
                    _ => ids.others.entry(key(index, owner, id)).or_insert(owner),
                };
                if *holder != owner {
                    let mut rivals = [*holder, owner].map(|rival| (is_stray(index, rival), rival));
                    rivals.sort_unstable();
                    let [(_, winner), (loser_is_stray, loser)] = rivals;
                    *holder = winner;
                    losers.extend((!loser_is_stray).then_some((loser, id)));
                }
            }
        }
        for (loser, id) in losers {
            let (kind, hint) = match id {
                Id::Guid(_) => ("GUID", "delete the copy's `.meta` file, and Unity will give it a new GUID"),
                Id::Uid(_) => ("uid", "remove the uid from the copy or its sidecar, and Godot will give it a new one"),
                _ => continue,
            };
            let winner = index.path(ids.find(index, loser, id).unwrap_or(loser));
            let message = format!("has the same {kind} as `{winner}`, which gets all references to `{id}`");
            warnings.push(Warning::new(WarningKind::DuplicateId, index.path(loser), message, hint));
        }
        ids
    }

    /// The owner that `id` means in the file `from`.
    pub fn find(&self, index: &Index<'a>, from: u32, id: Id<&'a str>) -> Option<u32> {
        match id {
            Id::Guid(guid) => self.guids.get(&guid).copied(),
            _ => self.others.get(&key(index, from, id)).copied(),
        }
    }
}

fn key<'a>(index: &Index<'a>, file: u32, id: Id<&'a str>) -> (&'a str, Id<&'a str>) {
    let is_godots = matches!(id, Id::Uid(_) | Id::Class(_));
    (if is_godots { index.godot_folder(index.path(file)) } else { "" }, id)
}

/// GUIDs that no `.meta` has. Most belong to packages, which Unity keeps outside the project, so they get one warning.
#[derive(Default)]
pub struct UnknownGuids {
    guids: HashSet<[u8; 16]>,
    files: usize,
    last_file: Option<u32>,
    /// A file, a line and a GUID.
    first: Option<(u32, Option<u32>, [u8; 16])>,
}

impl UnknownGuids {
    pub fn add(&mut self, file: u32, line: Option<u32>, guid: [u8; 16]) {
        self.guids.insert(guid);
        self.files += usize::from(self.last_file.replace(file) != Some(file));
        self.first.get_or_insert((file, line, guid));
    }

    /// Adds those of later files.
    pub fn merge(&mut self, later: Self) {
        self.guids.extend(later.guids);
        self.files += later.files;
        self.first = self.first.or(later.first);
    }

    pub fn summary(&self, files: &[File]) -> Option<Warning> {
        let (file, line, guid) = self.first?;
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let message = format!(
            "no asset in the project has the GUID `{}` (in all, {} in {})",
            Id::<&str>::Guid(guid),
            count(self.guids.len(), "unknown GUID"),
            count(self.files, "file"),
        );
        let hint = "these belong to Unity packages or to deleted assets; to ship a package, embed it in `Packages/`";
        Some(Warning::new(WarningKind::ExternalPackages, files[file as usize].path, message, hint).at_line(line))
    }
}
