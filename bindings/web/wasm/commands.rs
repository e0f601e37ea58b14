//! The commands of the worker.

use std::cell::RefCell;
use std::rc::Rc;

use baler_loader::update::hosted::{Goal, HostedRelease, Mounts};
use baler_loader::{Changes, MountId};
use foldhash::HashMap;

use crate::boundary::{Lent, Message, Value, call};
use crate::failure::Failure;
use crate::load::Load;
use crate::mount::{Origin, Version};

type Reply = Result<Box<dyn Value>, Failure>;

#[derive(Default)]
struct State {
    names: Mounts,
    /// By the worker's numbers for them, as are loads.
    mounts: HashMap<usize, Mount>,
    loads: HashMap<usize, Rc<Load>>,
}

struct Mount {
    origin: Rc<Origin>,
    priority: i32,
    current: Option<(MountId, Rc<Version>)>,
    /// What was current at the game's last load. An update since then has not been tried.
    played: Option<Rc<Version>>,
}

thread_local!(static STATE: RefCell<State> = RefCell::default());

/// Commands that wait do so without the state, which others use meanwhile.
pub(crate) async fn run(command: &Message) -> Reply {
    let load = || STATE.with_borrow(|state| state.load(command));
    match &*command.text("command") {
        name @ ("check" | "update") => {
            let origin = STATE.with_borrow_mut(|state| state.mount(command).map(|mount| mount.origin.clone()))?;
            reply(origin.update(if name == "check" { Goal::Check } else { Goal::Install }).await?)
        }
        "prepare" => match &load()?.asset(command.number("place"))?.version.release {
            Some(release) => reply(release.prepare().await?),
            None => reply(()),
        },
        "fetch" => {
            let load = load()?;
            let only = command.numbers("only").map(|place| Ok(load.asset(place)?.planned.info.asset()));
            let (only, first) = (only.collect::<Result<Vec<_>, Failure>>()?, load.asset(command.number("place"))?);
            reply(first.version.fetch(first.planned.info.asset().bundle(), &only).await?)
        }
        "part" => {
            let (load, wanted) = (load()?, command.number("start") as u64..command.number("end") as u64);
            let located = load.asset(command.number("place"))?;
            let release = located.version.release.as_ref().ok_or_else(Failure::gone)?;
            let bytes = release.part(located.planned.info.asset(), wanted).await?;
            reply(call("piece", &[("bytes", &Lent(&bytes))]).map(drop)?)
        }
        name => STATE.with_borrow_mut(|state| state.run(name, command)),
    }
}

fn reply(value: impl Value + 'static) -> Reply {
    Ok(Box::new(value))
}

fn names(names: Vec<&str>) -> Reply {
    reply(Vec::from_iter(names.into_iter().map(str::to_owned)))
}

impl State {
    fn run(&mut self, name: &str, command: &Message) -> Reply {
        let (mount, load) = (command.number("mount") as usize, command.number("load") as usize);
        match name {
            "add" => {
                let (origin, priority) = (Rc::new(Origin::new(mount, command)?), command.number("priority") as i32);
                self.mounts.insert(mount, Mount { origin, priority, current: None, played: None });
            }
            "open" => return reply(self.open(mount)?),
            "remove" => {
                let mounted = self.mounts.remove(&mount).and_then(|mount| mount.current);
                mounted.into_iter().for_each(|(id, _)| self.names.unmount(id));
            }
            "installed" => return reply(self.mount(command)?.running()?.release.as_ref().map(HostedRelease::info)),
            "setVariants" => self.names.set_variants(&command.texts("preferences")),
            "labelled" => return names(self.names.labelled(&command.text("name"))),
            "list" => return names(self.names.list(&command.text("name"))),
            "weakDependencies" => return names(self.names.weak_dependencies(&command.text("name"))?),
            "plan" => {
                let plan = self.names.plan(&command.texts("names"), command.flag("follows"))?;
                self.mounts.values_mut().for_each(|mount| mount.played = mount.running().ok().cloned());
                let mounted = Vec::from_iter(self.mounts.values().filter_map(|mount| mount.running().ok()));
                let new = Rc::new(Load::new(plan, &mounted)?);
                self.loads.insert(load, new.clone());
                return reply(new);
            }
            "start" => self.load(command).and_then(|load| load.start(load.asset(command.number("place"))?))?,
            "piece" => self.load(command)?.lend_piece()?,
            "close" => self.load(command).iter().for_each(|load| load.close()),
            "forget" => drop(self.loads.remove(&load)),
            _ => return self.mount(command)?.run_trial(name, command),
        }
        reply(())
    }

    fn mount(&mut self, command: &Message) -> Result<&mut Mount, Failure> {
        self.mounts.get_mut(&(command.number("mount") as usize)).ok_or_else(Failure::gone)
    }

    fn load(&self, command: &Message) -> Result<Rc<Load>, Failure> {
        self.loads.get(&(command.number("load") as usize)).cloned().ok_or_else(Failure::gone)
    }

    /// Mounts the stored build, or switches to it.
    fn open(&mut self, mount: usize) -> Result<Changes, Failure> {
        let Mount { origin, priority, current, .. } = self.mounts.get_mut(&mount).ok_or_else(Failure::gone)?;
        let version = Rc::new(Version::open(mount, origin)?);
        let (id, changes) = match *current {
            Some((id, _)) => (id, self.names.switch(id, &version.build)),
            None => (self.names.mount(version.build.clone(), *priority), Changes::default()),
        };
        *current = Some((id, version));
        Ok(changes)
    }
}

impl Mount {
    fn running(&self) -> Result<&Rc<Version>, Failure> {
        self.current.as_ref().map(|(_, version)| version).ok_or_else(Failure::gone)
    }

    fn run_trial(&self, name: &str, command: &Message) -> Reply {
        // A plain build has no releases, so it is never abandoned.
        let Origin::Site(updater) = &*self.origin else { return reply(()) };
        let judged = || self.played.as_ref().map_or_else(|| self.running(), Ok).map(|version| &version.build);
        match name {
            "beginTrial" => reply(u64::from(updater.begin_trial())),
            "confirm" => reply(updater.confirm(judged()?)?),
            "abandon" => reply(updater.abandon(judged()?, &command.text("reason"))?),
            "abandoned" => reply(updater.abandoned()),
            "retry" => reply(updater.retry()?),
            _ => Err(Failure::new("Settings", "the module and the worker are of different versions")),
        }
    }
}
