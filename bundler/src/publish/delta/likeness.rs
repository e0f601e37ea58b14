//! Finds, by content alone, the old assets that a new one is made from, whatever their names.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use baler_loader::internal::{Chunk, LocalContent};
use baler_manifest::format::MAX_FRAME;
use baler_manifest::{Asset, Hash, Manifest};
use foldhash::{HashMap, HashSet};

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
    chunks: OnceCell<HashMap<Hash, (Asset<'a>, u64)>>,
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

    pub fn asset(&self, index: u32) -> Option<Asset<'a>> {
        self.old.asset_at(index as usize)
    }

    /// An old asset that has this chunk of `asset`, and where.
    pub fn find(&self, chunk: &Chunk, asset: Asset<'_>) -> Option<(Asset<'a>, u64)> {
        let chunks = self.chunks.get_or_init(|| {
            let mut chunks = HashMap::default();
            for old in self.old.assets().filter(|old| old.size() > MAX_FRAME as u64) {
                // What cannot be read is no base, and must not cost the patch.
                for chunk in self.local.chunks_of(old.hash()).unwrap_or_default() {
                    chunks.entry(chunk.hash).or_insert((old, chunk.start));
                }
            }
            chunks
        });
        chunks.get(&chunk.hash).copied().filter(|&(old, _)| goes_with(old, asset))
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
