//! Applies all of the settings' patterns to all of a build's paths, in time that grows with their sum.

use foldhash::HashMap;

use super::globs::{Globs, Pattern, folded};
use super::prefilter::Prefilter;

/// For each pattern, the numbers of the paths that it matches.
pub(crate) struct Choices<'a>(HashMap<&'a str, Vec<u32>>);

impl<'a> Choices<'a> {
    pub fn new<'p>(paths: impl Iterator<Item = (&'p str, u32)>, all: impl Iterator<Item = &'a Globs>) -> Self {
        let distinct: HashMap<&str, &Pattern> = all.flat_map(|it| &it.patterns).map(|it| (&*it.text, it)).collect();
        let patterns: Vec<&Pattern> = distinct.into_values().collect();
        let prefilter = Prefilter::new(patterns.iter().map(|pattern| &*pattern.text));
        let mut matches = vec![Vec::new(); patterns.len()];
        for (path, number) in paths {
            let path = folded(path);
            prefilter.any(&path, |index| {
                if matches[index].last() != Some(&number) && patterns[index].matches(&path) {
                    matches[index].push(number);
                }
                false
            });
        }
        Self(patterns.iter().map(|pattern| &*pattern.text).zip(matches).collect())
    }

    /// The numbers of the paths that `globs` match, sorted, and its patterns that none did.
    pub fn select(&self, globs: &'a Globs) -> (Vec<u32>, Vec<&'a str>) {
        let matches = |pattern: &str| self.0.get(pattern).map_or(&[][..], Vec::as_slice);
        let mut selected: Vec<u32> = globs.patterns().flat_map(matches).copied().collect();
        selected.sort_unstable();
        selected.dedup();
        (selected, globs.patterns().filter(|pattern| matches(pattern).is_empty()).collect())
    }
}
