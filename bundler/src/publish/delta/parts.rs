//! Groups a patch's targets into parts. A player takes a part whole, and only with all of its bases.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use baler_loader::internal::LocalContent;
use baler_manifest::site::{Step, Target};
use baler_manifest::{Asset, Manifest};

use super::audience::Audiences;
use super::likeness::Likeness;
use super::similar::SimilarAssets;
use super::steps::{self, Runs};
use crate::publish::changes::namesake;

/// Edits of assets this large get a part for their bundle, for players who fetch bundles as they load them.
const LARGE_EDIT: u64 = 64 << 10;
/// Each part is a request, so the size rises until there are no more of those than this.
const MOST_LARGE_EDITS: u64 = 64;

pub(super) fn group(
    old: &Manifest,
    new: &Manifest,
    assets: &[Asset<'_>],
    local: &LocalContent,
) -> io::Result<Vec<Vec<(Target, Runs)>>> {
    let (similar, likeness) = (SimilarAssets::new(old, new), Likeness::new(old, new, assets, local));
    let (had, want) = (Audiences::new(old), Audiences::new(new));
    let edited_size = |asset: Asset<'_>| namesake(old, asset).map_or(0, |old| old.size().min(asset.size()));
    let large = LARGE_EDIT.max(assets.iter().copied().map(edited_size).sum::<u64>() / MOST_LARGE_EDITS);

    let mut parts = BTreeMap::<_, Vec<_>>::new();
    for &asset in assets {
        let (audience, own_bundle) = (want.of(asset), (edited_size(asset) >= large).then(|| asset.bundle().index()));
        let context = similar.neighbours(asset, |old| own_bundle.is_none() && had.of(old).includes(&audience));
        let (target, runs) = steps::of(asset, (&similar, &likeness), local, &context)?;

        // A base that some of its players lack must not keep them from the other targets.
        let copies = target.steps.iter().filter_map(|step| if let Step::Copy(span) = step { Some(span) } else { None });
        let bases = copies.chain(runs.iter().flat_map(|run| &run.1)).filter_map(|it| old.asset_at(it.asset as usize));
        let strangers: BTreeSet<_> = bases.map(|base| had.of(base)).filter(|had| !had.includes(&audience)).collect();
        parts.entry((audience, strangers, own_bundle)).or_default().push((target, runs));
    }
    Ok(parts.into_values().collect())
}
