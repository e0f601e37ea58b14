//! The names that the settings give to assets, besides their paths.

use crate::settings::Variant;

/// Names, each with what it belongs to, as in a manifest's draft.
#[derive(Default)]
pub(crate) struct Names<Id> {
    pub labels: Vec<(String, Id)>,
    pub addresses: Vec<(String, Id)>,
    pub variant_names: Vec<(String, Id)>,
    pub variant_values: Vec<(String, Id)>,
    /// References that are resolved at load, each with its referrer.
    pub late_strong: Vec<(String, Id)>,
    pub late_weak: Vec<(String, Id)>,
}

/// An artifact that a `[[variants]]` table matches.
pub(super) struct FoundVariant<'a> {
    pub path: &'a str,
    pub variant: Variant<'a>,
}
