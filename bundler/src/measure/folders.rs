//! Groups files by folder.

use std::collections::BTreeMap;

use super::Part;

/// The folders that are worth a row. `Assets/: 100%` tells nothing, so a folder with most of the bytes is opened.
pub(crate) struct Folders<'a> {
    /// The deepest such folder. It is empty, or ends in a slash.
    opened: &'a str,
}

impl<'a> Folders<'a> {
    pub fn new(files: impl Iterator<Item = Part<'a>> + Clone) -> Self {
        let total: u64 = files.clone().map(|file| file.size).sum();
        let mut folders = Self { opened: "" };
        loop {
            let mut sums: BTreeMap<&'a str, u64> = BTreeMap::new();
            files.clone().for_each(|file| *sums.entry(folders.of(file.name)).or_default() += file.size);
            match sums.into_iter().find(|&(_, size)| size > total / 2) {
                Some((folder, _)) if folder.len() > folders.opened.len() && folder.starts_with(folders.opened) => {
                    folders.opened = folder;
                }
                _ => return folders,
            }
        }
    }

    /// The row that `path` counts in, with a slash at its end. It is empty for the project's own folder.
    pub fn of<'p>(&self, path: &'p str) -> &'p str {
        let folders = || path.split_inclusive('/').filter(|part| part.ends_with('/'));
        let shared = folders().zip(self.opened.split_inclusive('/')).take_while(|(a, b)| a == b).count();
        &path[..folders().take(shared + 1).map(str::len).sum()]
    }
}
