//! `[[scanners]]`: a game's own text format, read with a regular expression.

use regex::Regex;

use super::read::Text;
use super::{Findings, Reference, RelativeTo, ScanError, Scanner};
use crate::settings::{Globs, ScannerRule};

/// In each match of its pattern, the first group that took part is a path.
pub(crate) struct PatternScanner {
    name: String,
    include: Globs,
    pattern: Regex,
    relative_to: RelativeTo,
    weak: bool,
}

impl PatternScanner {
    pub(crate) fn new(rule: &ScannerRule) -> Self {
        let ScannerRule { include, pattern, relative_to, weak } = rule;
        let relative_to = relative_to.unwrap_or(RelativeTo::Project);
        // The name goes into cache keys, so it holds all that decides what the scanner finds.
        let name = format!("{:?} {:?} {relative_to:?} {weak}", Vec::from_iter(include.patterns()), pattern.0.as_str());
        Self { name, include: include.clone(), pattern: pattern.0.clone(), relative_to, weak: *weak }
    }
}

impl Scanner for PatternScanner {
    fn name(&self) -> &str {
        &self.name
    }

    fn claims(&self, path: &str) -> bool {
        self.include.matches(path)
    }

    fn scan(&self, _path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
        // So that `$` and `.` in a pattern treat a file from Windows like any other.
        let text = Text::decode(bytes).with_plain_line_ends();
        for groups in self.pattern.captures_iter(&text) {
            let Some(path) = groups.iter().skip(1).flatten().next() else { continue };
            let reference =
                Reference::new(path.as_str().trim()).relative_to(self.relative_to).at_line(text.line_at(path.start()));
            findings.add(if self.weak { reference.weak() } else { reference });
        }
        Ok(())
    }
}
