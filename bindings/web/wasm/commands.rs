//! The commands of the worker.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::BufRead;
use std::rc::Rc;

use baler_loader::update::hosted::Outcome;
use baler_loader::{AssetInfo, Changes, Loader, MountId};

use crate::boundary::call;
use crate::failure::Failure;
use crate::mount::{Origin, Version};
use crate::plan::Plan;

#[derive(Default)]
struct State {
    loader: Option<Loader>,
    /// By the worker's numbers for them, as are plans.
    mounts: BTreeMap<String, Mount>,
    /// A plan keeps the builds that it started on.
    plans: BTreeMap<String, (Plan, Vec<Mounted>)>,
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
        ["update", mount] => match STATE
            .with_borrow(|state| Ok::<_, Failure>(state.mounts.get(mount).ok_or_else(gone)?.origin.clone()))?
            .update()
            .await?
        {
            Outcome::Current => vec![],
            Outcome::NeedsNewerGame => vec!["needs-newer-game".to_owned()],
        },
        [command @ ("prepare" | "fetch"), plan, place] => {
            let ((origin, version), info) = STATE.with_borrow(|state| state.find(plan, place))?;
            match (command, &version.release) {
                ("fetch", _) => origin.fetch(&version, info.asset().bundle()).await?,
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

impl State {
    fn run(&mut self, words: &[&str]) -> Result<Vec<String>, Failure> {
        match *words {
            ["add", mount, priority, url, kind, keys, channel, version] => {
                let origin = Rc::new(Origin::new(mount, [url, kind, keys, channel, version])?);
                self.mounts
                    .insert(mount.into(), Mount { origin, priority: priority.parse().unwrap_or(0), current: None });
            }
            ["open", mount] => return self.open(mount),
            ["remove", mount] => {
                let mounted = self.mounts.remove(mount).and_then(|mount| mount.current).zip(self.loader.as_ref());
                mounted.into_iter().for_each(|((id, _), loader)| _ = loader.unmount(id));
            }
            ["variants", ref preferences @ ..] => self.loader()?.set_variants(preferences),
            ["labelled", label] => return Ok(self.loader()?.labelled(label)),
            ["list", folder] => return Ok(self.loader()?.list(folder)),
            ["weak", name] => return Ok(self.loader()?.weak_dependencies(name)?),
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

    fn loader(&self) -> Result<&Loader, Failure> {
        self.loader.as_ref().ok_or_else(gone)
    }

    /// Mounts the stored build, or switches to it. Returns the names that changed, each after a letter that says how.
    fn open(&mut self, mount: &str) -> Result<Vec<String>, Failure> {
        let Mount { origin, priority, current } = self.mounts.get_mut(mount).ok_or_else(gone)?;
        let version = Rc::new(origin.open()?);
        let (build, mut changes) = (version.build.clone(), Changes::default());
        let id = match (&self.loader, &*current) {
            (Some(loader), Some((id, _))) => {
                changes = loader.switch(*id, build)?;
                *id
            }
            (Some(loader), None) => loader.mount(build, *priority),
            (None, _) => {
                self.loader = Some(Loader::builder().threads(0).with_build(build));
                MountId::BASE
            }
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
        let plan = Plan::new(self.loader()?, &names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>(), follows)?;
        let mounted = |mount: &Mount| Some((mount.origin.clone(), mount.current.as_ref()?.1.clone()));
        let mounted: Vec<Mounted> = self.mounts.values().filter_map(mounted).collect();
        let mut answer: Vec<String> = plan.roots.iter().map(usize::to_string).collect();
        for (info, needs) in plan.assets.iter().zip(&plan.needs) {
            let ((origin, _), asset) = (source_of(&mounted, info)?, info.asset());
            let file = if origin.has_all_bundles() { String::new() } else { info.build().bundle_file(asset.bundle()) };
            let (size, bundle_size) = (asset.size().to_string(), asset.bundle().source_size().to_string());
            answer.extend([asset.path().to_owned(), size, asset.hash().to_string(), origin.host.0.clone(), file]);
            answer.extend([bundle_size, needs.len().to_string()]);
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
