//! Names and overlays for a host that counts references itself.

use crate::runtime::{Preferences, View};
use crate::{AssetInfo, Build, Changes, Error, MountId};

/// Answers as a [`Loader`](crate::Loader)'s methods of the same names do, and loads nothing.
#[derive(Default)]
pub struct Mounts(View);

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

    pub fn set_variants(&mut self, preferences: &[&str]) {
        self.0.preferences = Preferences::new(preferences);
    }

    pub fn find(&self, name: &str) -> Result<AssetInfo, Error> {
        self.0.resolve(name).map(AssetInfo::new)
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
