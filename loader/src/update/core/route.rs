//! Works out which bytes of the site a bundle needs.

use std::ops::Range;
use std::sync::Arc;

use baler_manifest::format::{BundleIndex, MAX_FRAME};
use baler_manifest::site::StoredBundle;
use baler_manifest::{Asset, Bundle, Hash};
use foldhash::HashSet;

use super::platform::Platform;
use super::release::VerifiedRelease;
use super::transfer::Transfer;
use crate::internal::LocalContent;
use crate::update::Result;
use crate::update::error::Error;
use crate::update::monitor::Monitor;

/// Bytes that cost about as much as a request, with its headers and its round trip.
pub(super) const REQUEST_COST: u64 = 4 << 10;

/// How a bundle is got.
pub(crate) enum Route {
    /// This machine has all its content.
    Local,
    /// The frames that this machine lacks, from the file with this index.
    Ranges(Arc<BundleIndex>, Transfer),
    Whole(StoredBundle, Transfer),
}

pub(super) struct Router<'a, P> {
    pub release: &'a VerifiedRelease<P>,
    pub local: &'a LocalContent,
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
            Self::Local => None,
            Self::Ranges(_, transfer) | Self::Whole(_, transfer) => Some(transfer),
        }
    }
}

impl<P: Platform> Router<'_, P> {
    pub async fn routes(&self, bundles: &[Bundle<'_>]) -> Result<Vec<Route>> {
        if !bundles.iter().flat_map(|bundle| bundle.contents()).all(|asset| self.has(asset)) {
            self.release.catalogue(self.monitor).await?;
        }
        self.release.context.platform.map(bundles, async |&bundle| self.route(bundle).await).await
    }

    fn has(&self, asset: Asset<'_>) -> bool {
        self.local.has(asset.hash()) || self.promised.contains(&asset.hash())
    }

    pub async fn route(&self, bundle: Bundle<'_>) -> Result<Route> {
        let (local, lacking): (Vec<Asset<'_>>, Vec<Asset<'_>>) = bundle.contents().partition(|&asset| self.has(asset));
        if lacking.is_empty() {
            return Ok(Route::Local);
        }
        let stored = self.release.stored(bundle, self.monitor).await?;
        let chunks = || self.local.chunks(bundle.manifest());
        let may_hold_chunks = lacking.iter().any(|asset| asset.size() > MAX_FRAME as u64) && !chunks().is_empty();
        if !may_hold_chunks && (local.is_empty() || stored.size <= REQUEST_COST) {
            return Ok(Route::whole(stored));
        }
        let index = self.release.index(bundle, self.monitor).await?;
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
