//! Finds files by path. Each table is built when it is first needed.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use baler_manifest::{fold_case, nfc};
use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::File;
use crate::scan::{Scanned, paths};

pub struct Index<'a> {
    pub files: &'a [File<'a>],
    exact: OnceLock<HashMap<&'a str, u32>>,
    /// By the hash of the folded path, which saves keeping it. `None` where several files fold to one path.
    folded: OnceLock<HashMap<u64, Option<u32>>>,
    godot_folders: OnceLock<HashSet<&'a str>>,
    /// The first file of each name.
    by_name: OnceLock<HashMap<&'a str, u32>>,
    /// Each file, under every end of its path that starts with a whole name.
    by_ending: OnceLock<HashMap<&'a str, Vec<u32>>>,
    /// The same, with [`paths::ANY_NUMBER`] in place of each number in the file's name in turn.
    by_series: OnceLock<HashMap<String, Vec<u32>>>,
    /// The files in Unity's `Resources` folders, sorted by the names that they load by, case-folded.
    resources: OnceLock<Vec<(String, u32)>>,
}

impl<'a> Index<'a> {
    pub fn new(files: &'a [File<'a>]) -> Self {
        Self {
            files,
            exact: OnceLock::new(),
            folded: OnceLock::new(),
            godot_folders: OnceLock::new(),
            by_name: OnceLock::new(),
            by_ending: OnceLock::new(),
            by_series: OnceLock::new(),
            resources: OnceLock::new(),
        }
    }

    pub fn path(&self, file: u32) -> &'a str {
        self.files[file as usize].path
    }

    /// The files that were scanned, with their numbers.
    pub fn scanned(&self) -> impl Iterator<Item = (u32, &'a Scanned)> {
        (0..).zip(self.files).filter_map(|(number, file)| Some((number, file.scanned?)))
    }

    pub fn exact(&self, path: &str) -> Option<u32> {
        self.exact.get_or_init(|| self.files.iter().map(|file| file.path).zip(0..).collect()).get(path).copied()
    }

    /// The one file whose path differs from `path` by letter case at most.
    pub fn ignoring_case(&self, path: &str) -> Option<u32> {
        let hash = |path| FixedState::default().hash_one(fold_case(path));
        let folded = self.folded.get_or_init(|| {
            let mut folded = HashMap::with_capacity_and_hasher(self.files.len(), Default::default());
            for (number, file) in (0..).zip(self.files) {
                folded.entry(hash(file.path)).and_modify(|only| *only = None).or_insert(Some(number));
            }
            folded
        });
        folded.get(&hash(path))?.filter(|&file| fold_case(self.path(file)) == fold_case(path))
    }

    /// The file that a reference from `referrer` leads to, if it is written as a relative path.
    pub fn follow(&self, referrer: &str, written: &str) -> Option<u32> {
        let mut buffer = String::new();
        let path =
            paths::join(paths::folder(referrer), written, &mut buffer).filter(|_| !paths::is_absolute(written))?;
        self.exact(&nfc(path)).or_else(|| self.ignoring_case(&nfc(path)))
    }

    /// A file with the same name as `path`, in any folder.
    pub fn namesake(&self, path: &str) -> Option<u32> {
        let names = || self.numbered().rev().map(|(number, path)| (paths::file_name(path), number)).collect();
        self.by_name.get_or_init(names).get(paths::file_name(path)).copied()
    }

    /// The files whose paths end in these whole names, in order. The last may hold [`paths::ANY_NUMBER`].
    pub fn ending_in(&self, ending: &str) -> &[u32] {
        if ending.contains(paths::ANY_NUMBER) {
            return self.by_series.get_or_init(|| self.series()).get(ending).map_or(&[], Vec::as_slice);
        }
        let by_ending = self.by_ending.get_or_init(|| {
            let mut by_ending = HashMap::<_, Vec<u32>>::default();
            for (number, path) in self.numbered() {
                paths::endings(path).for_each(|ending| by_ending.entry(ending).or_default().push(number));
            }
            by_ending
        });
        by_ending.get(ending).map_or(&[], Vec::as_slice)
    }

    fn series(&self) -> HashMap<String, Vec<u32>> {
        let mut series = HashMap::<_, Vec<u32>>::default();
        for (file, path) in self.numbered() {
            let mut at = path.len() - paths::file_name(path).len();
            let stem = paths::without_extension(&path[at..]).as_bytes();
            for run in stem.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
                if run.first().is_some_and(u8::is_ascii_digit) {
                    let name = [&path[..at], paths::ANY_NUMBER, &path[at + run.len()..]].concat();
                    paths::endings(&name).for_each(|ending| series.entry(ending.to_owned()).or_default().push(file));
                }
                at += run.len();
            }
        }
        series
    }

    /// What Unity's `Resources.Load` finds by `name`, and `LoadAll` in the folder of that name.
    pub fn resources(&self, name: &str) -> impl Iterator<Item = u32> {
        let resources = self.resources.get_or_init(|| {
            let below = |path: &'a str| paths::endings(path).filter_map(|it| it.strip_prefix("Resources/")).last();
            let files = self.numbered().filter(|(_, path)| !path.ends_with(".meta"));
            let named = files.filter_map(|(number, path)| Some((paths::without_extension(below(path)?), number)));
            let mut named: Vec<_> = named.map(|(name, number)| (format!("{}/", fold_case(name)), number)).collect();
            named.sort_unstable();
            named
        });
        let start = format!("{}/", fold_case(name.trim_end_matches('/')));
        let rest = &resources[resources.partition_point(|(name, _)| *name < start)..];
        rest.iter().take_while(move |(name, _)| name.starts_with(&start)).map(|&(_, number)| number)
    }

    pub fn numbered(&self) -> impl DoubleEndedIterator<Item = (u32, &'a str)> + use<'a> {
        self.files.iter().enumerate().map(|(number, file)| (number as u32, file.path))
    }

    /// The files in `folder` and below it, with their paths from it.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = (u32, &'a str)> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let first = self.files.partition_point(|file| file.path < prefix.as_str());
        (first as u32..)
            .zip(&self.files[first..])
            .map_while(move |(number, file)| Some((number, file.path.strip_prefix(&prefix)?)))
    }

    /// What `res://` means in the file at `path`: the nearest folder above with a `project.godot`, else the project's.
    pub fn godot_folder(&self, path: &'a str) -> &'a str {
        let folders = self
            .godot_folders
            .get_or_init(|| self.files.iter().filter_map(|file| file.path.strip_suffix("/project.godot")).collect());
        if folders.is_empty() {
            return "";
        }
        paths::ancestors(path).find(|folder| folders.contains(folder)).unwrap_or_default()
    }
}
