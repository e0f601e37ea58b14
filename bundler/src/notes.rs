//! What `check` and `report` need to know of a build, but players do not: its warnings, its budgets, and what it left out.

use std::borrow::Cow;

use baler_manifest::format::{FolderWriter, Replacement};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::left_out::LeftOut;
use crate::settings::Budgets;
use crate::warning::Warning;

/// The number rises with each change of the layout that an earlier release could not read.
const FILE_NAME: &str = "notes-1.json";

#[derive(Serialize, Deserialize)]
pub(crate) struct Notes<'a> {
    /// The hash of the manifest that they are about.
    pub manifest: String,
    /// The project's folder, from which the warnings' paths start.
    pub project: String,
    pub budgets: Budgets,
    pub warnings: Cow<'a, [Warning]>,
    /// Whether it was built on a base. Its manifest shows that only if it refers to the base.
    #[serde(default)]
    pub is_overlay: bool,
    #[serde(default)]
    pub left_out: Cow<'a, [LeftOut]>,
}

impl Notes<'_> {
    /// Writes them, ready to take the place of the folder's, unless those are the same.
    pub fn prepare(&self, out: &FolderWriter) -> Result<Option<Replacement>, Error> {
        let path = out.folder().state(FILE_NAME);
        let bytes = serde_json::to_vec(self).map_err(std::io::Error::other).map_err(Error::at(&path))?;
        Ok(out.prepare(&path, &bytes)?)
    }

    /// Those about `manifest` in the folder `out`, or in the folder that holds the single file `out`.
    #[cfg(feature = "publish")]
    pub fn find(out: &std::path::Path, manifest: &baler_manifest::Manifest) -> Option<Self> {
        let folder = if out.is_file() { out.parent()? } else { out };
        let path = baler_manifest::format::Folder::new(folder).state(FILE_NAME);
        let notes: Self = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        (notes.manifest == manifest.hash().to_string()).then_some(notes)
    }
}
