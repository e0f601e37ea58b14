//! Notices a project whose graph is missing, because its formats are its own.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use baler_manifest::format::Number;

use crate::build::link::Graph;
use crate::scan::{self, paths};
use crate::settings::Settings;

/// Fewer files than this, or than one in so many, are not worth a word.
const LEAST_FILES: usize = 10;
const LEAST_SHARE: usize = 25;

/// The types of the files that may hold unseen references, each with its count, the most common first.
/// It is empty if most assets have a reference to or from them, or if the settings have rules already.
pub(super) fn types(graph: &Graph<'_>, settings: &Settings) -> Vec<(String, usize)> {
    let mut is_linked = vec![false; graph.assets.len()];
    for (from, to) in graph.strong.pairs().chain(graph.weak.iter().copied()) {
        (is_linked[from.index()], is_linked[to.index()]) = (true, true);
    }
    let owners = graph.assets.iter().zip(is_linked).filter(|(asset, _)| asset.owner.is_none());
    let lone = owners.clone().filter(|(_, is_linked)| !is_linked).map(|(asset, _)| paths::extension(asset.path));
    if !settings.scanners.is_empty() || lone.clone().count() * 2 <= owners.count() {
        return Vec::new();
    }
    let mut counts = BTreeMap::<&str, usize>::new();
    lone.for_each(|extension| *counts.entry(extension).or_default() += 1);
    counts.retain(|extension, _| scan::may_be_own_format(extension));
    if counts.values().sum::<usize>() < LEAST_FILES.max(graph.assets.len() / LEAST_SHARE) {
        return Vec::new();
    }
    let mut counts: Vec<_> = counts.into_iter().map(|(extension, count)| (extension.to_owned(), count)).collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}
