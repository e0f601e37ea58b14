//! Tells levels, which a game loads one at a time, from the parts that load with them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Index, Proposal, References, is_plain};
use crate::scan::paths;

/// One file that names this many, each of which few others name, is a menu or a world map.
const LEAST_LISTED: usize = 3;

/// Makes references weak to each kind of file that is listed or chained. `texts` are the files that are text.
pub fn choose(index: &Index<'_>, texts: &BTreeSet<u32>, references: &References, proposals: &mut [Proposal]) {
    let referrers: BTreeSet<u32> = references.iter().map(|&(from, _)| from).collect();
    let top = common_folder(referrers.iter().map(|&file| index.path(file)));
    let kind = |file: u32| kind_of(index.path(file), top);
    let mut by_kind = BTreeMap::<String, Vec<(u32, u32)>>::new();
    let inferred: References = proposals.iter().flat_map(|it| &it.references).copied().collect();
    for &(from, to) in inferred.intersection(references).filter(|(_, to)| referrers.contains(to) && texts.contains(to))
    {
        by_kind.entry(kind(to)).or_default().push((from, to));
    }
    by_kind.retain(|kind, references| !kind.is_empty() && are_levels(references));
    for proposal in proposals {
        let kinds: BTreeSet<String> = proposal.references.iter().map(|&(_, to)| kind(to)).collect();
        proposal.weak = kinds.into_iter().filter(|kind| by_kind.contains_key(kind)).collect();
    }
}

/// `references` are sorted, and all lead to files of one kind. Parts are shared by many users, and levels are not.
fn are_levels(references: &[(u32, u32)]) -> bool {
    let targets: BTreeSet<u32> = references.iter().map(|&(_, to)| to).collect();
    let lists = references.chunk_by(|a, b| a.0 == b.0);
    let is_listed = references.len() >= lists.count() * LEAST_LISTED && references.len() * 2 <= targets.len() * 3;
    // Doors may lead both ways.
    let onward: BTreeSet<u32> = references.iter().map(|&(from, _)| from).filter(|it| targets.contains(it)).collect();
    let is_chained = onward.len() * 2 >= targets.len() && references.len() <= targets.len() * 4;
    is_listed || is_chained
}

/// A pattern for the files of one type in one folder of `top`. It is empty if that cannot be written.
fn kind_of(path: &str, top: &str) -> String {
    let end = path.strip_prefix(top).and_then(|rest| rest.find('/')).map_or(0, |slash| top.len() + slash + 1);
    let (folder, extension) = (&path[..end], paths::extension(path));
    match folder {
        _ if !is_plain(folder) || !is_plain(paths::folder(path)) => String::new(),
        "" => format!("{}*.{extension}", &path[..path.len() - paths::file_name(path).len()]),
        _ => format!("{folder}**/*.{extension}"),
    }
}

/// The deepest folder that holds all of `paths`, which are sorted. It is empty, or ends in a slash.
fn common_folder<'a>(mut paths: impl DoubleEndedIterator<Item = &'a str>) -> &'a str {
    let first = paths.next().unwrap_or_default();
    let last = paths.next_back().unwrap_or(first);
    let ends = first.rmatch_indices('/').map(|(slash, _)| &first[..=slash]);
    ends.into_iter().find(|folder| last.starts_with(folder)).unwrap_or_default()
}
