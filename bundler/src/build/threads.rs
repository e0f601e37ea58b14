//! Shares out work of very uneven sizes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::error::Error;

/// Runs `job` on each item, with a buffer that its thread keeps. Results are in the items' order.
///
/// A thread takes an item at a time, so the largest should come first. When none is left it helps with the parallel
/// parts of the others. No more jobs are under way than there are threads, and none starts after a failure.
pub(super) fn take_turns<I: Sync, T: Send>(
    items: &[I],
    job: impl Fn(&I, &mut Vec<u8>) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let next = AtomicUsize::new(0);
    let run_thread = |_| -> Result<Vec<(usize, T)>, Error> {
        let mut buffer = Vec::new();
        let places = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&place| place < items.len());
        let run =
            |place| Ok((place, job(&items[place], &mut buffer).inspect_err(|_| next.store(items.len(), Relaxed))?));
        places.map(run).collect()
    };
    let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
    let mut results: Vec<_> = threads.map(run_thread).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    results.sort_unstable_by_key(|result| result.0);
    Ok(results.into_iter().map(|result| result.1).collect())
}
