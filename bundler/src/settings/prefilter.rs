//! Narrows thousands of patterns down to the few that a path might match, in one pass over the path.
//!
//! Most patterns have some literal text that every match contains. One automaton searches for all those texts at once.

use aho_corasick::AhoCorasick;
use baler_manifest::fold_case;
use baler_manifest::format::Lists;
use foldhash::HashMap;

#[derive(Clone, Default)]
pub(crate) struct Prefilter {
    finder: Option<AhoCorasick>,
    /// For each of the finder's texts, the patterns that need it.
    patterns_of: Lists,
    /// The patterns that any path might match.
    unfiltered: Vec<u32>,
}

impl Prefilter {
    /// Patterns are numbered in order.
    pub fn new<'a>(patterns: impl Iterator<Item = &'a str>) -> Self {
        let patterns: Vec<String> = patterns.map(fold_case).collect();
        let all = || Self { unfiltered: (0..patterns.len() as u32).collect(), ..Self::default() };
        if patterns.len() < 2 {
            return all();
        }
        let mut uses: HashMap<&str, usize> = HashMap::default();
        patterns.iter().flat_map(|it| requirements(it)).flatten().for_each(|text| *uses.entry(text).or_default() += 1);

        let (mut texts, mut numbers, mut pairs, mut unfiltered) =
            (Vec::new(), HashMap::default(), Vec::new(), Vec::new());
        for (pattern, number) in patterns.iter().zip(0..) {
            // The text that the fewest other patterns share, and then the longest, rules out the most.
            let cost = |any_of: &Vec<&str>| any_of.iter().map(|it| (uses[it], usize::MAX - it.len())).max();
            let Some(any_of) = requirements(pattern).into_iter().min_by_key(cost) else {
                unfiltered.push(number);
                continue;
            };
            for text in any_of {
                let place = *numbers.entry(text).or_insert_with(|| {
                    texts.push(text);
                    texts.len() as u32 - 1
                });
                pairs.push((place, number));
            }
        }
        let patterns_of = Lists::new(texts.len(), pairs.iter().copied());
        AhoCorasick::new(texts).map_or_else(|_| all(), |finder| Self { finder: Some(finder), patterns_of, unfiltered })
    }

    /// Whether `test` passes for any pattern that `path` might match. It may be asked twice about one.
    pub fn any(&self, path: &str, mut test: impl FnMut(usize) -> bool) -> bool {
        self.unfiltered.iter().any(|&pattern| test(pattern as usize))
            || self.finder.as_ref().is_some_and(|finder| {
                // With a slash at each end, since `**/name` matches `name` too.
                let path = ["/", &fold_case(path), "/"].concat();
                let found = finder.find_overlapping_iter(&path);
                found.flat_map(|text| self.patterns_of.row(text.pattern().as_u32())).any(|&it| test(it as usize))
            })
    }

    /// The patterns that `path` might match, in order.
    pub fn candidates(&self, path: &str) -> Vec<usize> {
        let mut candidates = Vec::new();
        self.any(path, |pattern| {
            candidates.push(pattern);
            false
        });
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }
}

/// Sets of texts. Every match of `pattern` contains some text of each set.
fn requirements(pattern: &str) -> Vec<Vec<&str>> {
    const SPECIAL: [char; 4] = ['*', '?', '[', '{'];
    let (mut sets, mut rest) = (Vec::new(), pattern);
    loop {
        let (literal, special) = rest.split_at(rest.find(SPECIAL).unwrap_or(rest.len()));
        sets.extend((!literal.is_empty()).then(|| vec![literal]));
        let after = match special.as_bytes().first() {
            None => None,
            // The first character of a class may be its own closing bracket.
            Some(b'[') => special.get(2..).and_then(|it| it.trim_start_matches(']').split_once(']')).map(|it| it.1),
            Some(b'{') => {
                special[1..].split_once('}').filter(|it| !it.0.contains(['{', '['])).map(|(choices, after)| {
                    let choices: Vec<&str> = choices.split(',').collect();
                    let is_literal =
                        choices.len() > 1 && choices.iter().all(|it| !it.is_empty() && !it.contains(SPECIAL));
                    sets.extend(is_literal.then_some(choices));
                    after
                })
            }
            Some(_) => Some(&special[1..]),
        };
        // What follows nested braces is not worth the parsing.
        match after {
            Some(after) => rest = after,
            None => return sets,
        }
    }
}
