//! Finds, by content alone, the old assets that a new one is made from, whatever their names.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use baler_loader::internal::LocalContent;
use baler_manifest::format::MAX_FRAME;
use baler_manifest::whole_game::GameFile;
use baler_manifest::{Asset, Hash, Manifest};
use foldhash::{HashMap, HashSet};

use super::files::NewFile;
use super::similar::goes_with;
use crate::publish::changes::namesake;

/// The most bytes of small assets, new or old, that are read to compare them. Removed ones come first.
const MOST_READ: u64 = 256 << 20;
/// Smaller assets cost less than naming a base does.
const LEAST_SIZE: u64 = 256;
/// A merge has several sources.
const MOST_SOURCES: usize = 4;
/// A run of bytes that more new assets than this have is boilerplate.
const MOST_SHARERS: usize = 16;

pub(super) struct Likeness<'a> {
    old: &'a Manifest,
    local: &'a LocalContent,
    /// For each small content under a new name, the old assets that share most with it.
    sources: HashMap<Hash, Vec<Asset<'a>>>,
    /// The chunks of all large old assets. Listing them may download bundles, so it waits until one is needed.
    chunks: OnceCell<HashMap<Hash, Asset<'a>>>,
}

impl<'a> Likeness<'a> {
    /// `changed` has one asset for each new content.
    pub fn new(old: &'a Manifest, new: &Manifest, changed: &[Asset<'_>], local: &'a LocalContent) -> Self {
        // A file that has grown by half may have taken another in.
        let is_new = |asset: &Asset<'_>| namesake(old, *asset).is_none_or(|it| it.size() < asset.size() / 3 * 2);
        let targets: Vec<Asset<'_>> = within_budget(changed.iter().copied().filter(is_new)).collect();
        let (mut wanted, mut counts) = (HashMap::<u64, Vec<usize>>::default(), Vec::new());
        for (place, &target) in targets.iter().enumerate() {
            let samples = samples(local, target);
            counts.push(samples.len());
            samples.into_iter().for_each(|sample| wanted.entry(sample).or_default().push(place));
        }
        wanted.retain(|_, places| places.len() <= MOST_SHARERS);

        let kept: HashSet<Hash> = new.assets().map(Asset::hash).collect();
        let mut candidates: Vec<Asset<'a>> = old.assets().filter(|_| !wanted.is_empty()).collect();
        candidates.sort_by_cached_key(|it| (kept.contains(&it.hash()), it.bundle().index(), it.index()));
        let mut found: Vec<Vec<(usize, Asset<'a>)>> = vec![Vec::new(); targets.len()];
        for source in within_budget(candidates.into_iter()) {
            let mut shared = BTreeMap::<usize, usize>::new();
            let samples = samples(local, source);
            let places = samples.iter().filter_map(|sample| wanted.get(sample)).flatten();
            places.for_each(|&place| *shared.entry(place).or_default() += 1);
            for (place, count) in shared {
                // An eighth of the target is worth a base.
                if count * 8 >= counts[place] && goes_with(source, targets[place]) {
                    found[place].push((count, source));
                    found[place].sort_by_key(|&(count, _)| Reverse(count));
                    found[place].truncate(MOST_SOURCES);
                }
            }
        }
        let sources = targets.iter().zip(found).map(|(it, found)| (it.hash(), found.iter().map(|it| it.1).collect()));
        Self { old, local, sources: sources.collect(), chunks: OnceCell::new() }
    }

    /// The small old assets that a small `asset` repeats.
    pub fn sources(&self, asset: Asset<'_>) -> &[Asset<'a>] {
        self.sources.get(&asset.hash()).map_or(&[], Vec::as_slice)
    }

    /// The large old assets that have chunks of a large `file`, unless it is just an edit of its `predecessor`.
    pub fn lenders(&self, file: &NewFile<'_>, predecessor: Option<Asset<'_>>) -> impl Iterator<Item = Asset<'a>> {
        // What cannot be read is no base, and must not cost the patch.
        let chunks_of =
            |it: Asset<'_>| self.local.chunks_of(it.hash()).unwrap_or_default().into_iter().map(|it| it.hash);
        let before = predecessor.map(|old| GameFile::of(old).contents).unwrap_or_default();
        let kept = HashSet::from_iter(before.iter().map(|it| it.hash()));
        let (same, changed): (Vec<Asset<'_>>, Vec<_>) = file.contents.iter().partition(|it| kept.contains(&it.hash()));
        let mut wanted = Vec::new();
        if changed.len() > same.len() / 7 {
            let (had, all) =
                (HashSet::from_iter(before.into_iter().flat_map(chunks_of)), changed.into_iter().flat_map(chunks_of));
            let (same, changed): (Vec<_>, Vec<_>) = all.partition(|chunk| had.contains(chunk));
            wanted.extend(changed.iter().filter(|_| changed.len() > same.len() / 7));
        }
        let large = || self.old.assets().filter(|old| old.size() > MAX_FRAME as u64);
        let list = move || large().flat_map(|old| chunks_of(old).map(move |chunk| (chunk, old))).collect();
        wanted.into_iter().filter_map(move |chunk: Hash| self.chunks.get_or_init(list).get(&chunk).copied())
    }
}

fn within_budget<'m>(assets: impl Iterator<Item = Asset<'m>>) -> impl Iterator<Item = Asset<'m>> {
    let small = assets.filter(|asset| (LEAST_SIZE..=MAX_FRAME as u64).contains(&asset.size()));
    small.scan(MOST_READ, |room, asset| room.checked_sub(asset.size()).map(|left| *room = left).map(|()| asset))
}

/// The hashes of about one run of 32 bytes in 128, chosen by content, so that equal text gives equal ones anywhere.
fn samples(local: &LocalContent, asset: Asset<'_>) -> HashSet<u64> {
    const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut bytes = Vec::new();
    if local.reader().read(asset.hash(), 0, asset.size(), &mut bytes).is_err() {
        return HashSet::default();
    }
    let hashes = bytes.iter().scan(0u64, |hash, &byte| {
        *hash = (*hash << 2).wrapping_add((u64::from(byte) + 1).wrapping_mul(SCRAMBLE));
        Some(*hash)
    });
    hashes.filter(|hash| hash >> 57 == 0).collect()
}
