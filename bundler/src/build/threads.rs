//! Shares out work of very uneven sizes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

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
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::from_iter(items.iter().map(|_| None))));
    (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).try_for_each(|_| {
        let mut buffer = Vec::new();
        for place in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&place| place < items.len()) {
            let result = job(&items[place], &mut buffer).inspect_err(|_| next.store(items.len(), Relaxed))?;
            results.lock().unwrap_or_else(PoisonError::into_inner)[place] = Some(result);
        }
        Ok::<_, Error>(())
    })?;
    let results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(results.into_iter().map(|result| result.expect("no job has failed, so each has run")).collect())
}
