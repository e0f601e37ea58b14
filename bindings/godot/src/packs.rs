//! Stores a release as packs, finds them again, and checks them before the engine reads them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use baler_common::internal::files::{self, Stamp};
use baler_loader::Build;
use baler_loader::manifest::format::{BundleCheck, closure};
use baler_loader::manifest::godot::{GAME_LABEL, SETTINGS_FILE, write_pack};
use baler_loader::manifest::{Asset, Bundle, BundleKind};
use baler_loader::update::{Error, Layout, StagedBundle};

use crate::Failure;

/// How many bytes of the build that shipped one start checks, so that a large game's first start stays quick.
const SHIPPED_BUDGET: u64 = 256 << 20;

/// The stamp that each file had when it was last found whole.
pub(crate) type Checked = BTreeMap<String, [u64; 4]>;

/// The install layout of a Godot game: each bundle is stored uncompressed, as a pack that the engine can mount.
pub(crate) struct GodotPacks;

impl Layout for GodotPacks {
    fn store(&self, staged: StagedBundle<'_>) -> Result<(), Error> {
        staged.convert(|bundle, file, out| write_pack(bundle, file.size(), |range| file.read(range), out))
    }
}

pub(crate) struct Packs<'a> {
    pub shipped: (&'a Build, &'a Path),
    pub install: &'a Path,
}

impl Packs<'_> {
    /// Each bundle of `release` that is on this machine, with its file.
    ///
    /// Godot reads its lists of uids and classes again at each mount, so the pack that has the long ones comes last.
    pub fn of<'b>(&self, release: &'b Build) -> Vec<(Bundle<'b>, PathBuf)> {
        let (shipped, folder) = self.shipped;
        let identity = |bundle: Bundle<'_>| (bundle.hash(), bundle.kind() == BundleKind::Raw);
        let twins: HashMap<_, _> = shipped.manifest().bundles().map(|it| (identity(it), it)).collect();
        let find = |bundle: Bundle<'b>| {
            let twin = twins.get(&identity(bundle)).map(|&twin| folder.join(shipped.bundle_file(twin)));
            let paths = [self.install.join(release.bundle_file(bundle))].into_iter().chain(twin);
            Some((bundle, paths.into_iter().find(|path| path.is_file())?))
        };
        let mut packs: Vec<_> = release.manifest().bundles().filter_map(find).collect();
        let last = release.manifest().exact_asset(SETTINGS_FILE).map(Asset::bundle);
        packs.sort_by_key(|&(bundle, _)| Some(bundle) == last);
        packs
    }

    /// As [`of`](Self::of), without the damaged ones, which are reported. Those of the install are deleted too, so that
    /// the next update fetches them again. It also says whether the game itself is whole.
    pub fn sound(&self, release: &Build, checked: &mut Checked, report: &dyn Fn(&str)) -> (Vec<PathBuf>, bool) {
        let (mut packs, mut budget) = (self.of(release), SHIPPED_BUDGET);
        packs.retain(|(bundle, path)| {
            let is_installed = path.starts_with(self.install);
            let result = check(release, *bundle, path, checked, (!is_installed).then_some(&mut budget));
            if let Err(error) = &result {
                report(&format!("`{}` is not used: {error}", path.display()));
                _ = is_installed.then(|| files::remove(path));
            }
            result.is_ok()
        });
        let is_whole = has_label(release, &packs, GAME_LABEL);
        (packs.into_iter().map(|(_, path)| path).collect(), is_whole)
    }
}

/// Whether `packs` hold all that loads with a label. Of variants, any may have been left out.
pub(crate) fn has_label(release: &Build, packs: &[(Bundle<'_>, PathBuf)], label: &str) -> bool {
    let manifest = release.manifest();
    let here: HashSet<usize> = packs.iter().map(|(bundle, _)| bundle.index()).collect();
    let is_here = |asset: Asset<'_>| here.contains(&asset.bundle().index());
    let starts = manifest.labelled(label).filter(|it| it.variant_name().is_none());
    closure(starts, Asset::dependencies).into_iter().all(is_here) && manifest.labelled(label).any(is_here)
}

fn check(
    release: &Build,
    bundle: Bundle<'_>,
    path: &Path,
    checked: &mut Checked,
    budget: Option<&mut u64>,
) -> Result<(), Failure> {
    let (name, stamp) = (path.to_string_lossy().into_owned(), Stamp::of_path(path, &path.metadata()?)?);
    if checked.get(&name) == Some(&stamp.to_numbers()) {
        return Ok(());
    }
    if let Some(budget) = budget {
        if *budget == 0 {
            return Ok(release.open_bundle(bundle).map(drop)?);
        }
        *budget = budget.saturating_sub(stamp.size());
    }
    let file = release.open_stored(bundle)?;
    BundleCheck::new(file.codec(bundle), bundle).checksums_only().run(file.size(), |range| file.read(range))?;
    checked.insert(name, stamp.to_numbers());
    Ok(())
}
