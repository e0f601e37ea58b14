//! Chooses the folders in which the names in one type of file are looked for.

use std::collections::BTreeMap;

use super::{Index, Sample, is_plain};
use crate::scan::paths;
use crate::scan::read::readings;

const MOST_FOLDERS: usize = 4;
/// A folder is listed if it explains one name in this many. A search finds the rest.
const LEAST_SHARE: usize = 20;
/// A name that more files have says nothing of where the game looks.
const MOST_NAMESAKES: usize = 32;

/// Beside the file first, then the folders that explain most names, and last a search.
pub fn choose(index: &Index<'_>, samples: &[&Sample]) -> Vec<String> {
    let (mut beside, mut buffer) = (0, String::new());
    // For each other name, the folders from which it leads to a file.
    let mut open: Vec<Vec<&str>> = Vec::new();
    for (sample, run) in samples.iter().flat_map(|sample| sample.names.iter().map(move |run| (sample, run))) {
        let folder = paths::folder(index.path(sample.file));
        for name in readings(run) {
            let neighbour = paths::join(folder, name, &mut buffer).and_then(|path| index.exact(path));
            if let Some(neighbour) = neighbour.filter(|_| !name.starts_with('/')) {
                beside += usize::from(neighbour != sample.file);
                break;
            }
            let Some(ending) = paths::join("", name, &mut buffer) else { continue };
            let files = index.ending_in(ending);
            if !files.is_empty() {
                let starts = files.iter().filter_map(|&file| index.path(file).strip_suffix(ending));
                open.extend((files.len() <= MOST_NAMESAKES).then(|| starts.filter(|it| is_plain(it)).collect()));
                break;
            }
        }
    }

    let least = ((beside + open.len()) / LEAST_SHARE).max(2);
    let mut paths = Vec::from_iter((beside > 0).then(|| "{folder}/{1}".to_owned()));
    for _ in 0..MOST_FOLDERS {
        let Some((folder, _)) = winner(open.iter().flatten().copied()).filter(|&(_, count)| count >= least) else {
            break;
        };
        open.retain(|folders| !folders.contains(&folder));
        paths.push(format!("{folder}{{1}}"));
    }
    paths.extend((!open.is_empty()).then(|| "**/{1}".to_owned()));
    paths
}

/// The key that has most votes, with their count. Of equals, the first in order wins.
fn winner<K: Ord>(votes: impl Iterator<Item = K>) -> Option<(K, usize)> {
    let mut counts = BTreeMap::<K, usize>::new();
    votes.for_each(|key| *counts.entry(key).or_default() += 1);
    counts.into_iter().rev().max_by_key(|&(_, count)| count)
}
