//! Works out what is to be cooked, and all that each result depends on.

use std::collections::BTreeSet;
use std::sync::Arc;

use baler_cookers::{CookError, Dependencies, InnerRule, Keys, Usage};
use foldhash::HashMap;

use super::images::{ShippedImages, Surveys};
use super::resolver::{Resolver, Target};
use super::rules::{Rule, Rules, Variant};
use super::tasks::Task;
use crate::build::index::FileId;
use crate::build::read::Sources;
use crate::build::sniff::ContentKind;
use crate::error::Error;
use crate::scan::image_uses::is_model;

/// The files that rules match, in the order of their names.
pub(super) type Matches<'a> = Vec<(FileId, &'a Rule<'a>)>;

/// Makes the tasks of one build.
pub(super) struct Planner<'a> {
    pub resolver: &'a Resolver<'a>,
    pub rules: &'a Rules<'a>,
    pub is_release: bool,
    pub matches: &'a Matches<'a>,
    /// The files that each rule's `inputs` match, by its number.
    pub inputs: &'a HashMap<usize, Vec<FileId>>,
    pub surveys: &'a Surveys,
    /// What the cookers have declared.
    pub dependencies: &'a HashMap<FileId, Dependencies>,
}

/// Fails if one of them would run a command that the user has not allowed.
pub(super) fn find_matches<'a>(sources: &Sources, rules: &'a Rules<'a>) -> Result<Matches<'a>, Error> {
    let mut matches = Vec::new();
    for (id, source) in sources.files.entries() {
        let Some(rule) = rules.first_match(&source.file.name).filter(|it| it.tool.is_some()) else { continue };
        // These must not ship, and the link phase says why.
        let is_barred = source.facts.kind != ContentKind::Asset || source.facts.digest().is_some_and(|it| it.holds_key);
        if !is_barred && !source.is_only_input {
            rules.permit(rule)?;
            matches.push((id, rule));
        }
    }
    Ok(matches)
}

pub(super) fn find_inputs(sources: &Sources, matches: &Matches<'_>) -> HashMap<usize, Vec<FileId>> {
    let mut inputs = HashMap::default();
    for (_, rule) in matches.iter().filter(|(_, rule)| rule.table.inputs.patterns().len() > 0) {
        let is_input = |&id: &FileId| rule.table.inputs.matches(&sources.files[id].file.name);
        inputs.entry(rule.number).or_insert_with(|| sources.files.ids().filter(is_input).collect());
    }
    inputs
}

impl<'a> Planner<'a> {
    /// All but models, which need to know what became of their images. A source's tasks follow each other: the
    /// fallback comes first, and a linear copy comes after its colour.
    pub fn first_tasks(&self) -> Vec<Task<'a>> {
        let uses = self.surveys.uses(self.resolver);
        // Thousands of files share a few settings, which are slow to work out.
        let mut known: HashMap<(*const Rule<'_>, Usage), Result<Arc<str>, CookError>> = HashMap::default();
        let mut tasks = Vec::with_capacity(self.matches.len());
        for &(file, rule) in self.matches.iter().filter(|(file, _)| !is_model(self.resolver.name(*file))) {
            let (usage, linear) = uses.of(file, self.resolver.name(file));
            for rule in std::iter::once(rule).chain(&rule.variants) {
                let mut task_for = |usage: Usage| {
                    let mut task = self.task(file, Some(rule), rule.variant.as_ref());
                    task.usage = usage;
                    task.settings = match task.has_own_keys() {
                        true => task.resolve(),
                        false => known.entry((rule, usage)).or_insert_with(|| task.resolve()).clone(),
                    };
                    task
                };
                let task = task_for(usage);
                // A copy is needed only if the cooker tells the two colour spaces apart.
                let copy = linear.map(&mut task_for).filter(|copy| copy.settings != task.settings);
                tasks.push(task);
                tasks.extend(copy.map(Task::into_linear_copy));
            }
        }
        tasks
    }

    /// A model has a variant for each of its rule's and of its inner images' rule, and for those of the images
    /// beside it if they differ in format.
    pub fn model_tasks(&self, shipped: &ShippedImages<'a>) -> Result<Vec<Task<'a>>, Error> {
        let mut tasks = Vec::new();
        for (model, survey) in self.surveys.models(self.resolver) {
            let rule = self.matches.binary_search_by_key(&model, |it| it.0).ok().map(|place| self.matches[place].1);
            let images: Vec<(&str, Usage, Target<'_>)> = (survey.images.iter())
                .filter_map(|(path, usage)| Some((&**path, *usage, self.resolver.find(model, path)?)))
                .collect();
            let inner = rule.and_then(|rule| self.inner_rule(model, &rule.keys)).map(|(_, rule)| rule);
            let own =
                rule.into_iter().chain(inner).flat_map(|rule| &rule.variants).filter_map(|it| it.variant.as_ref());
            let variants: BTreeSet<&Variant> =
                own.chain(shipped.variants_to_name(images.iter().map(|it| it.2))).collect();
            for variant in std::iter::once(None).chain(variants.into_iter().map(Some)) {
                let mut task = self.task(model, rule.map(|rule| rule.nearest(variant)), variant);
                if rule.is_some() {
                    task.reads.extend(self.find_all(model, &survey.buffers));
                }
                task.settings = task.resolve();
                for &(path, usage, image) in &images {
                    match shipped.find(image, usage, variant)? {
                        Ok(image) => task.images.extend(image.map(|image| (path, image))),
                        Err(why) => task.settings = Err(CookError::new(format_args!("it shows `{path}`, {why}"))),
                    }
                }
                if rule.is_some() || !task.images.is_empty() || task.settings.is_err() {
                    tasks.push(task);
                }
            }
        }
        Ok(tasks)
    }

    fn task(&self, file: FileId, rule: Option<&'a Rule<'a>>, variant: Option<&'a Variant>) -> Task<'a> {
        let mut task = Task::new(self.resolver, file, rule, variant, self.is_release);
        task.inputs = rule.and_then(|rule| self.inputs.get(&rule.number)).map_or(&[], Vec::as_slice);
        if let Some(Dependencies { read, embedded, .. }) = self.dependencies.get(&file) {
            task.embedded = self.find_all(file, embedded).map(|(_, file)| file).collect();
            task.reads = self.find_all(file, read).chain(self.find_all(file, embedded)).collect();
        }
        if let Some((inner, rule)) = self.inner_rule(file, &task.keys) {
            let keys =
                rule.nearest(variant).keys.clone().into_iter().filter(|(key, _)| !inner.omitted_keys.contains(key));
            task.keys.to_mut().insert(inner.key.clone(), keys.collect::<Keys>().into());
        }
        task
    }

    fn find_all(&self, file: FileId, paths: &'a [String]) -> impl Iterator<Item = (&'a str, FileId)> {
        paths.iter().filter_map(move |path| Some((&**path, self.resolver.find(file, path)?.file()?)))
    }

    /// The rule for the files inside `file`, unless its own `keys` say how those are cooked.
    fn inner_rule(&self, file: FileId, keys: &Keys) -> Option<(&'a InnerRule, &'a Rule<'a>)> {
        let inner = self.dependencies.get(&file)?.inner_rule.as_ref().filter(|inner| !keys.contains_key(&inner.key))?;
        let rule = self.rules.first_match(&format!("{}.{}", self.resolver.name(file), inner.extension))?;
        (rule.name == inner.cooker).then_some((inner, rule))
    }
}
