//! `[[scanners]]`: a game's own format, read with a regular expression or for every string that may name a file.
//!
//! Only what is written is kept. Where it leads is the resolver's matter, so an edit to `paths` scans nothing again.

use regex::Regex;

use super::findings::Written;
use super::read::{Text, file_names, numbered_names, words};
use super::{Findings, Reference, ScanError, Scanner, paths};
use crate::settings::{Globs, PathTemplate, ScannerRule};

/// Parts the groups of one match.
pub(super) const GROUP_SEPARATOR: &str = "\0";

pub(crate) struct RuleScanner {
    name: String,
    number: u32,
    include: Globs,
    exclude: Globs,
    reads_comments: bool,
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
        let (exclude, reads_comments) = (Vec::from_iter(rule.exclude.patterns()), rule.comments);
        let name = format!("{include:?} {exclude:?} {source:?} {takes_words} {reads_comments}");
        let (include, exclude) = (rule.include.clone(), rule.exclude.clone());
        Self { name, number, include, exclude, reads_comments, pattern, takes_words }
    }
}

impl Scanner for RuleScanner {
    fn name(&self) -> &str {
        &self.name
    }

    fn claims(&self, path: &str) -> bool {
        self.include.matches(path) && !self.exclude.matches(path)
    }

    fn scan(&self, path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
        let text = Text::decode(bytes);
        // So that `$` and `.` in a pattern treat a file from Windows like any other.
        let text = if self.pattern.is_some() { text.with_plain_line_ends() } else { text };
        let text = if self.reads_comments { text } else { text.without_comments(path) };
        let add = |findings: &mut Findings, found: &str, line| {
            findings.add(Reference::to(Written::Match(self.number, found)).at_line(line));
        };
        let Some(pattern) = &self.pattern else {
            guesses(&text, findings, self.takes_words, add);
            return Ok(());
        };
        for groups in pattern.captures_iter(&text) {
            let groups: Vec<&str> = groups.iter().skip(1).flatten().map(|group| group.as_str().trim()).collect();
            let is_godots = |path: &str| path.starts_with("res://") || path.starts_with("uid://");
            if let Some(first) = groups.first().filter(|it| !it.is_empty() && (is_godots(it) || !paths::is_url(it))) {
                add(findings, &groups.join(GROUP_SEPARATOR), text.line_of(first));
            }
        }
        Ok(())
    }
}

/// Calls `visit` with each string that may name a file, and its line. Of a file that a built-in scanner has understood,
/// only the strings that it left to the game count.
pub(super) fn guesses(
    text: &Text,
    findings: &mut Findings,
    takes_words: bool,
    mut visit: impl FnMut(&mut Findings, &str, u32),
) {
    let untyped = if findings.is_known_format { Some(findings.untyped.clone()) } else { None };
    let mut read = |text: &str, line: &dyn Fn(&str) -> u32| {
        file_names(text).chain(words(if takes_words { text } else { "" })).for_each(|it| visit(findings, it, line(it)));
        numbered_names(text).for_each(|(name, place)| visit(findings, &name, line(place)));
    };
    match untyped {
        Some(strings) => strings.iter().for_each(|(string, line)| read(string, &|_| *line)),
        None => read(text, &|place| text.line_of(place)),
    }
}
