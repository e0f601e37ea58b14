//! What a cooker needs besides its source.

use serde::{Deserialize, Serialize};

/// Finds what a source depends on. Its result is cached by the source's content and the cooker's revision.
pub type FindDependencies = fn(source: &[u8]) -> Dependencies;

/// The files that a source names and that its cooker reads, by their paths from the source's folder.
///
/// They are resolved as any reference is. The source is cooked again when one of them changes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dependencies {
    /// Files that still ship by themselves.
    pub read: Vec<String>,
    /// Files whose data goes into the output. They ship only if something else needs them.
    pub embedded: Vec<String>,
    /// For a source that holds files of another kind, as a model holds images.
    #[doc(hidden)]
    pub inner_rule: Option<InnerRule>,
}

/// Asks for the keys of the rule that a file named `SOURCE.extension` would take, if that rule uses `cooker`.
///
/// **Internal:** it may change in any release.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InnerRule {
    /// That of the inner files.
    pub extension: String,
    /// The name of the cooker that the inner files go through.
    pub cooker: String,
    /// The key that gets them as a table, unless the source's own rule has it.
    pub key: String,
    /// Those of them that do not hold for inner files.
    pub omitted_keys: Vec<String>,
}
