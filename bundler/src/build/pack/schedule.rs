//! Shares a plan's bundles out among threads, and among shards.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::build::index::BundleId;
use crate::build::inputs::Inputs;
use crate::build::link::Graph;
use crate::build::plan::{Plan, PlannedBundle};
use crate::build::threads::take_turns;
use crate::error::Error;
use crate::report::Progress;

/// Runs `job` on each of this shard's bundles, with a buffer that its thread keeps. Results are in the plan's order.
pub(super) fn for_each_bundle<T: Send>(
    inputs: &Inputs<'_>,
    graph: &Graph<'_>,
    plan: &Plan,
    job: impl Fn(BundleId, &mut Vec<u8>) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let size = |bundle: &PlannedBundle| bundle.assets.iter().map(|&asset| graph.assets[asset].size).sum();
    let mut queue: Vec<(Reverse<u64>, BundleId)> =
        plan.bundles.entries().map(|(id, it)| (Reverse(size(it)), id)).collect();
    queue.sort_unstable();
    let mut turns = (0..).map(|turn| inputs.shared.as_ref().is_none_or(|shared| shared.shard.takes(turn)));
    queue.retain(|_| turns.next() == Some(true));

    let total = queue.iter().map(|(Reverse(size), _)| size).sum();
    let done = AtomicU64::new(0);
    let advance = |bytes: u64| inputs.show(Progress::Packing { done: done.fetch_add(bytes, Relaxed) + bytes, total });
    advance(0);

    let mut results = take_turns(&queue, |&(Reverse(size), id), buffer| {
        let result = job(id, buffer);
        advance(size);
        Ok((id, result?))
    })?;
    results.sort_unstable_by_key(|result| result.0);
    Ok(results.into_iter().map(|result| result.1).collect())
}
