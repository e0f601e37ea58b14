//! The commands of the worker.

use std::cell::RefCell;
use std::io::BufRead;
use std::rc::Rc;

use baler_loader::update::ReleaseInfo;
use baler_loader::update::hosted::{Goal, Mounts, Outcome};
use baler_loader::{AssetInfo, Changes, MountId};
use foldhash::HashMap;

use crate::boundary::call;
use crate::failure::Failure;
use crate::mount::{Origin, Version};
use crate::plan::Plan;

#[derive(Default)]
struct State {
    names: Mounts,
    /// By the worker's numbers for them, as are plans.
    mounts: HashMap<String, Mount>,
    /// A plan keeps the builds that it started on.
    plans: HashMap<String, (Plan, Vec<Mounted>)>,
}

struct Mount {
    origin: Rc<Origin>,
    priority: i32,
    current: Option<(MountId, Rc<Version>)>,
}

type Mounted = (Rc<Origin>, Rc<Version>);

thread_local!(static STATE: RefCell<State> = RefCell::default());

pub(crate) async fn run(words: &[&str]) -> Result<Vec<u8>, Failure> {
    let answer = match *words {
        [command @ ("check" | "update"), mount] => {
            let origin = STATE.with_borrow(|state| state.mounts.get(mount).map(|mount| mount.origin.clone()));
            let goal = if command == "check" { Goal::Check } else { Goal::Install };
            let (outcome, release) = origin.ok_or_else(gone)?.update(goal).await?;
            let status = match outcome {
                Outcome::Current => "up-to-date",
                Outcome::Available => "available",
                Outcome::NeedsNewerGame => "needs-newer-game",
                Outcome::Abandoned => "abandoned",
            };
            [status.to_owned()].into_iter().chain(describe(release)).collect()
        }
        [command @ ("prepare" | "fetch"), plan, place, ref only @ ..] => {
            let ((origin, version), info) = STATE.with_borrow(|state| state.find(plan, place))?;
            match (command, &version.release) {
                ("fetch", _) => {
                    let find = |place: &&str| STATE.with_borrow(|state| Ok(state.find(plan, place)?.1));
                    let only = only.iter().map(find).collect::<Result<Vec<_>, Failure>>()?;
                    let only: Vec<_> = only.iter().map(AssetInfo::asset).collect();
                    origin.fetch(&version, info.asset().bundle(), &only).await?;
                }
                (_, Some(release)) => release.prepare().await?,
                (_, None) => {}
            }
            vec![]
        }
        _ => STATE.with_borrow_mut(|state| state.run(words))?,
    };
    Ok(answer.join("\0").into_bytes())
}

fn gone() -> Failure {
    Failure::new("Cancelled", "it has been closed")
}

/// The notes come last, since they alone may hold a zero.
fn describe(release: Option<ReleaseInfo>) -> Vec<String> {
    let Some(ReleaseInfo { sequence, name, commit, game, target, notes, .. }) = release else { return Vec::new() };
    [Some(sequence.to_string()), name, commit, game, target, notes].into_iter().map(Option::unwrap_or_default).collect()
}

fn owned(names: Vec<&str>) -> Vec<String> {
    names.into_iter().map(str::to_owned).collect()
}

impl Mount {
    /// A plain build has no releases, so it is never abandoned.
    fn trial(&self, step: &str, reason: &str) -> Result<Vec<String>, Failure> {
        let Some(updater) = self.origin.updater() else { return Ok(Vec::new()) };
        let running = || self.current.as_ref().map(|(_, version)| &version.build).ok_or_else(gone);
        let mut answer = Vec::new();
        match step {
            "begin" => answer.push(updater.begin_trial().to_string()),
            "confirm" => updater.confirm(running()?)?,
            "abandon" => answer.push(updater.abandon(running()?, reason)?.to_string()),
            "retry" => updater.retry()?,
            _ => {
                if let Some(abandoned) = updater.abandoned() {
                    answer = describe(Some(abandoned.release));
                    answer.insert(0, abandoned.reason.to_string());
                }
            }
        }
        Ok(answer)
    }
}

impl State {
    fn run(&mut self, words: &[&str]) -> Result<Vec<String>, Failure> {
        match *words {
            ["add", mount, priority, url, content_keys, kind, keys, channel, version, game, target] => {
                let origin =
                    Rc::new(Origin::new(mount, [url, content_keys, kind, keys, channel, version, game, target])?);
                self.mounts
                    .insert(mount.into(), Mount { origin, priority: priority.parse().unwrap_or(0), current: None });
            }
            ["open", mount] => return self.open(mount),
            ["installed", mount] => {
                let (_, version) = self.mounts.get(mount).and_then(|mount| mount.current.as_ref()).ok_or_else(gone)?;
                return Ok(describe(version.release.as_ref().map(|release| release.info())));
            }
            ["trial", mount, step, reason] => return self.mounts.get(mount).ok_or_else(gone)?.trial(step, reason),
            ["remove", mount] => {
                let mounted = self.mounts.remove(mount).and_then(|mount| mount.current);
                mounted.into_iter().for_each(|(id, _)| self.names.unmount(id));
            }
            ["variants", ref preferences @ ..] => self.names.set_variants(preferences),
            ["labelled", label] => return Ok(owned(self.names.labelled(label))),
            ["list", folder] => return Ok(owned(self.names.list(folder))),
            ["weak", name] => return Ok(owned(self.names.weak_dependencies(name)?)),
            ["plan", plan, mode, ref names @ ..] => return self.plan(plan, mode == "closure", names),
            ["start", plan, place] => self.plans.get_mut(plan).ok_or_else(gone)?.0.start(place.parse().unwrap_or(0))?,
            ["piece", plan] => {
                let stream = self.plans.get_mut(plan).and_then(|it| it.0.stream.as_mut()).ok_or_else(gone)?;
                let piece = stream.fill_buf()?;
                _ = call(&["piece"], piece);
                let len = piece.len();
                stream.consume(len);
            }
            ["close", plan] => self.plans.get_mut(plan).into_iter().for_each(|it| it.0.close()),
            ["forget", plan] => drop(self.plans.remove(plan)),
            _ => return Err(Failure::new("Settings", "a name holds a zero")),
        }
        Ok(Vec::new())
    }

    /// Mounts the stored build, or switches to it. Returns the names that changed, each after a letter that says how.
    fn open(&mut self, mount: &str) -> Result<Vec<String>, Failure> {
        let Mount { origin, priority, current } = self.mounts.get_mut(mount).ok_or_else(gone)?;
        let version = Rc::new(origin.open()?);
        let (id, changes) = match *current {
            Some((id, _)) => (id, self.names.switch(id, &version.build)),
            None => (self.names.mount(version.build.clone(), *priority), Changes::default()),
        };
        *current = Some((id, version));
        let lists = [("a", changes.added), ("r", changes.removed), ("c", changes.changed), ("d", changes.dependents)];
        Ok(lists
            .into_iter()
            .flat_map(|(how, names)| names.into_iter().map(move |name| [how, &name].concat()))
            .collect())
    }

    /// Answers with the roots' places, and then for each asset the fields that `planned` in `loading.ts` reads.
    fn plan(&mut self, number: &str, follows: bool, names: &[&str]) -> Result<Vec<String>, Failure> {
        let plan = Plan::new(&self.names, names, follows)?;
        let mounted = |mount: &Mount| Some((mount.origin.clone(), mount.current.as_ref()?.1.clone()));
        let mounted: Vec<Mounted> = self.mounts.values().filter_map(mounted).collect();
        let mut answer: Vec<String> = plan.roots.iter().map(usize::to_string).collect();
        for (info, needs) in plan.assets.iter().zip(&plan.needs) {
            let ((origin, _), asset) = (source_of(&mounted, info)?, info.asset());
            let file = if origin.has_all_bundles() { String::new() } else { info.build().bundle_file(asset.bundle()) };
            let (size, bundle_size) = (asset.size().to_string(), asset.bundle().source_size().to_string());
            answer.extend([asset.path().to_owned(), size, asset.hash().to_string(), origin.host.0.clone(), file]);
            answer.extend([bundle_size, asset.bundle().name().to_owned(), asset.format().to_owned()]);
            answer.push(needs.len().to_string());
            answer.extend(needs.iter().flat_map(|(name, place)| [name.clone(), place.to_string()]));
        }
        self.plans.insert(number.into(), (plan, mounted));
        Ok(answer)
    }

    fn find(&self, plan: &str, place: &str) -> Result<(Mounted, AssetInfo), Failure> {
        let (plan, mounted) = self.plans.get(plan).ok_or_else(gone)?;
        let info = place.parse().ok().and_then(|place: usize| plan.assets.get(place)).ok_or_else(gone)?;
        Ok((source_of(mounted, info)?.clone(), info.clone()))
    }
}

fn source_of<'a>(mounted: &'a [Mounted], info: &AssetInfo) -> Result<&'a Mounted, Failure> {
    mounted.iter().find(|(_, version)| std::ptr::eq(version.build.manifest(), info.build().manifest())).ok_or_else(gone)
}
