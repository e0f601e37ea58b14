//! The names of temporary files.

use std::hash::{BuildHasher, RandomState};

/// With a dot in front, so that a temporary file is never an asset.
pub(super) const PREFIX: &str = ".tmp-baler-";

pub(super) fn unique_name() -> String {
    format!("{PREFIX}{:016x}", RandomState::new().hash_one(std::process::id()))
}
