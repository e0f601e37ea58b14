//! Chooses the release that a game starts on.

use std::path::PathBuf;

use baler_loader::Build;
use baler_loader::update::{Check, Job, Monitor, Update, Updater};

use crate::Failure;
use crate::packs::{GodotPacks, Packs};
use crate::record::Record;

/// What the engine and the project's settings say.
pub(crate) struct Setup {
    pub shipped: PathBuf,
    pub folder: PathBuf,
    pub site: String,
    /// Parted by spaces.
    pub keys: String,
    pub channel: String,
    pub game_version: String,
    /// These two are empty for the names in the build that shipped.
    pub game: String,
    pub target: String,
}

pub(crate) struct Game {
    pub shipped: Build,
    /// The release that is mounted. Holding it keeps updates from deleting its files.
    pub running: Build,
    pub mounted: Vec<PathBuf>,
    /// `None` if the game names no site.
    pub updater: Option<Updater>,
    pub record: Record,
    /// The scripts of the running release that failed to load, once they have been examined and the release may go on.
    faults: Option<Vec<String>>,
    pub task: Task,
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
        let shipped = Build::open(&setup.shipped)?;
        let updater = updater(setup, &shipped).inspect_err(|error| report(&error.to_string())).ok().flatten();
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
        record.save();
        let (folders, task) = ((setup.shipped.clone(), setup.folder.clone()), Task::None);
        Ok(Self { shipped, running, mounted, updater, record, faults: None, task, is_paused: false, folders })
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

    pub fn packs(&self) -> Packs<'_> {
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
    }

    pub fn begin(&mut self, task: Task) {
        self.task = task;
        self.set_paused(self.is_paused);
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        self.task.monitor().into_iter().for_each(if is_paused { Monitor::pause } else { Monitor::resume });
    }
}

fn updater(setup: &Setup, shipped: &Build) -> Result<Option<Updater>, Failure> {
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
    let version = setup.game_version.parse().map_err(|error| wrong("game_version", &error))?;
    Ok(Some(builder.channel(&setup.channel).game_version(version).shipped(shipped.clone()).layout(GodotPacks).build()?))
}
