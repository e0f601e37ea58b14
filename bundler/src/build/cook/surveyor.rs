//! Reads what files say of other files, before anything is cooked. What the last build has read is not read again.

use baler_cookers::Dependencies;
use baler_loader::Build;
use baler_manifest::Asset;
use foldhash::HashMap;
use rayon::prelude::*;

use super::images::Surveys;
use super::planner::Matches;
use super::rules::Tool;
use crate::build::cache::{MAX_COOKED, Memos};
use crate::build::index::FileId;
use crate::build::read::Sources;
use crate::error::Error;
use crate::scan::image_uses::{is_material, is_model, survey};
use crate::scan::sidecar_subject;

pub(super) struct Surveyor<'a> {
    pub sources: &'a Sources,
    pub matches: &'a Matches<'a>,
    pub before: &'a Memos,
}

impl Surveyor<'_> {
    /// Notes the results in `memos` too.
    pub fn surveys(&self, base: Option<&Build>, memos: &mut Memos) -> Result<Surveys, Error> {
        let says_much = |name: &str| is_material(name) || sidecar_subject(name).is_some_and(|it| self.is_matched(it));
        let files = self.sources.files.entries().filter(|(_, it)| !it.is_only_input && says_much(&it.file.name));
        let files: Vec<_> = files.filter_map(|(file, _)| Some((file, self.hash(file)?))).collect();
        let read = |&(file, hash): &(FileId, [u8; 16])| match self.before.surveys.get(&hash) {
            Some(known) => Ok((file, known.clone())),
            None => Ok((file, survey(&self.sources.files[file].file.name, &self.sources.read(file)?))),
        };
        let mut surveys =
            Surveys { files: files.par_iter().map(read).collect::<Result<_, Error>>()?, base: Vec::new() };
        memos.surveys.extend(files.iter().zip(&surveys.files).map(|((_, hash), (_, it))| (*hash, it.clone())));

        let Some(base) = base else { return Ok(surveys) };
        let is_affected = |model: &Asset<'_>| {
            is_model(model.path())
                && self.sources.find(model.path()).is_none()
                && model.dependencies().any(|it| self.is_matched(it.path()))
        };
        for model in base.manifest().assets().filter(is_affected) {
            let found = match self.before.surveys.get(&model.hash().to_bytes()) {
                Some(known) => known.clone(),
                None => survey(model.path(), &base.open_bundle(model.bundle())?.read(model)?),
            };
            memos.surveys.insert(model.hash().to_bytes(), found.clone());
            surveys.base.push((model.path().to_owned(), found));
        }
        Ok(surveys)
    }

    /// What the cookers declare. Notes the results in `memos` too.
    pub fn dependencies(&self, memos: &mut Memos) -> Result<HashMap<FileId, Dependencies>, Error> {
        let wanted = self.matches.iter().filter_map(|&(file, rule)| {
            let Some(Tool::Cooker(cooker)) = &rule.tool else { return None };
            let find = cooker.dependencies()?;
            Some((file, find, (format!("{} {}", rule.name, cooker.revision()), self.hash(file)?)))
        });
        let found = Vec::from_iter(wanted).into_par_iter().map(|(file, find, key)| {
            let dependencies = match self.before.dependencies.get(&key) {
                Some(known) => known.clone(),
                None => find(&self.sources.read(file)?),
            };
            Ok((file, key, dependencies))
        });
        let mut by_file = HashMap::default();
        for (file, key, dependencies) in found.collect::<Result<Vec<_>, Error>>()? {
            memos.dependencies.insert(key, dependencies.clone());
            by_file.insert(file, dependencies);
        }
        Ok(by_file)
    }

    fn is_matched(&self, name: &str) -> bool {
        self.sources.find(name).is_some_and(|file| self.matches.binary_search_by_key(&file, |it| it.0).is_ok())
    }

    /// `None` for a file that is too large to cook.
    fn hash(&self, file: FileId) -> Option<[u8; 16]> {
        let source = &self.sources.files[file];
        source.hash().filter(|_| source.file.size() <= MAX_COOKED).map(|hash| hash.to_bytes())
    }
}
