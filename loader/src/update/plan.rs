//! Works out which bytes of the site a bundle needs.

use std::ops::Range;
use std::sync::Arc;

use baler_manifest::format::{BundleIndex, MAX_FRAME};
use baler_manifest::site::StoredBundle;
use baler_manifest::{Asset, Bundle, Hash};
use foldhash::HashSet;

use super::offer::Offer;
use super::transfer::Transfer;
use super::{Error, Monitor, Result};
use crate::internal::{LocalContent, in_parallel};

/// Bytes that cost about as much as a request, with its headers and its round trip.
const REQUEST_COST: u64 = 4 << 10;

/// How a bundle is got.
pub(super) enum Route {
    /// All its content is held.
    Held,
    /// The frames that are not held, from the file with this index.
    Ranges(Arc<BundleIndex>, Transfer),
    Whole(StoredBundle, Transfer),
}

pub(super) struct Planner<'a> {
    pub offer: &'a Offer,
    pub held: &'a LocalContent,
    /// Content that a patch is going to make.
    pub promised: &'a HashSet<Hash>,
    pub monitor: &'a Monitor,
}

impl Route {
    pub fn whole(stored: StoredBundle) -> Self {
        Self::Whole(stored, Transfer::range(stored.file(), stored.size, 0..stored.size))
    }

    pub fn transfer(&self) -> Option<&Transfer> {
        match self {
            Self::Held => None,
            Self::Ranges(_, transfer) | Self::Whole(_, transfer) => Some(transfer),
        }
    }
}

impl Planner<'_> {
    pub fn routes(&self, bundles: &[Bundle<'_>]) -> Result<Vec<Route>> {
        in_parallel(bundles, self.offer.settings.connections, |&bundle| self.route(bundle))
    }

    pub fn route(&self, bundle: Bundle<'_>) -> Result<Route> {
        let has = |asset: &Asset<'_>| self.held.has(asset.hash()) || self.promised.contains(&asset.hash());
        let (held, lacking): (Vec<Asset<'_>>, Vec<Asset<'_>>) = bundle.contents().partition(has);
        if lacking.is_empty() {
            return Ok(Route::Held);
        }
        let stored = self.offer.stored(bundle, self.monitor)?;
        let chunks = || self.held.chunks(bundle.manifest());
        let may_hold_chunks = lacking.iter().any(|asset| asset.size() > MAX_FRAME as u64) && !chunks().is_empty();
        if !may_hold_chunks && (held.is_empty() || stored.size <= REQUEST_COST) {
            return Ok(Route::whole(stored));
        }
        let index = self.offer.index(bundle, self.monitor)?;
        let mut ranges: Vec<Range<u64>> = Vec::new();
        for asset in lacking {
            let entry = index.entry(asset.slot(), asset.size()).map_err(Error::in_download(bundle.name()))?;
            for frame in entry.frames().iter().filter(|it| it.chunk_hash.is_none_or(|it| !chunks().contains_key(&it))) {
                match ranges.last_mut() {
                    Some(last) if frame.offset - last.end <= REQUEST_COST => last.end = frame.range().end,
                    _ => ranges.push(frame.range()),
                }
            }
        }
        Ok(Route::Ranges(index, Transfer { file: stored.file(), size: stored.size, ranges }))
    }
}
