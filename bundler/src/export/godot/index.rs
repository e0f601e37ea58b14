//! `index.json`, which tells the add-on what is in which pack. Names reach the engine only as this data, never as code.

use std::collections::{BTreeMap, BTreeSet};

use baler_manifest::godot::uid_text;
use baler_manifest::{Asset, Bundle};
use serde::{Deserialize, Serialize};

use super::contents::{Contents, Resource};
use super::pck::Pack;
use super::project::Project;

/// Packs are named by their place in `packs`.
#[derive(Default, Serialize)]
pub(super) struct Index<'a> {
    version: u32,
    godot: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    overlay: bool,
    /// Dependencies come first.
    packs: Vec<Entry<'a>>,
    /// The file of the pack that lists global classes.
    classes: Option<String>,
    resources: BTreeMap<&'a str, usize>,
    addresses: BTreeMap<&'a str, &'a str>,
    uids: BTreeMap<String, &'a str>,
    labels: BTreeMap<&'a str, BTreeSet<usize>>,
    /// Each pack's MD5, by its file, which the add-on checks before it mounts one.
    pub checksums: BTreeMap<String, String>,
    /// Old packs that a running game kept from being deleted, for a later export to try again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub in_use: Vec<String>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    /// Absent if the engine needs nothing of the bundle. Its dependencies count all the same.
    file: Option<String>,
    size: u64,
    dependencies: BTreeSet<usize>,
    weak_dependencies: BTreeSet<usize>,
    /// The packs with other locales' stand-ins for its resources.
    remaps: BTreeSet<usize>,
}

impl<'a> Index<'a> {
    pub fn new(project: &Project<'_>, contents: &'a [Contents<'a>], classes: Option<&Pack<'_>>, overlay: bool) -> Self {
        let mut places = vec![None; project.build.manifest().bundles().len()];
        for (place, contents) in contents.iter().enumerate() {
            places[contents.bundle.index()] = Some(place);
        }
        // A partial install has no place for some bundles.
        let place_of = |bundle: Bundle<'_>| places[bundle.index()];

        let classes = classes.map(Pack::file_name);
        let mut index = Self { version: 1, godot: project.version as u32, overlay, classes, ..Self::default() };
        for (place, Contents { bundle, pack, resources, .. }) in contents.iter().enumerate() {
            let mentioned = resources.iter().flat_map(|resource| resource.asset.weak_dependencies());
            index.packs.push(Entry {
                name: bundle.name(),
                file: (!pack.is_empty()).then(|| pack.file_name()),
                size: if pack.is_empty() { 0 } else { pack.size() },
                dependencies: bundle.dependencies().filter_map(place_of).collect(),
                weak_dependencies: mentioned
                    .map(Asset::bundle)
                    .filter_map(place_of)
                    .filter(|&it| it != place)
                    .collect(),
                remaps: BTreeSet::new(),
            });
            resources.iter().for_each(|resource| index.add(resource, place));
        }
        for (original, localised) in &project.remaps {
            if let Some(place) = place_of(original.bundle()) {
                index.packs[place].remaps.extend(place_of(localised.bundle()));
            }
        }
        index
    }

    fn add(&mut self, Resource { asset, path, uid }: &'a Resource<'a>, place: usize) {
        self.resources.insert(path, place);
        self.addresses.extend(asset.addresses().map(|address| (address, path.as_str())));
        for label in asset.labels() {
            self.labels.entry(label).or_default().insert(place);
        }
        if let Some(uid) = *uid {
            // As in the scan, the first path wins.
            // As text, because Godot reads JSON's numbers as floats.
            let known = self.uids.entry(uid_text(uid)).or_insert(path);
            *known = (*known).min(path);
        }
    }
}

/// The index that the folder holds already.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct EarlierIndex {
    overlay: bool,
    packs: Vec<EarlierEntry>,
    classes: Option<String>,
    in_use: Vec<String>,
    resources: BTreeMap<String, usize>,
}

#[derive(Deserialize)]
struct EarlierEntry {
    file: Option<String>,
}

impl EarlierIndex {
    /// One that cannot be read names no packs.
    pub fn parse(json: &[u8]) -> Self {
        serde_json::from_slice(json).unwrap_or_default()
    }

    pub fn files(&self) -> BTreeSet<&str> {
        let packs = self.packs.iter().filter_map(|entry| entry.file.as_deref());
        packs.chain(self.classes.as_deref()).chain(self.in_use.iter().map(String::as_str)).collect()
    }

    /// What this is the export of, unless `next` is a later state of the same build.
    pub fn other_build(&self, next: &Index<'_>) -> Option<&'static str> {
        let kept = self.resources.keys().filter(|path| next.resources.contains_key(path.as_str())).count();
        match (self.overlay, next.overlay) {
            _ if self.resources.is_empty() => None,
            (false, true) => Some("a whole game"),
            (true, false) => Some("an overlay"),
            _ => (2 * kept < self.resources.len()).then_some("a build with mostly other resources"),
        }
    }
}
