//! Guesses, from names and sizes alone, which old assets a new content resembles.

use baler_manifest::{Asset, Manifest};
use foldhash::{HashMap, HashSet};

use super::audience::variant;
use crate::publish::changes::namesake;
use crate::scan::paths;

/// New text is often pasted from files like it. Each byte of it gets this many of theirs to refer to,
const CONTEXT_PER_BYTE: u64 = 256;
/// up to this many for one asset,
const MOST_CONTEXT: u64 = 512 << 10;
/// from at most this many files.
const MOST_NEIGHBOURS: usize = 64;
/// Growth by less than this is not worth the list of neighbours.
const LEAST_GROWTH: u64 = 128;

pub(super) struct SimilarAssets<'a> {
    old: &'a Manifest,
    /// Those whose path and content are both gone, by extension and size.
    removed: Vec<Asset<'a>>,
    /// A removed one, if there is a choice.
    by_file_name: HashMap<&'a str, Asset<'a>>,
    /// All, by extension and path.
    by_type: Vec<Asset<'a>>,
}

impl<'a> SimilarAssets<'a> {
    pub fn new(old: &'a Manifest, new: &Manifest) -> Self {
        let kept: HashSet<_> = new.assets().map(Asset::hash).collect();
        let is_removed = |asset: &Asset<'_>| !kept.contains(&asset.hash()) && namesake(new, *asset).is_none();
        let mut removed: Vec<_> = old.assets().filter(is_removed).collect();
        let by_file_name = old.assets().chain(removed.iter().copied()).map(|it| (file_name(it), it)).collect();
        removed.sort_by_key(|&asset| (extension(asset), asset.size()));
        let mut by_type: Vec<_> = old.assets().collect();
        by_type.sort_by_cached_key(|&asset| extension(asset));
        Self { old, removed, by_file_name, by_type }
    }

    /// What `asset` is most likely an edit of: its namesake, the same file in another folder, or a renamed one.
    pub fn predecessor(&self, asset: Asset<'_>) -> Option<Asset<'a>> {
        let is_close =
            |old: &Asset<'_>| old.size().abs_diff(asset.size()) <= asset.size() / 2 && goes_with(*old, asset);
        let moved = || self.by_file_name.get(file_name(asset)).copied().filter(is_close);
        let renamed = || {
            let key = (extension(asset), asset.size());
            let place = self.removed.partition_point(|&old| (extension(old), old.size()) < key);
            let near = outwards(&self.removed, place).take(2).filter(|&old| extension(old) == key.0);
            near.filter(is_close).min_by_key(|old| old.size().abs_diff(asset.size()))
        };
        namesake(self.old, asset).or_else(moved).or_else(renamed)
    }

    /// Files of its type that lie near it, as many as its new bytes deserve, of those that its players have.
    pub fn neighbours(&self, asset: Asset<'_>, is_held: impl Fn(Asset<'a>) -> bool) -> Vec<Asset<'a>> {
        let growth = asset.size().saturating_sub(namesake(self.old, asset).map_or(0, Asset::size));
        if growth < LEAST_GROWTH.min(asset.size()) || asset.size() > MOST_CONTEXT {
            return Vec::new();
        }
        let key = (extension(asset), asset.path());
        let place = self.by_type.partition_point(|&old| (extension(old), old.path()) < key);
        let near = outwards(&self.by_type, place).take(MOST_NEIGHBOURS).filter(|&old| extension(old) == key.0);
        let mut room = (growth * CONTEXT_PER_BYTE).min(MOST_CONTEXT);
        let fits = |old: &Asset<'_>| room.checked_sub(old.size()).map(|left| room = left).is_some();
        near.filter(|&old| is_held(old)).filter(fits).collect()
    }
}

/// Whether a player who wants `new` is likely to have `old`.
pub(super) fn goes_with(old: Asset<'_>, new: Asset<'_>) -> bool {
    let variant_of_old = variant(old);
    variant_of_old.is_empty() || variant_of_old == variant(new)
}

/// The items on both sides of `place` in turn, nearest first.
fn outwards<T: Copy>(items: &[T], place: usize) -> impl Iterator<Item = T> {
    let both = move |step: usize| [place.checked_sub(step + 1), Some(place + step)];
    (0..items.len()).flat_map(both).filter_map(|index| items.get(index?).copied())
}

fn file_name(asset: Asset<'_>) -> &str {
    paths::file_name(asset.path())
}

fn extension(asset: Asset<'_>) -> &str {
    paths::extension(asset.path())
}
