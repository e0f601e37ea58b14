//! The level table that all mounts give together.

use std::io::Read;

use baler_manifest::{Asset, Hash, fold_case};

use super::{LevelError, LevelTable};
use crate::{Build, Error, ErrorKind, Loader};

impl LevelTable {
    /// Reads the JSON asset `name` from every mount that has it, and lays each table over those below it. It blocks.
    ///
    /// A level or a transition replaces the one with its name, and the others are added. A table with
    /// [`replace`](Self::replace) hides those below it.
    pub fn load(loader: &Loader, name: &str) -> Result<Self, LevelError> {
        let parse = |json: &[u8]| match Self::from_json(json) {
            Err(LevelError::Unreadable(cause)) => Err(LevelError::Unreadable(format!("`{name}`: {cause}"))),
            result => result,
        };
        let top = loader.load(name)?;
        let mut tables = vec![parse(top.bytes())?];
        for (build, _) in holders(loader, top.path()).iter().skip(1) {
            if tables.last().is_some_and(|table| table.replace) {
                break;
            }
            tables.push(parse(&read_hidden(build, top.path())?)?);
        }
        Ok(tables.into_iter().rev().reduce(Self::under).unwrap_or_default())
    }

    /// A table that repeats every level below it sets their order. Any other adds its new levels at the end.
    fn under(mut self, mut upper: Self) -> Self {
        self.transitions.retain(|old| upper.transition(&old.name).is_err());
        self.transitions.append(&mut upper.transitions);
        if self.levels.iter().all(|old| upper.level(&old.name).is_some()) {
            self.levels.clear();
        }
        for old in &mut self.levels {
            if let Ok(place) = upper.position(&old.name) {
                *old = upper.levels.remove(place);
            }
        }
        self.levels.append(&mut upper.levels);
        self
    }
}

/// Keeps a table in step with the mounts.
#[derive(Debug)]
pub(super) struct MountedTable {
    name: String,
    /// The loader's generation at the last look.
    generation: Option<u64>,
    /// The hash of each file that the last good table was made of.
    versions: Option<Vec<Hash>>,
}

impl MountedTable {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), generation: None, versions: None }
    }

    /// The table, checked, if it has changed. One that was refused is tried again after the loader's next change.
    pub fn newer(&mut self, loader: &Loader) -> Result<Option<LevelTable>, LevelError> {
        let generation = Some(loader.generation());
        if std::mem::replace(&mut self.generation, generation) == generation {
            return Ok(None);
        }
        let versions = holders(loader, loader.find(&self.name)?.asset().path()).into_iter().map(|(_, hash)| hash);
        let versions = Some(versions.collect());
        if versions == self.versions {
            return Ok(None);
        }
        let table = LevelTable::load(loader, &self.name)?;
        table.check(loader)?;
        self.versions = versions;
        Ok(Some(table))
    }
}

/// The mounted builds that have an asset at `path`, in any letter case, from the top down, each with that asset's hash.
fn holders(loader: &Loader, path: &str) -> Vec<(Build, Hash)> {
    let hash = |build: &Build| Some(namesake(build, path)?.hash());
    loader.mounts().into_iter().filter_map(|(_, build)| hash(&build).map(|hash| (build, hash))).collect()
}

fn namesake<'a>(build: &'a Build, path: &str) -> Option<Asset<'a>> {
    build.manifest().asset(path).filter(|it| fold_case(it.path()) == fold_case(path))
}

fn read_hidden(build: &Build, path: &str) -> Result<Vec<u8>, Error> {
    let mut json = Vec::new();
    if let Some(asset) = namesake(build, path) {
        let read = build.stream(asset)?.read_to_end(&mut json);
        read.map_err(|error| error.downcast().unwrap_or_else(|other| Error::new(ErrorKind::Io, other).named(path)))?;
    }
    Ok(json)
}
