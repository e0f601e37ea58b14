//! Chooses the release that a game starts on.

use std::path::PathBuf;

use baler_loader::Build;
use baler_loader::update::{Check, Job, Monitor, Update, Updater};

use crate::Failure;
use crate::packs::Packs;
use crate::trial::Trials;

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
    pub trials: Trials,
    pub task: Task,
    /// It holds for later tasks too.
    is_paused: bool,
    folders: (PathBuf, PathBuf),
    /// It is held until the running release has started, and so has taken its place.
    pub last_good: Option<Build>,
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
    /// Takes the newest release, or else the last good one, or else the build that shipped. Returns its packs too.
    pub fn start(setup: &Setup, report: &dyn Fn(&str)) -> Result<(Self, Vec<PathBuf>), Failure> {
        let shipped = Build::open(&setup.shipped)?;
        let updater = updater(setup, &shipped).inspect_err(|error| report(&error.to_string())).ok().flatten();
        let mut trials = Trials::read(&setup.folder, shipped.manifest().hash());
        let last_good = updater.as_ref().zip(trials.good()).and_then(|(updater, good)| updater.open_release(good).ok());
        let newest = updater.as_ref().and_then(|updater| updater.open().ok());
        let newest = newest.filter(|build| !trials.has_failed(build.manifest().hash()));

        let packs = Packs { shipped: (&shipped, &setup.shipped), install: &setup.folder };
        let mut candidates = newest.into_iter().chain(last_good.clone());
        let (running, mounted) = loop {
            let candidate = candidates.next();
            let (files, is_whole) = packs.sound(candidate.as_ref().unwrap_or(&shipped), trials.checked(), report);
            if is_whole || candidate.is_none() {
                break (candidate.unwrap_or_else(|| shipped.clone()), files);
            }
        };
        trials.begin(running.manifest().hash());
        let (folders, task) = ((setup.shipped.clone(), setup.folder.clone()), Task::None);
        let game = Self {
            shipped,
            running,
            mounted: mounted.clone(),
            updater,
            trials,
            task,
            is_paused: false,
            folders,
            last_good,
        };
        Ok((game, mounted))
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
    Ok(Some(builder.channel(&setup.channel).game_version(version).shipped(shipped.clone()).godot_packs().build()?))
}
