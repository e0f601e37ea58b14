//! The folders that the names of the mounted builds form. Folders that differ only by letter case are one.

use std::collections::BTreeMap;

use baler_manifest::{Asset, Manifest, fold_case};

use super::spelling::plain_path;
use super::view::{View, sorted};
use crate::build::whole_game::visible;

impl View {
    /// As [`Self::in_folder`], for any spelling of `folder`.
    pub fn below(&self, folder: &str) -> Vec<&str> {
        sorted(self.prefixes(folder).iter().flat_map(|prefix| self.in_folder(prefix)))
    }

    pub fn is_folder(&self, name: &str) -> bool {
        !self.prefixes(name).is_empty()
    }

    /// The bare names of the files and folders directly in `folder`.
    pub fn children(&self, folder: &str) -> Vec<&str> {
        let (mut files, mut folders) = (Vec::new(), BTreeMap::new());
        for prefix in self.prefixes(folder) {
            for entry in self.entries(&prefix) {
                match entry.strip_suffix('/') {
                    // The lowest mount's spelling comes last, and stays.
                    Some(name) => drop(folders.insert(fold_case(name), name)),
                    None if self.mounts.len() > 1 && self.is_respelling(&format!("{prefix}{entry}")) => {}
                    None => files.push(entry),
                }
            }
        }
        sorted(files.into_iter().chain(folders.into_values()))
    }

    /// Each way in which the mounts spell `folder`, with a last slash. The project's own folder is empty.
    fn prefixes(&self, folder: &str) -> Vec<String> {
        let Some(path) = plain_path(folder) else { return Vec::new() };
        path.split_terminator('/').map(fold_case).fold(vec![String::new()], |parents, wanted| {
            let mut prefixes = Vec::new();
            for parent in parents {
                let fits = |entry: &&str| entry.strip_suffix('/').is_some_and(|name| fold_case(name) == wanted);
                let spellings = sorted(self.entries(&parent).filter(fits));
                prefixes.extend(spellings.into_iter().map(|entry| format!("{parent}{entry}")));
            }
            prefixes
        })
    }

    /// What follows `prefix` in the listed names, up to and with the next slash. An entry may come more than once.
    fn entries<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a str> {
        self.manifests().flat_map(move |manifest| {
            let mut shared: Vec<_> = manifest.variant_names().filter_map(|name| entry_of(name, prefix)).collect();
            shared.dedup();
            plain_entries(manifest, prefix).chain(shared)
        })
    }
}

/// It jumps over the content of each folder that it meets.
fn plain_entries<'a>(manifest: &'a Manifest, prefix: &str) -> impl Iterator<Item = &'a str> {
    let mut next = manifest.assets_in(prefix).next().map(Asset::index);
    std::iter::from_fn(move || {
        let rest = (next?..).map_while(|index| manifest.asset_at(index).filter(|it| it.path().starts_with(prefix)));
        let asset = visible(rest).find(|asset| asset.variant_name().is_none())?;
        let entry = entry_of(asset.path(), prefix)?;
        let inside = entry.ends_with('/').then(|| manifest.assets_in(&asset.path()[..prefix.len() + entry.len()]));
        let end = inside.and_then(|mut inside| Some(inside.len() + inside.next()?.index()));
        next = end.max(Some(asset.index() + 1));
        Some(entry)
    })
}

fn entry_of<'a>(name: &'a str, prefix: &str) -> Option<&'a str> {
    name.strip_prefix(prefix)?.split_inclusive('/').next()
}
