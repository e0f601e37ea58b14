//! What each name stands for, given the mounted builds and the preferred variants.

use baler_manifest::format::clean_name;
use baler_manifest::{Asset, Manifest, fold_case};

use super::spelling::{only_match, plain_path};
use super::variants::Preferences;
use crate::build::whole_game::visible;
use crate::{Build, Error, ErrorKind};

/// Names one mounted build of a loader. It stays the same when the mount switches to a newer build.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MountId(pub(super) u64);

impl MountId {
    /// The build that the loader was opened with. Its priority is 0.
    pub const BASE: Self = Self(0);
}

#[derive(Clone)]
pub(crate) struct Mount {
    pub id: MountId,
    pub priority: i32,
    pub build: Build,
}

/// An asset of a mounted build.
#[derive(Clone, Copy)]
pub(crate) struct Located<'a> {
    pub mount: &'a Mount,
    pub asset: Asset<'a>,
}

#[derive(Clone, Default)]
pub(crate) struct View {
    /// From the top down.
    pub mounts: Vec<Mount>,
    pub preferences: Preferences,
    next_mount: u64,
}

impl Mount {
    fn manifest(&self) -> &Manifest {
        self.build.manifest()
    }

    fn locate<'a>(&'a self, asset: Asset<'a>) -> Located<'a> {
        Located { mount: self, asset }
    }
}

impl View {
    pub fn mount(&mut self, build: Build, priority: i32) -> MountId {
        let id = MountId(self.next_mount);
        self.next_mount += 1;
        self.mounts
            .insert(self.mounts.partition_point(|mount| mount.priority > priority), Mount { id, priority, build });
        id
    }

    /// Lets each mount of loose files inherit from those below it.
    pub fn stack_loose_files(&mut self) {
        let mut below = Vec::new();
        for mount in self.mounts.iter_mut().rev() {
            if let Some(build) = mount.build.over(&below) {
                mount.build = build;
            }
            below.insert(0, mount.build.clone());
        }
    }

    pub fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.mounts.iter().map(Mount::manifest)
    }

    /// The asset that a game means by `name`. It allocates nothing if the topmost mount has that very spelling.
    pub fn resolve(&self, name: &str) -> Result<Located<'_>, Error> {
        let found = self.exactly(name).or_else(|| self.exactly(self.respell(name)?));
        found.ok_or_else(|| self.not_found(name))
    }

    /// The topmost asset that has this path.
    pub fn at_path(&self, path: &str) -> Option<Located<'_>> {
        let found = self.mounts.iter().find_map(|mount| {
            mount.manifest().exact_asset(path).filter(|asset| asset.path() == path).map(|asset| mount.locate(asset))
        });
        found.map(|found| self.namesake_above(found))
    }

    /// What loads with `referrer`. An overlay that hides an asset hides it from the base's own referrers too.
    pub fn needs<'a>(&'a self, referrer: Located<'a>) -> impl Iterator<Item = Result<Located<'a>, Error>> {
        let is_top = self.mounts[0].id == referrer.mount.id;
        let own = visible(referrer.asset.dependencies()).map(move |asset| {
            let hiding = if is_top { None } else { self.exactly(asset.path()) };
            Ok(hiding.unwrap_or(referrer.mount.locate(asset)))
        });
        own.chain(referrer.asset.late_dependencies().map(move |name| {
            let blame =
                |error: Error| error.with_kind(ErrorKind::MissingDependency).for_referrer(referrer.asset.path());
            self.resolve(name).map_err(blame)
        }))
    }

    /// As [`Self::resolve`], for a name that is spelled as a manifest has it.
    pub fn exactly(&self, name: &str) -> Option<Located<'_>> {
        let mut best: Option<Located<'_>> = None;
        for mount in &self.mounts {
            let variants = mount.manifest().variants(name);
            // An asset without variants is a last resort for the mounts above, and hides all below.
            let plain = if variants.len() == 0 { mount.manifest().exact_asset(name) } else { None };
            best = self.preferences.best(best.into_iter().chain(variants.map(|it| mount.locate(it))), |it| it.asset);
            if let Some(asset) = plain {
                if best.is_none() && asset.path() == name {
                    return Some(self.namesake_above(mount.locate(asset)));
                }
                best = best.or(Some(mount.locate(asset)));
                break;
            }
        }
        self.at_path(best?.asset.path())
    }

    /// An overlay that was made on Windows may spell a path in another letter case, and still means to hide that asset.
    fn namesake_above<'a>(&'a self, found: Located<'a>) -> Located<'a> {
        let path = found.asset.path();
        let mut above = self.mounts.iter().take_while(|mount| mount.id != found.mount.id);
        let namesake = above.find_map(|mount| Some(mount.locate(mount.manifest().asset(path)?)));
        // It may be an address that fits, or the overlay may hide a second asset that has its very spelling.
        let hides = |it: &Located<'_>| {
            fold_case(it.asset.path()) == fold_case(path)
                && found.mount.manifest().exact_asset(it.asset.path()).is_none()
        };
        namesake.filter(hides).unwrap_or(found)
    }

    /// Whether `path` is only an overlay's spelling of an asset below it. Listings keep the game's own spelling.
    pub(super) fn is_respelling(&self, path: &str) -> bool {
        let below = self.mounts[self.mounts.len().min(1)..].iter().filter_map(|mount| mount.manifest().asset(path));
        below.map(Asset::path).any(|own| own != path && self.at_path(own).is_some_and(|it| it.asset.path() == path))
    }

    /// The name that differs from `name` at most by letter case, Unicode form, slashes, `.` and `..`. No variant of it
    /// may fit.
    pub fn respell(&self, name: &str) -> Option<&str> {
        // An address need not be a plain path, so it is tried as it is first.
        self.in_any_case(name).or_else(|| self.in_any_case(&plain_path(name)?))
    }

    fn in_any_case(&self, name: &str) -> Option<&str> {
        self.manifests().find_map(|manifest| manifest.variant_name(name).or_else(|| Some(manifest.asset(name)?.path())))
    }

    fn not_found(&self, name: &str) -> Error {
        let variants = self.manifests().flat_map(|manifest| manifest.variants(name)).flat_map(Asset::variant_values);
        let values = sorted(variants.map(|(_, value)| value));
        let message = if values.is_empty() {
            "no mounted build has it".to_owned()
        } else {
            format!("it has no fallback, and none of its variants ({}) is preferred", values.join(", "))
        };
        Error::new(ErrorKind::NotFound, message).named(name)
    }

    /// The names in `folder` and below it. Variants appear once, under the name that they share.
    pub fn in_folder(&self, folder: &str) -> Vec<&str> {
        let clean = clean_name(folder);
        let prefix = match clean.trim_end_matches('/') {
            "" | "." => String::new(),
            folder => format!("{folder}/"),
        };
        sorted(self.manifests().flat_map(|manifest| {
            let plain = visible(manifest.assets_in(folder)).filter(|it| it.variant_name().is_none()).map(Asset::path);
            plain
                .filter(|path| !self.is_respelling(path))
                .chain(manifest.variant_names().filter(|name| name.starts_with(&prefix)))
        }))
    }

    /// Whether a key hides any of the names. Any player could set a variable, so none may start a trace of those.
    pub fn is_encrypted(&self) -> bool {
        self.manifests().any(|manifest| manifest.content_key().is_some())
    }

    pub fn labelled(&self, label: &str) -> Vec<&str> {
        let assets = self.manifests().flat_map(|manifest| visible(manifest.labelled(label)));
        sorted(assets.map(|asset| asset.variant_name().unwrap_or(asset.path())))
    }

    /// As [`Self::labelled`], for any spelling of `label`.
    pub fn with_label(&self, label: &str) -> Vec<&str> {
        let respelled = || Some(self.labelled(only_match(label, self.manifests().flat_map(Manifest::labels))?));
        Some(self.labelled(label)).filter(|names| !names.is_empty()).or_else(respelled).unwrap_or_default()
    }

    pub fn addresses(&self) -> Vec<&str> {
        sorted(self.manifests().flat_map(Manifest::assets).flat_map(Asset::addresses))
    }

    pub fn dependencies(&self, name: &str) -> Result<Vec<&str>, Error> {
        self.needs(self.resolve(name)?).map(|need| Ok(need?.asset.path())).collect()
    }

    pub fn weak_dependencies(&self, name: &str) -> Result<Vec<&str>, Error> {
        let asset = self.resolve(name)?.asset;
        Ok(sorted(asset.weak_dependencies().map(Asset::path).chain(asset.late_weak_dependencies())))
    }

    /// The paths in the topmost bundle called `name`, in any spelling.
    pub fn in_bundle(&self, name: &str) -> Vec<&str> {
        let called = |name: &str| self.manifests().find_map(|manifest| manifest.bundle(name));
        let names = self.manifests().flat_map(Manifest::bundles).map(|bundle| bundle.name());
        let bundle = called(name).or_else(|| called(only_match(name, names)?));
        bundle.into_iter().flat_map(|bundle| bundle.assets()).map(Asset::path).collect()
    }
}

pub(crate) fn sorted<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut names: Vec<&str> = names.collect();
    names.sort();
    names.dedup();
    names
}
