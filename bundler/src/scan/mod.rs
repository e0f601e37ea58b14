//! Finds what refers to what.
//!
//! A [`Scanner`] reads one file and reports its [`Reference`]s. It sees no other file, so its result can be cached by
//! the file's path and content. The references of all files are then resolved together.
//!
//! To teach a build a format, implement [`Scanner`]:
//!
//! ```
//! use baler::scan::{Findings, Reference, ScanError, Scanner};
//!
//! /// A playlist names one song on each line.
//! struct Playlists;
//!
//! impl Scanner for Playlists {
//!     fn name(&self) -> &str {
//!         "playlists-1"
//!     }
//!
//!     fn claims(&self, path: &str) -> bool {
//!         path.ends_with(".m3u")
//!     }
//!
//!     fn scan(&self, _path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
//!         let text = str::from_utf8(bytes).map_err(ScanError::new)?;
//!         for (song, line) in text.lines().zip(1..).filter(|(song, _)| !song.starts_with('#')) {
//!             findings.add(Reference::new(song).weak().at_line(line));
//!         }
//!         Ok(())
//!     }
//! }
//! ```

mod error;
mod findings;
mod formats;
mod in_memory;
pub(crate) mod paths;
mod pattern;
mod read;
mod resolve;
mod scanned;

use std::sync::Arc;

pub use crate::settings::RelativeTo;
use crate::settings::ScannerRule;
pub use error::ScanError;
pub use findings::{Findings, Reference};
#[doc(hidden)]
pub use in_memory::scan_in_memory;
use pattern::PatternScanner;
pub(crate) use read::{Dialect, Kind, Text, Token, Tokens};
pub(crate) use resolve::{File, Links, imported_files, resolve};
pub(crate) use scanned::Scanned;

/// Goes into cache keys. Raise it whenever a built-in scanner's result or the layout of [`Scanned`] changes.
const REVISION: u32 = 4;

/// Finds the references in files of one format.
pub trait Scanner: Send + Sync {
    /// A name for cache keys. Change it whenever the scanner would find something else in the same file.
    fn name(&self) -> &str;

    /// Whether the file at `path` may be of this format. It is asked for each file of each build, so keep it cheap.
    fn claims(&self, path: &str) -> bool;

    /// Adds a claimed file's references to `findings`. The result must depend on `path` and `bytes` alone.
    ///
    /// A file that turns out to be of another format is no error.
    ///
    /// # Errors
    ///
    /// If the file is damaged. The build warns of it, packs it, and keeps the references found so far.
    fn scan(&self, path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError>;
}

/// All the scanners of a build. Each one that claims a file scans it.
pub(crate) struct Scanners(Vec<Arc<dyn Scanner>>);

impl Scanners {
    /// The built-in scanners, with those of the settings and of the game's own code.
    pub fn with_rules(rules: &[ScannerRule], own: &[Arc<dyn Scanner>]) -> Self {
        let rules = rules.iter().map(|rule| Arc::new(PatternScanner::new(rule)) as Arc<dyn Scanner>);
        Self::new(rules.chain(own.iter().cloned()).collect())
    }

    pub(crate) fn new(mut extra: Vec<Arc<dyn Scanner>>) -> Self {
        extra.insert(0, Arc::new(formats::BuiltIn::new()));
        Self(extra)
    }

    pub(crate) fn claims(&self, path: &str) -> bool {
        self.0.iter().any(|scanner| scanner.claims(path))
    }

    /// How much of the file that starts with `head` [`Self::scan`] needs, where that is not all of it.
    pub(crate) fn bytes_needed(&self, path: &str, head: &[u8]) -> Option<u64> {
        formats::bytes_needed(path, head).filter(|_| !self.0[1..].iter().any(|extra| extra.claims(path)))
    }

    /// A pure function of its arguments. A failure is kept in the result, and [`resolve`] warns of it.
    pub(crate) fn scan(&self, path: &str, bytes: &[u8]) -> Scanned {
        let mut findings = Findings::new(path);
        for scanner in self.0.iter().filter(|scanner| scanner.claims(path)) {
            if let Err(error) = scanner.scan(path, bytes, &mut findings) {
                findings.fail(error);
            }
        }
        findings.finish()
    }

    /// Differs whenever [`Self::scan`] may give another result.
    pub(crate) fn fingerprint(&self) -> String {
        let names: Vec<&str> = self.0.iter().map(|scanner| scanner.name()).collect();
        format!("{REVISION} {names:?}")
    }
}
