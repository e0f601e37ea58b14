//! Puts what the cookers have made in the place of its sources.

use baler_cookers::{Reshape, Shipped};
use baler_manifest::format::check_name;
use foldhash::{HashMap, HashSet};

use super::artifact::{Artifact, Artifacts, Origin, Storage};
use super::tasks::{LINEAR_SUFFIX, Task};
use crate::build::cache::{CookKey, CookStore, Made, Memo};
use crate::build::index::FileId;
use crate::build::read::Sources;
use crate::error::Error;
use crate::notes::Provenance;
use crate::scan::{Scanned, paths};
use crate::warning::{Warning, WarningKind};

/// How a task ended.
pub(super) enum Outcome {
    Made(Memo),
    Failed(String),
    /// It is another shard's.
    Elsewhere,
}

pub(super) struct Products {
    store: CookStore,
    all: Vec<Product>,
    cooked_in: HashSet<FileId>,
    pub cooked: usize,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command has shards"))]
    pub is_partial: bool,
}

/// One file that a task has given, or should have.
pub(crate) struct Product {
    name: String,
    file: FileId,
    pub provenance: Provenance,
    /// Whether it is a further output, which loads with the first.
    pub is_further: bool,
    content: Content,
}

enum Content {
    Made(CookKey, Made, Option<Scanned>),
    Source,
    Failed(String),
}

impl Outcome {
    pub fn memo(&self) -> Option<&Memo> {
        if let Self::Made(memo) = self { Some(memo) } else { None }
    }
}

pub(super) fn output_name(first: &str, made: &Made) -> String {
    if made.suffix.is_empty() { first.to_owned() } else { paths::without_extension(first).to_owned() + &made.suffix }
}

/// An output's format, if that is not the one that `name` says.
pub(super) fn converted_format<'a>(name: &str, made: &'a Made) -> Option<&'a str> {
    (!made.format.is_empty() && !paths::has_extension(name, &made.format)).then_some(&made.format)
}

/// The sources whose format has changed.
pub(super) fn shipped_images(results: &[(Task<'_>, Outcome)]) -> HashMap<FileId, Shipped> {
    let mut shipped: HashMap<FileId, Shipped> = HashMap::default();
    for (task, outcome) in results {
        let Some((made, _)) = outcome.memo().and_then(|memo| memo.outputs.first()) else { continue };
        if converted_format(task.source_name(), made).is_some() {
            let image =
                shipped.entry(task.file).or_insert(Shipped { format: made.format.clone(), linear_suffix: None });
            image.linear_suffix = image.linear_suffix.or((task.name != task.source_name()).then_some(LINEAR_SUFFIX));
        }
    }
    shipped
}

impl Products {
    pub fn new(sources: &Sources, store: CookStore, results: Vec<(Task<'_>, Outcome)>, cooked: usize) -> Self {
        let is_partial = results.iter().any(|(_, outcome)| matches!(outcome, Outcome::Elsewhere));
        let (mut all, mut cooked_in) = (Vec::with_capacity(results.len()), HashSet::default());
        for (task, outcome) in results {
            let kept = outcome.memo().and_then(|memo| memo.kept.clone());
            let buffers = task.buffers.values().copied().filter(|_| task.is_mesh() && kept.is_none());
            let source_size = buffers.clone().chain([task.file]).map(|file| sources.files[file].file.size()).sum();
            cooked_in.extend(buffers);
            let contents = match outcome {
                Outcome::Made(Memo { key, outputs, .. }) if !outputs.is_empty() => {
                    outputs.into_iter().map(|(made, scanned)| Content::Made(key, made, scanned)).collect()
                }
                // A linear copy fails, or is not needed, just as the image itself.
                _ if task.name != task.source_name() => Vec::new(),
                Outcome::Made(_) | Outcome::Elsewhere => vec![Content::Source],
                Outcome::Failed(why) => vec![Content::Failed(why)],
            };
            all.extend(contents.into_iter().map(|content| Product::new(&task, content, source_size, kept.clone())));
        }
        Self { store, all, cooked_in, cooked, is_partial }
    }

    /// `artifacts` has each source file as it is, in their order.
    pub fn replace<'a>(
        &'a self,
        mut artifacts: Vec<Artifact<'a>>,
        is_asset: impl Fn(&Artifact<'a>) -> bool,
    ) -> Result<Artifacts<'a>, Error> {
        let (place, files) = (|file: FileId| u32::from(file) as usize, artifacts.len());
        self.cooked_in.iter().for_each(|&file| artifacts[place(file)].origin = Origin::CookedIn);
        for product in &self.all {
            let source = &artifacts[place(product.file)];
            let mut artifact = Artifact { name: &product.name, origin: Origin::Cooked(product), ..*source };
            if let Content::Made(key, made, scanned) = &product.content {
                // An output that no scanner knows most likely needs what its source did.
                let inherited = source.references.filter(|_| source.name == product.name);
                artifact.references = scanned.as_ref().or(inherited);
                (artifact.size, artifact.digest) = (made.size, Some(made.digest()));
                artifact.storage = Storage::Cooked { store: &self.store, key: *key };
            }
            if source.name == product.name {
                artifacts[place(product.file)] = artifact;
            } else {
                check_name(artifact.name).map_err(Error::at(artifact.name.as_ref()))?;
                artifacts.push(artifact);
            }
        }
        if artifacts.len() > files {
            artifacts.sort_by_key(|artifact| artifact.name);
        }
        artifacts.retain(is_asset);
        let source = |artifact: &Artifact<'a>| artifact.product().map_or(artifact.name, |it| &it.provenance.source);
        match artifacts.windows(2).find(|pair| pair[0].name == pair[1].name) {
            Some(pair) => Err(Error::name_clash(pair[0].name, source(&pair[0]), source(&pair[1]))),
            None => Ok(artifacts.into()),
        }
    }
}

impl Product {
    fn new(task: &Task<'_>, content: Content, source_size: u64, kept: Option<String>) -> Self {
        let made = if let Content::Made(_, made, _) = &content { Some(made) } else { None };
        let name = made.map_or_else(|| task.name.clone(), |made| output_name(&task.name, made));
        let provenance = Provenance {
            source: task.source_name().to_owned(),
            cooker: task.cooker_name().to_owned(),
            rule: task.rule.map(|rule| rule.number),
            source_size: if name == task.source_name() { source_size } else { 0 },
            size: made.map_or(source_size, |made| made.size),
            video_memory: made.and_then(|made| made.video_memory),
            is_kept: made.is_none() || kept.is_some(),
            reason: kept,
        };
        Self {
            is_further: made.is_some_and(|made| !made.suffix.is_empty()),
            name,
            file: task.file,
            provenance,
            content,
        }
    }

    /// Its format, if that is not its name's.
    pub fn converted_format(&self) -> Option<&str> {
        converted_format(&self.name, self.made()?)
    }

    pub fn reshape(&self) -> Option<Reshape> {
        self.made()?.reshape
    }

    pub fn fault(&self) -> Option<Warning> {
        let Content::Failed(why) = &self.content else { return None };
        let Provenance { cooker, rule, .. } = &self.provenance;
        let (message, hint) = match rule {
            Some(rule) => (
                format!("`[[cook]]` rule {rule} (`{cooker}`): {why}"),
                "mend the file or the rule, or add the file to the rule's `exclude`",
            ),
            None => (why.clone(), "cook its images to a format that glTF can name, or leave them as they are"),
        };
        Some(Warning::new(WarningKind::Cook, &self.name, message, hint))
    }

    fn made(&self) -> Option<&Made> {
        if let Content::Made(_, made, _) = &self.content { Some(made) } else { None }
    }
}
