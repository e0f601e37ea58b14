//! `[budgets]`: what `baler check` holds a build to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::values::Size;

#[derive(Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Budgets {
    pub total_size: Option<Size>,
    pub root_size: Option<Size>,
    pub bundle_count: Option<u64>,
    /// A key may have wildcards, and then holds for each label that it matches.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, Size>,
    /// A key holds for all of its files together.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub patterns: BTreeMap<String, Size>,
}
