//! Finds all that is reachable in a graph, without recursion.

use std::hash::Hash;

use foldhash::HashSet;

/// Visits `starts` and all that they lead to, in no set order.
///
/// `enter` sees a node each time that it is met, and says whether to follow its edges. It must say so only once.
pub fn walk<N: Copy, I: IntoIterator<Item = N>>(
    starts: impl IntoIterator<Item = N>,
    mut enter: impl FnMut(N) -> bool,
    mut targets: impl FnMut(N) -> I,
) {
    let mut pending: Vec<N> = starts.into_iter().filter(|&node| enter(node)).collect();
    while let Some(node) = pending.pop() {
        pending.extend(targets(node).into_iter().filter(|&target| enter(target)));
    }
}

/// `starts` and all that they lead to.
pub fn closure<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    starts: impl IntoIterator<Item = N>,
    targets: impl FnMut(N) -> I,
) -> HashSet<N> {
    let mut seen = HashSet::default();
    walk(starts, |node| seen.insert(node), targets);
    seen
}
