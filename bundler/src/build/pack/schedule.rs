//! Shares a plan's bundles out among threads, and among shards.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::build::index::BundleId;
use crate::build::inputs::Inputs;
use crate::build::link::Graph;
use crate::build::plan::{Plan, PlannedBundle};
use crate::error::Error;
use crate::report::Progress;

/// Runs `job` on each of this shard's bundles, with a buffer that its thread keeps. Results are in the plan's order.
///
/// A thread takes a bundle at a time, largest first, and when none is left it helps with large assets' chunks.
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
    let (next, done) = (AtomicUsize::new(0), AtomicU64::new(0));
    let advance = |bytes: u64| inputs.show(Progress::Packing { done: done.fetch_add(bytes, Relaxed) + bytes, total });
    advance(0);

    let run_thread = |_| -> Result<Vec<(BundleId, T)>, Error> {
        let mut buffer = Vec::new();
        let jobs = std::iter::from_fn(|| queue.get(next.fetch_add(1, Relaxed)));
        let results = jobs.map(|&(Reverse(size), id)| {
            let result = job(id, &mut buffer).inspect_err(|_| next.store(queue.len(), Relaxed));
            advance(size);
            Ok((id, result?))
        });
        results.collect()
    };
    let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
    let mut results: Vec<_> = threads.map(run_thread).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    results.sort_unstable_by_key(|result| result.0);
    Ok(results.into_iter().map(|result| result.1).collect())
}
