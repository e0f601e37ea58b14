//! Describes a folder that Addressables has built. Nothing here requests a URL that a catalog names.

use std::collections::BTreeSet;

use baler_manifest::Cause;
use foldhash::HashSet;
use percent_encoding::percent_decode_str;

use super::catalog::{Budget, Catalog, Key, Location};
use super::files::{self, find_by_ending};
use crate::engines::output::{Description, FileNumber, ShippedFiles};
use crate::error::Error;
use crate::paths::{has_extension, is_hash, is_url, without_extension};

/// What Addressables starts from, in the folder that goes into a player.
pub(super) const SETTINGS: &str = "settings.json";
/// The starts of the paths of bundles that ship with the player.
const LOCAL: [&str; 4] = [
    "{UnityEngine.AddressableAssets.Addressables.RuntimePath}",
    "{UnityEngine.Application.streamingAssetsPath}",
    "{UnityEngine.Application.dataPath}",
    "Library/com.unity.addressables/",
];

pub(super) struct Addressables {
    /// Each version of a game asks for its own, so all of them count.
    pub catalogs: Vec<String>,
}

/// What loading a location takes from the folder.
#[derive(Default)]
struct Needs {
    /// The file that holds it, unless that ships with the player.
    own: Option<FileNumber>,
    others: Vec<FileNumber>,
}

impl Addressables {
    /// Returns the bundles that the catalogs list.
    pub fn describe(
        &self,
        files: &ShippedFiles<'_>,
        description: &mut Description,
    ) -> Result<BTreeSet<FileNumber>, Error> {
        let mut catalogs = Vec::from_iter(self.catalogs.iter().filter_map(|name| files.find(name)));
        catalogs.sort_by_cached_key(|&catalog| version(files.name(catalog)));
        let mut listed = BTreeSet::new();
        // The newest comes first, and so gives the addresses.
        for &catalog in catalogs.iter().rev() {
            let describe = |bytes: &[u8]| describe_catalog(&Catalog::parse(bytes)?, catalog, files, description);
            listed.extend(files::parse(&files.path(catalog), describe)?);
            let hash = files.find(&format!("{}.hash", without_extension(files.name(catalog))));
            description.startup.extend([Some(catalog), hash, files.find(SETTINGS)].into_iter().flatten());
        }
        if !catalogs.is_empty() {
            let holders: HashSet<_> = description.addresses.values().chain(&catalogs).copied().collect();
            let labelled: HashSet<_> = description.labels.values().flatten().copied().collect();
            let needed: HashSet<_> = description.references.iter().map(|edge| edge.1).collect();
            let is_root = |file| match listed.contains(&file) {
                true => holders.contains(&file) || labelled.contains(&file) || !needed.contains(&file),
                false => holders.contains(&file) || !has_extension(files.name(file), "bundle"),
            };
            description.not_roots.extend(files.entries().map(|it| it.0).filter(|&file| !is_root(file)));
        }
        Ok(listed)
    }
}

/// The numbers in a catalog's name, which are the game's version or the time of the build.
fn version(name: &str) -> Vec<u64> {
    name.split(|it: char| !it.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}

/// `own` is the catalog's file. Returns the files that it lists.
pub(super) fn describe_catalog(
    catalog: &Catalog,
    own: FileNumber,
    files: &ShippedFiles<'_>,
    description: &mut Description,
) -> Result<Vec<FileNumber>, Cause> {
    let Catalog { locations, keys, .. } = catalog;
    let file_of = Vec::from_iter(locations.iter().map(|location| find(location, files)));
    let is_local = |it: &Location| LOCAL.iter().any(|start| it.internal_id.replace('\\', "/").starts_with(start));
    let missing = locations.iter().zip(&file_of).filter(|(it, file)| it.is_bundle && file.is_none() && !is_local(it));
    let missing = Vec::from_iter(missing.map(|(location, _)| bundle_name(&location.internal_id)));
    description.faults.extend(files::missing(files.name(own), &missing));

    // Thousands of assets may share one set of dependencies.
    let mut budget = catalog.budget;
    let of_set = |set: &Vec<u32>| needs_of_set(catalog, &file_of, set, &mut budget);
    let of_sets = catalog.dependency_sets.iter().map(of_set).collect::<Result<Vec<_>, _>>()?;
    for Needs { own, others } in &of_sets {
        description.references.extend(own.iter().flat_map(|&own| others.iter().map(move |&other| (own, other))));
    }
    let nothing = Needs::default();
    let needs =
        |location: u32| locations[location as usize].dependencies.map_or(&nothing, |set| &of_sets[set as usize]);
    for (location, file) in (0..).zip(&file_of).filter_map(|(location, file)| Some((location, (*file)?))) {
        let Needs { own, others } = needs(location);
        budget.spend(others.len())?;
        description.references.extend(own.iter().chain(others).map(|&target| (file, target)));
    }

    let holder = |location: u32| file_of[location as usize].or(needs(location).own);
    let mut has_label = vec![false; locations.len()];
    for Key { name, locations: all } in keys {
        // A bundle's keys are Addressables' own.
        let assets = Vec::from_iter(all.iter().copied().filter(|&it| !locations[it as usize].is_bundle));
        let is_primary = |&location: &u32| locations[location as usize].primary_key == *name;
        if let Some(file) = assets.iter().copied().filter(is_primary).find_map(holder) {
            description.addresses.entry(name.clone()).or_insert(file);
        }
        // A catalog does not mark its labels. An asset is listed twice if its address is also one of its labels, and
        // an address in several bundles loads them all, as a label does.
        let is_label = !assets.iter().all(is_primary)
            || HashSet::from_iter(&assets).len() < assets.len()
            || HashSet::from_iter(assets.iter().filter_map(|&it| holder(it))).len() > 1;
        if !is_label || is_hash(name) {
            continue;
        }
        let mut labelled = BTreeSet::new();
        for location in assets {
            has_label[location as usize] = true;
            match holder(location) {
                Some(file) => _ = labelled.insert(file),
                None => {
                    budget.spend(needs(location).others.len())?;
                    labelled.extend(&needs(location).others);
                }
            }
        }
        // A game may ask for a label whose assets all ship with the player.
        labelled.extend(labelled.is_empty().then_some(own));
        budget.spend(labelled.len().saturating_mul(name.len()))?;
        description.labels.entry(name.clone()).or_default().extend(labelled);
    }

    let mut local_sets = BTreeSet::new();
    for (number, location) in
        (0..).zip(locations).filter(|(it, location)| !location.is_bundle && !has_label[*it as usize])
    {
        match holder(number) {
            Some(file) => _ = description.unless_labelled.insert(file),
            None => local_sets.extend(location.dependencies),
        }
    }
    // What ships with the player may need a remote bundle, such as the one with Unity's built-in shaders.
    description.startup.extend(local_sets.into_iter().flat_map(|set| &of_sets[set as usize].others));
    Ok(file_of.into_iter().flatten().collect())
}

/// The id of an asset in a bundle is its path in the project, which names no file here.
fn find(Location { internal_id, is_bundle, .. }: &Location, files: &ShippedFiles<'_>) -> Option<FileNumber> {
    let is_file = *is_bundle || is_url(internal_id) || internal_id.starts_with('{');
    let find = |path| {
        find_by_ending(files, path).or_else(|| find_by_ending(files, &percent_decode_str(path).decode_utf8_lossy()))
    };
    is_file.then(|| paths_in(internal_id).find_map(find)).flatten()
}

/// A URL may have a query after the file's path. Unity's own hosting has the path in the query.
fn paths_in(internal_id: &str) -> impl Iterator<Item = &str> + Clone {
    [internal_id].into_iter().chain(internal_id.split(['?', '&', '=']))
}

/// For a message, which must not show a token from the URL.
fn bundle_name(internal_id: &str) -> &str {
    let mut paths = paths_in(internal_id).skip(1);
    let path = paths.clone().find(|path| has_extension(path, "bundle")).or(paths.next()).unwrap_or_default();
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// An asset's own bundle is the first of its dependencies. Those may be assets too, which have more.
fn needs_of_set(
    catalog: &Catalog,
    file_of: &[Option<FileNumber>],
    set: &[u32],
    budget: &mut Budget,
) -> Result<Needs, Cause> {
    let (mut pending, mut seen, mut found) =
        (Vec::from_iter(set.iter().rev().copied()), HashSet::default(), Vec::new());
    while let Some(number) = pending.pop() {
        budget.spend(1)?;
        if seen.insert(number) {
            let (location, file) = (&catalog.locations[number as usize], file_of[number as usize]);
            found.extend((location.is_bundle || file.is_some()).then_some(file));
            // What a file in the folder needs follows from its references.
            let more = location.dependencies.filter(|_| file.is_none());
            pending.extend(more.iter().flat_map(|&set| catalog.dependency_sets[set as usize].iter().rev()));
        }
    }
    Ok(Needs { own: found.first().copied().flatten(), others: found.into_iter().skip(1).flatten().collect() })
}
