//! Chooses the release that a game starts on.

use std::path::PathBuf;
use std::sync::Arc;

use baler_loader::update::{Check, Job, Monitor, Update, Updater, UpdaterBuilder};
use baler_loader::{Build, ContentKey};

use crate::Failure;
use crate::authorize::Authorizer;
use crate::leftovers::Leftovers;
use crate::packs::{GodotPacks, Packs};
use crate::record::Record;

/// What the engine and the project's settings say.
#[derive(Default)]
pub struct Setup {
    pub shipped: PathBuf,
    pub folder: PathBuf,
    pub site: String,
    /// Parted by spaces.
    pub keys: String,
    pub content_keys: String,
    pub channel: String,
    pub game_version: String,
    /// These two are empty for the names in the build that shipped.
    pub game: String,
    pub target: String,
}

pub struct Game {
    pub shipped: Build,
    /// The release that is mounted. Holding it keeps updates from deleting its files.
    pub running: Build,
    /// In order. A later pack's files replace those of an earlier one.
    pub mounted: Vec<PathBuf>,
    pub(crate) leftovers: Option<Leftovers>,
    pub(crate) authorizer: Arc<Authorizer>,
    /// `None` if the game names no site.
    pub updater: Option<Updater>,
    record: Record,
    /// The scripts of the running release that failed to load, once they have been examined and the release may go on.
    faults: Option<Vec<String>>,
    pub(crate) task: Task,
    /// It holds for later tasks too.
    is_paused: bool,
    folders: (PathBuf, PathBuf),
}

#[derive(Default)]
pub(crate) enum Task {
    #[default]
    None,
    Checking(Job<Check>),
    Offered(Update),
    Downloading(Job<Build>),
}

impl Task {
    fn monitor(&self) -> Option<&Monitor> {
        match self {
            Self::Checking(job) => Some(job.monitor()),
            Self::Downloading(job) => Some(job.monitor()),
            Self::None | Self::Offered(_) => None,
        }
    }
}

impl Game {
    /// Takes the newest release, or else the last good one, or else the build that shipped.
    pub fn start(setup: &Setup, report: &dyn Fn(&str)) -> Result<Self, Failure> {
        let keys: Vec<ContentKey> = setup.content_keys.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        let (shipped, authorizer) = (Build::open_with_keys(&setup.shipped, &keys)?, Arc::new(Authorizer::default()));
        let updater = updater(setup, &shipped, &keys, authorizer.clone());
        let updater = updater.inspect_err(|error| report(&error.to_string())).ok().flatten();
        let mut record = Record::read(&setup.folder, shipped.manifest().hash());
        let (packs, mut mounted) = (Packs { shipped: (&shipped, &setup.shipped), install: &setup.folder }, Vec::new());
        let mut can_start = |build: &Build| {
            let is_whole;
            (mounted, is_whole) = packs.sound(build, &mut record.facts.checked, report);
            is_whole || build.manifest().hash() == shipped.manifest().hash()
        };
        let running = updater.as_ref().and_then(|updater| updater.open_on_trial_if(&mut can_start).ok());
        let running = running.unwrap_or_else(|| {
            can_start(&shipped);
            shipped.clone()
        });
        let is_shipped = running.manifest().hash() == shipped.manifest().hash();
        let leftovers = updater.as_ref().filter(|_| is_shipped);
        let leftovers =
            leftovers.and_then(|updater| Leftovers::find(updater, &packs, &keys, &mut record.facts.checked));
        mounted.splice(..0, leftovers.iter().flat_map(|leftovers| leftovers.packs.clone()));
        record.save();
        let (folders, task) = ((setup.shipped.clone(), setup.folder.clone()), Task::None);
        Ok(Self {
            shipped,
            running,
            mounted,
            leftovers,
            authorizer,
            updater,
            record,
            faults: None,
            task,
            is_paused: false,
            folders,
        })
    }

    /// Whether the running release's scripts have yet to be examined.
    pub fn is_new(&self) -> bool {
        self.record.facts.good != self.running.manifest().hash().to_string()
    }

    /// Abandons a new release that cannot load what the last good one could. Returns whether the game may go on.
    pub fn examine(&mut self, faults: Vec<String>) -> bool {
        let new = faults.iter().find(|fault| self.is_new() && !self.record.facts.known_faults.contains(fault));
        if new.is_some_and(|fault| self.abandon(&format!("{fault} cannot be loaded"))) {
            return false;
        }
        self.faults = Some(faults);
        true
    }

    pub fn abandon(&mut self, reason: &str) -> bool {
        let goes_back = self.updater.as_ref().is_some_and(|it| it.abandon(&self.running, reason).unwrap_or(false));
        self.faults.take_if(|_| goes_back);
        goes_back
    }

    /// If nothing can be written, no failed start can be counted either.
    pub fn confirm(&mut self) {
        let Some(faults) = self.faults.take() else { return };
        self.updater.iter().for_each(|updater| _ = updater.confirm(&self.running));
        if self.is_new() {
            (self.record.facts.good, self.record.facts.known_faults) =
                (self.running.manifest().hash().to_string(), faults);
            self.record.save();
        }
    }

    pub(crate) fn packs(&self) -> Packs<'_> {
        Packs { shipped: (&self.shipped, &self.folders.0), install: &self.folders.1 }
    }

    /// Ends a job's thread, before the engine unloads the library that it runs.
    pub fn stop(self) {
        self.cancel();
        match self.task {
            Task::Checking(job) => drop(job.wait()),
            Task::Downloading(job) => drop(job.wait()),
            Task::None | Task::Offered(_) => {}
        }
    }

    pub fn cancel(&self) {
        self.task.monitor().into_iter().for_each(Monitor::cancel);
        self.authorizer.cancel();
    }

    pub(crate) fn begin(&mut self, task: Task) {
        self.task = task;
        self.set_paused(self.is_paused);
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        self.task.monitor().into_iter().for_each(if is_paused { Monitor::pause } else { Monitor::resume });
    }
}

fn updater(
    setup: &Setup,
    shipped: &Build,
    content_keys: &[ContentKey],
    authorizer: Arc<Authorizer>,
) -> Result<Option<Updater>, Failure> {
    if setup.site.is_empty() {
        return Ok(None);
    }
    let wrong = |name: &str, why: &dyn std::fmt::Display| format!("the setting `baler/updates/{name}`: {why}");
    let keys: Result<Vec<_>, _> = setup.keys.split_whitespace().map(str::parse).collect();
    let mut keys = keys.map_err(|error| wrong("public_key", &error))?.into_iter();
    let first = keys.next().ok_or_else(|| wrong("public_key", &"it is empty"))?;
    let mut builder =
        keys.fold(Updater::builder(&setup.site, &setup.folder, first), |builder, key| builder.also_trust(key));
    if !setup.game.is_empty() {
        builder = builder.game(&setup.game);
    }
    if !setup.target.is_empty() {
        builder = builder.target(&setup.target);
    }
    builder = content_keys.iter().cloned().fold(builder, UpdaterBuilder::content_key);
    builder = builder.authorize(move |request, credentials| authorizer.authorize(request, credentials));
    let version: u64 = setup.game_version.parse().map_err(|error| wrong("game_version", &error))?;
    // An executable can run the build that it came with, whatever `[game] requires` said there.
    let version = version.max(shipped.identity().requires);
    Ok(Some(builder.channel(&setup.channel).game_version(version).shipped(shipped.clone()).layout(GodotPacks).build()?))
}
