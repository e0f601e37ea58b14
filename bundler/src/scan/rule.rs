//! `[[scanners]]`: a game's own format, read with a regular expression or for every string that may name a file.
//!
//! Only what is written is kept. Where it leads is the resolver's matter, so an edit to `paths` scans nothing again.

use regex::Regex;

use super::findings::Written;
use super::read::{Text, file_names, words};
use super::{Findings, Reference, ScanError, Scanner, paths};
use crate::settings::{Globs, PathTemplate, ScannerRule};

/// Parts the groups of one match.
pub(super) const GROUP_SEPARATOR: &str = "\0";

pub(crate) struct RuleScanner {
    name: String,
    number: u32,
    include: Globs,
    pattern: Option<Regex>,
    /// Whether a string with no extension may name a file.
    takes_words: bool,
}

impl RuleScanner {
    pub(crate) fn new(rule: &ScannerRule, number: u32) -> Self {
        let pattern = rule.pattern.as_ref().map(|pattern| pattern.0.clone());
        let takes_words = rule.paths.iter().any(PathTemplate::adds_ending);
        // The name goes into cache keys, so it holds all that decides what the scanner finds.
        let (include, source) = (Vec::from_iter(rule.include.patterns()), pattern.as_ref().map(Regex::as_str));
        let name = format!("{include:?} {source:?} {takes_words}");
        Self { name, number, include: rule.include.clone(), pattern, takes_words }
    }
}

impl Scanner for RuleScanner {
    fn name(&self) -> &str {
        &self.name
    }

    fn claims(&self, path: &str) -> bool {
        self.include.matches(path)
    }

    fn scan(&self, _path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
        if self.pattern.is_none() && findings.is_known_format {
            return Ok(());
        }
        let text = Text::decode(bytes);
        // So that `$` and `.` in a pattern treat a file from Windows like any other.
        let text = if self.pattern.is_some() { text.with_plain_line_ends() } else { text };
        let mut add = |found: &str, place: &str| {
            findings.add(Reference::to(Written::Match(self.number, found)).at_line(text.line_of(place)));
        };
        let Some(pattern) = &self.pattern else {
            file_names(&text).chain(words(if self.takes_words { &text } else { "" })).for_each(|it| add(it, it));
            return Ok(());
        };
        for groups in pattern.captures_iter(&text) {
            let groups: Vec<&str> = groups.iter().skip(1).flatten().map(|group| group.as_str().trim()).collect();
            let is_godots = |path: &str| path.starts_with("res://") || path.starts_with("uid://");
            if let Some(first) = groups.first().filter(|it| !it.is_empty() && (is_godots(it) || !paths::is_url(it))) {
                add(&groups.join(GROUP_SEPARATOR), first);
            }
        }
        Ok(())
    }
}
