//! Names and overlays for a host that counts references itself.

use std::convert::Infallible;

use baler_manifest::Asset;

use crate::runtime::{Closure, Edge, Preferences, View};
use crate::{AssetInfo, Build, Changes, Error, MountId};

/// Answers as a [`Loader`](crate::Loader)'s methods of the same names do, and loads nothing.
#[derive(Default)]
pub struct Mounts(View);

/// All that one load needs.
pub struct Plan {
    /// The places in `assets` of the names that were asked for.
    pub roots: Vec<usize>,
    /// Each asset once.
    pub assets: Vec<PlannedAsset>,
}

/// An asset of a [`Plan`].
pub struct PlannedAsset {
    /// Which build has it.
    pub info: AssetInfo,
    /// The names that it refers to, each with its place in the plan.
    pub needs: Vec<(String, usize)>,
}

#[allow(missing_docs, reason = "`Loader` documents each")]
impl Mounts {
    pub fn mount(&mut self, build: Build, priority: i32) -> MountId {
        self.0.mount(build, priority)
    }

    pub fn unmount(&mut self, id: MountId) {
        self.0.mounts.retain(|mount| mount.id != id);
    }

    pub fn switch(&mut self, id: MountId, build: &Build) -> Changes {
        let old = self.0.clone();
        self.0.mounts.iter_mut().filter(|mount| mount.id == id).for_each(|mount| mount.build = build.clone());
        Changes::between(&old, &self.0)
    }

    pub fn set_variants(&mut self, preferences: &[String]) {
        self.0.preferences = Preferences::new(preferences);
    }

    /// The assets that `names` stand for and, if it `follows` references, all that loads with them.
    pub fn plan(&self, names: &[String], follows: bool) -> Result<Plan, Error> {
        let roots = names.iter().map(|name| self.0.resolve(name)).collect::<Result<Vec<_>, _>>()?;
        if !follows {
            let alone = |&found| PlannedAsset { info: AssetInfo::new(found), needs: Vec::new() };
            return Ok(Plan { roots: (0..roots.len()).collect(), assets: roots.iter().map(alone).collect() });
        }
        let closure = Closure::of(&self.0, &roots, |_| None)?;
        let place = |Edge::New(place): Edge<Infallible>| place;
        let assets = closure.assets.iter().enumerate().map(|(at, &found)| {
            let names = found.asset.dependencies().map(Asset::path).chain(found.asset.late_dependencies());
            let needs = names.map(str::to_owned).zip(closure.edges_of(at).map(place)).collect();
            PlannedAsset { info: AssetInfo::new(found), needs }
        });
        Ok(Plan { roots: closure.roots.iter().copied().map(place).collect(), assets: assets.collect() })
    }

    pub fn list(&self, folder: &str) -> Vec<&str> {
        self.0.in_folder(folder)
    }

    pub fn labelled(&self, label: &str) -> Vec<&str> {
        self.0.labelled(label)
    }

    pub fn weak_dependencies(&self, name: &str) -> Result<Vec<&str>, Error> {
        self.0.weak_dependencies(name)
    }
}
