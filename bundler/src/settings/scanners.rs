//! `[[scanners]]`: how to find references in a game's own text formats.

use serde::Deserialize;

use super::Globs;
use super::values::{self, Pattern};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScannerRule {
    pub include: Globs,
    pub pattern: Pattern,
    #[serde(default, deserialize_with = "values::relative_to")]
    pub relative_to: Option<RelativeTo>,
    #[serde(default)]
    pub weak: bool,
}

/// The folder from which a reference's path starts.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RelativeTo {
    /// The project's folder. A leading `/` means the same folder.
    Project,
    /// The folder of the file that holds the reference.
    #[default]
    File,
}
