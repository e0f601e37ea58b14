//! Stands in for `loose` in a browser, which has no folders and no bytes to spare for them.

use std::path::PathBuf;

use baler_manifest::Bundle;

use super::Build;
use crate::Error;

/// There is none, so all code that handles one is left out.
pub(super) enum Loose {}

impl Loose {
    pub fn newer(&self) -> Result<Option<Build>, Error> {
        match *self {}
    }

    pub fn over(&self, _: &[Build]) -> Option<Build> {
        match *self {}
    }

    pub fn name_in(&self, _: Bundle<'_>) -> String {
        match *self {}
    }

    pub fn path_of(&self, _: &str) -> PathBuf {
        match *self {}
    }
}
