//! Works out what is to be cooked, and all that each result depends on.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, OnceLock};

use baler_cookers::gltf::{Relink, Survey};
use baler_cookers::{CookError, Cooker, Job, Keys, Output, Project, Recipe, Role, Shipped};
use baler_manifest::format::Hasher;
use baler_manifest::{fold_case, nfc};
use foldhash::HashMap;

use super::rules::{Rule, Rules, Tool};
use crate::build::cache::CookKey;
use crate::build::index::FileId;
use crate::build::read::Sources;
use crate::build::sniff::ContentKind;
use crate::error::Error;
use crate::scan::paths;

/// Follows the name of an image that is used as colour and as data, in the name of its linear copy.
pub(super) const LINEAR_SUFFIX: &str = ".linear.ktx2";

/// One source and one way to cook it.
pub(super) struct Task<'a> {
    sources: &'a Sources,
    is_release: bool,
    pub file: FileId,
    /// That of its first output.
    pub name: String,
    /// A model with none is only made to name its images anew.
    pub rule: Option<&'a Rule<'a>>,
    keys: Cow<'a, Keys>,
    role: Role,
    /// The files that the rule's `inputs` match.
    inputs: &'a [FileId],
    /// A model's, by the paths that it has for them.
    pub buffers: BTreeMap<&'a str, FileId>,
    images: BTreeMap<&'a str, Shipped>,
}

/// Makes the tasks of one build.
pub(super) struct Planner<'a> {
    sources: &'a Sources,
    rules: &'a Rules<'a>,
    is_release: bool,
    /// Each file that a rule matches.
    matches: Vec<(FileId, &'a Rule<'a>)>,
    /// By rule.
    inputs: HashMap<usize, Vec<FileId>>,
    models: &'a BTreeMap<FileId, Survey>,
    /// Made only if a model misspells a name.
    folded: OnceLock<HashMap<String, FileId>>,
}

pub(super) fn is_model(name: &str) -> bool {
    ["gltf", "glb", "vrm"].iter().any(|extension| paths::has_extension(name, extension))
}

impl<'a> Planner<'a> {
    pub fn new(
        sources: &'a Sources,
        rules: &'a Rules<'a>,
        is_release: bool,
        models: &'a BTreeMap<FileId, Survey>,
    ) -> Result<Self, Error> {
        let (mut matches, mut inputs) = (Vec::new(), HashMap::default());
        for (id, source) in sources.files.entries() {
            // These must not ship, and the link phase says why.
            let is_barred =
                source.facts.kind != ContentKind::Asset || source.facts.digest().is_some_and(|it| it.holds_key);
            let Some(rule) = rules
                .first_match(&source.file.name)
                .filter(|it| !is_barred && !source.is_only_input && it.tool.is_some())
            else {
                continue;
            };
            rules.permit(rule)?;
            let is_input = |&id: &FileId| rule.table.inputs.matches(&sources.files[id].file.name);
            inputs.entry(rule.number).or_insert_with(|| sources.files.ids().filter(is_input).collect());
            matches.push((id, rule));
        }
        Ok(Self { sources, rules, is_release, matches, inputs, models, folded: Default::default() })
    }

    /// All but models, which need to know what became of their images.
    pub fn first_tasks(&self) -> Vec<Task<'_>> {
        let mut roles: HashMap<FileId, BTreeSet<Role>> = HashMap::default();
        for (&model, survey) in self.models {
            for (image, role) in survey.images.iter().filter_map(|(path, role)| Some((self.beside(model, path)?, role)))
            {
                roles.entry(image).or_default().insert(*role);
            }
        }
        let mut tasks = Vec::new();
        for &(file, rule) in self.matches.iter().filter(|(file, _)| !self.models.contains_key(file)) {
            let task = self.task(file, Some(rule));
            let known = roles.get(&file).into_iter().flatten().copied();
            let named = || Role::from_stem(paths::without_extension(paths::file_name(&task.name)));
            let role = known.clone().next().unwrap_or_else(named);
            let linear = known.clone().find(|other| role.is_srgb() && !other.is_srgb());
            if let Some(role) = linear.filter(|_| rule.name == "texture" && !task.keys.contains_key("role")) {
                tasks.push(Task { name: task.name.clone() + LINEAR_SUFFIX, role, ..self.task(file, Some(rule)) });
            }
            tasks.push(Task { role, ..task });
        }
        tasks
    }

    /// `shipped` has each image whose format has changed.
    pub fn model_tasks(&self, shipped: &HashMap<FileId, Shipped>) -> Vec<Task<'_>> {
        let rules: HashMap<FileId, &Rule<'_>> = self.matches.iter().copied().collect();
        let tasks = self.models.iter().map(|(&model, survey)| {
            let mut task = self.task(model, rules.get(&model).copied());
            let image =
                |(path, _): &'a (String, Role)| Some((&**path, shipped.get(&self.beside(model, path)?)?.clone()));
            task.images = survey.images.iter().filter_map(image).collect();
            if task.rule.is_some() {
                task.buffers = survey.buffers.iter().filter_map(|it| Some((&**it, self.beside(model, it)?))).collect();
            }
            if task.is_mesh() && !survey.has_inner_images {
                task.keys.to_mut().remove("textures");
            } else if task.is_mesh() && !task.keys.contains_key("textures") {
                task.keys
                    .to_mut()
                    .extend(self.texture_keys_beside(&task.name).map(|keys| ("textures".into(), keys.into())));
            }
            task
        });
        tasks.filter(|task| task.rule.is_some() || !task.images.is_empty()).collect()
    }

    /// The images inside a model are cooked as a PNG beside it would be, with the roles that it gives them.
    fn texture_keys_beside(&self, model: &str) -> Option<Keys> {
        let rule = self.rules.first_match(&format!("{model}.png")).filter(|rule| rule.name == "texture")?;
        Some(rule.table.keys.clone().into_iter().filter(|(key, _)| key != "role").collect())
    }

    fn task<'s>(&'s self, file: FileId, rule: Option<&'s Rule<'s>>) -> Task<'s> {
        Task {
            sources: self.sources,
            is_release: self.is_release,
            file,
            name: self.sources.files[file].file.name.clone(),
            rule,
            keys: rule.map_or_else(Cow::default, |rule| Cow::Borrowed(&rule.table.keys)),
            role: Role::default(),
            inputs: rule.map_or(&[], |rule| &self.inputs[&rule.number]),
            buffers: BTreeMap::new(),
            images: BTreeMap::new(),
        }
    }

    /// The file that `path` names from the folder of `file`. As for any reference, its letter case may be wrong.
    fn beside(&self, file: FileId, path: &str) -> Option<FileId> {
        let name = name_beside(self.sources, file, path)?;
        let all = || self.sources.files.entries().map(|(id, it)| (fold_case(&it.file.name).to_string(), id)).collect();
        self.sources.find(&name).or_else(|| self.folded.get_or_init(all).get(&*fold_case(&name)).copied())
    }
}

fn name_beside(sources: &Sources, file: FileId, path: &str) -> Option<String> {
    paths::join(paths::folder(&sources.files[file].file.name), &nfc(path), &mut String::new()).map(str::to_owned)
}

impl Task<'_> {
    pub fn cooker_name(&self) -> &str {
        self.rule.map_or("relink", |rule| &rule.name)
    }

    pub fn is_mesh(&self) -> bool {
        self.cooker_name() == "mesh"
    }

    pub fn source_name(&self) -> &str {
        &self.sources.files[self.file].file.name
    }

    /// It holds neither the target nor any other rule, and the source's path only where the result may depend on it.
    pub fn key(&self) -> Result<CookKey, CookError> {
        let mut hasher = Hasher::default();
        match self.tool() {
            Tool::Cooker(cooker) => {
                hasher.field(self.cooker_name()).field(cooker.revision()).field(cooker.resolve(self.recipe())?)
            }
            Tool::Command(command) => hasher.field("command").field(command.resolve(self.role)?),
        };
        let hash = |file: FileId| self.sources.files[file].hash().unwrap_or_default().to_bytes();
        hasher.field(hash(self.file)).field(self.extension()).field(if self.sees_name() {
            self.source_name()
        } else {
            ""
        });
        let inputs = self.inputs.iter().map(|&file| (&*self.sources.files[file].file.name, file));
        for (name, file) in inputs.chain(self.buffers.iter().map(|(name, file)| (*name, *file))) {
            hasher.field(name).field(hash(file));
        }
        for (name, Shipped { format, linear_suffix }) in &self.images {
            hasher.field(name).field(format).field(linear_suffix.unwrap_or_default());
        }
        Ok(hasher.finish().to_bytes())
    }

    /// About how much memory [`Self::cook`] takes.
    pub fn memory(&self, bytes: &[u8]) -> u64 {
        let buffers: u64 = self.buffers.values().map(|&file| self.sources.files[file].file.size()).sum();
        match self.tool() {
            Tool::Cooker(cooker) => {
                8 * buffers + cooker.memory(&Job::new(bytes, &self.extension(), self.recipe(), self))
            }
            Tool::Command(_) => 4 * bytes.len() as u64,
        }
    }

    /// The outputs, and the reason if the cooker keeps the source.
    pub fn cook(&self, bytes: &[u8]) -> Result<(Vec<Output>, Option<String>), CookError> {
        let extension = self.extension();
        let job = Job::new(bytes, &extension, self.recipe(), self);
        let result = match self.tool() {
            Tool::Cooker(cooker) => cooker.cook(&job),
            Tool::Command(command) => {
                command.cook(&job, self.sees_name().then(|| self.sources.files[self.file].file.spelling()))
            }
        };
        let (mut outputs, kept) = match result {
            Ok(outputs) if outputs.is_empty() => (outputs, Some("the cooker made nothing of it".to_owned())),
            Ok(outputs) => (outputs, None),
            Err(why) if why.keeps_source() => (Vec::new(), Some(why.to_string())),
            Err(why) => return Err(why),
        };
        // Only Baler's own cookers know what has become of a model's images.
        if self.rule.is_some() && (kept.is_some() || !self.is_mesh()) && !self.images.is_empty() {
            let relink = |model: &[u8]| Relink.cook(&Job::new(model, &extension, self.recipe(), self));
            match outputs.first_mut() {
                None => outputs = relink(bytes)?,
                Some(first) if first.format.is_empty() || is_model(&format!("model.{}", first.format)) => {
                    first.bytes = relink(&first.bytes)?.swap_remove(0).bytes;
                }
                Some(_) => {}
            }
        }
        Ok((outputs, kept))
    }

    /// Fails if a file that was read is no longer the one that went into the key.
    pub fn check_unchanged(&self) -> Result<(), Error> {
        let mut files = self.inputs.iter().chain(self.buffers.values()).chain([&self.file]);
        files.try_for_each(|&file| self.sources.files[file].file.check_unchanged(&self.sources.root))
    }

    fn tool(&self) -> &Tool {
        static RELINK: LazyLock<Tool> = LazyLock::new(|| Tool::Cooker(Arc::new(Relink)));
        self.rule.and_then(|rule| rule.tool.as_ref()).unwrap_or(&RELINK)
    }

    /// A source finds its `inputs` by where it lies.
    fn sees_name(&self) -> bool {
        !self.inputs.is_empty() || matches!(self.tool(), Tool::Command(command) if command.sees_name())
    }

    fn recipe(&self) -> Recipe<'_> {
        Recipe::new(&self.keys, self.is_release, self.role)
    }

    fn extension(&self) -> String {
        paths::extension(self.source_name()).to_lowercase()
    }
}

impl Project for Task<'_> {
    fn read(&self, path: &str) -> Result<Vec<u8>, CookError> {
        let input =
            || self.sources.find(&name_beside(self.sources, self.file, path)?).filter(|it| self.inputs.contains(it));
        let file = self.buffers.get(path).copied().or_else(input).ok_or_else(|| {
            CookError::new(format_args!(
                "it needs `{path}`, which is not in the project, or not among the rule's `inputs`"
            ))
        })?;
        self.sources.read(file).map(Cow::into_owned).map_err(CookError::new)
    }

    fn shipped(&self, path: &str) -> Option<&Shipped> {
        self.images.get(path)
    }
}
