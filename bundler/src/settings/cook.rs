//! `[[cook]]`: which files are converted, and how.

use std::collections::BTreeMap;

use baler_cookers::Keys;
use serde::Deserialize;

use super::globs::Globs;
use super::values::{self, Name};

#[derive(Deserialize)]
pub(crate) struct CookRule {
    pub include: Globs,
    #[serde(default)]
    pub exclude: Globs,
    /// With none, it holds for every build.
    #[serde(default, deserialize_with = "values::one_or_many")]
    pub targets: Vec<Name>,
    #[serde(rename = "use")]
    pub cooker: Name,
    /// Further files that the cooker reads.
    #[serde(default)]
    pub inputs: Globs,
    /// By axis and value, the keys that a variant has in place of the rule's.
    #[serde(default)]
    pub variants: BTreeMap<String, BTreeMap<String, Keys>>,
    #[serde(flatten)]
    pub keys: Keys,
}

impl CookRule {
    pub fn names_target(&self, target: &str) -> bool {
        self.targets.iter().any(|own| own.eq_ignore_ascii_case(target.trim()))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.include.matches(path) && !self.exclude.matches(path)
    }
}
