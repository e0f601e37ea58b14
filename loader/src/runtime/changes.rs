//! What a game must load again after a switch to a newer build.

use baler_manifest::Asset;
use baler_manifest::format::closure;
use serde::Serialize;

use super::directory::names_of;
use super::spelling::folded;
use super::view::{View, sorted};
use crate::build::whole_game::{have_same_parts, visible};

/// How the assets that a game can load differ between two builds. Each list is sorted.
///
/// An asset is listed by its path, its addresses and the name that it shares with other variants, unless an overlay
/// hides it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// Names that are new.
    pub added: Vec<String>,
    /// Names that are gone.
    pub removed: Vec<String>,
    /// Names whose content, references, labels or addresses differ.
    pub changed: Vec<String>,
    /// All other names that load one of these, directly or not.
    pub dependents: Vec<String>,
    /// All these names, in the form that their spellings share.
    #[serde(skip)]
    folded: Vec<String>,
}

impl Changes {
    /// Whether no asset differs.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty()
    }

    /// Whether `name` is in any of the lists, in any spelling that would load it.
    pub fn affects(&self, name: &str) -> bool {
        self.lists(name) || !self.folded.is_empty() && self.folded.binary_search(&folded(name)).is_ok()
    }

    /// Lets [`affects`](Self::affects) know other spellings. A browser does without.
    pub(crate) fn in_any_spelling(self) -> Self {
        let names = [&self.added, &self.removed, &self.changed, &self.dependents].into_iter().flatten();
        let mut folded: Vec<String> = names.map(|name| folded(name)).collect();
        folded.sort_unstable();
        Self { folded, ..self }
    }

    fn lists(&self, name: &str) -> bool {
        let lists = [&self.added, &self.removed, &self.changed, &self.dependents];
        lists.iter().any(|list| list.binary_search_by(|listed| listed.as_str().cmp(name)).is_ok())
    }

    pub(crate) fn between(old: &View, new: &View) -> Self {
        let manifests = old.manifests().chain(new.manifests());
        let names = manifests.flat_map(|manifest| visible(manifest.assets()).flat_map(names_of));
        let mut changes = Self::default();
        let mut touched = Vec::new();
        for name in sorted(names) {
            let list = match (old.exactly(name), new.exactly(name)) {
                (None, Some(_)) => &mut changes.added,
                (Some(_), None) => &mut changes.removed,
                (Some(old), Some(new)) if !same(old.asset, new.asset) => &mut changes.changed,
                _ => continue,
            };
            list.push(name.to_owned());
            touched.push(name);
        }

        let dependents = closure(touched, |name| users(new, name)).into_iter().filter(|name| !changes.lists(name));
        Self { dependents: sorted(dependents).into_iter().map(str::to_owned).collect(), ..changes }
    }
}

/// Whether a handle on `old` shows all that one on `new` would, but for where it is stored.
pub(super) fn same(old: Asset<'_>, new: Asset<'_>) -> bool {
    old.hash() == new.hash()
        && have_same_parts(old, new)
        && names_of(old).eq(names_of(new))
        && old.labels().eq(new.labels())
        && old.weak_dependencies().map(Asset::path).eq(new.weak_dependencies().map(Asset::path))
        && old.late_weak_dependencies().eq(new.late_weak_dependencies())
        && old.dependencies().map(Asset::path).eq(new.dependencies().map(Asset::path))
        && old.late_dependencies().eq(new.late_dependencies())
}

/// The names that load `name` directly: its visible referrers, and the other names that stand for it.
fn users<'a>(view: &'a View, name: &'a str) -> impl Iterator<Item = &'a str> {
    let referrers = view.mounts.iter().flat_map(move |mount| {
        let manifest = mount.build.manifest();
        let own = manifest.exact_asset(name).into_iter().flat_map(Asset::dependents);
        let paths = own.chain(manifest.late_dependents(name)).map(Asset::path);
        paths.filter(move |path| view.at_path(path).is_some_and(|top| top.mount.id == mount.id))
    });
    let others = view.at_path(name).into_iter().flat_map(|found| names_of(found.asset));
    referrers.chain(others.filter(move |other| view.exactly(other).is_some_and(|chosen| chosen.asset.path() == name)))
}
