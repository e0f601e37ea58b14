//! `[[scanners]]`: how to find references in a game's own text formats.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::globs::Globs;
use super::values::{self, Pattern};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScannerRule {
    pub include: Globs,
    pub pattern: Pattern,
    #[serde(default, deserialize_with = "relative_to")]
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

fn relative_to<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<RelativeTo>, D::Error> {
    let words = [("project", RelativeTo::Project), ("file", RelativeTo::File)];
    values::choose(&String::deserialize(deserializer)?, &words).map(Some).map_err(D::Error::custom)
}
