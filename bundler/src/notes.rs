//! What `check` and `report` need to know of a build, but players do not: its warnings, its budgets, what it
//! left out, and what it cooked.

use std::borrow::Cow;
use std::collections::BTreeMap;

use baler_cookers::VideoMemory;
use baler_manifest::format::{Codec, FolderWriter, Replacement};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::left_out::LeftOut;
use crate::report::Cooking;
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
    /// Whether its strategy took each label to be loaded whole.
    #[serde(default)]
    pub loads_by_label: bool,
    #[serde(default)]
    pub left_out: Cow<'a, [LeftOut]>,
    /// By each asset's path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cooked: BTreeMap<String, Provenance>,
}

/// How an asset came to be.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Provenance {
    pub source: String,
    pub cooker: String,
    /// The rule's place in the settings, from 1. A model that is only made to name its images anew has none.
    pub rule: Option<usize>,
    /// With a model's buffers. It counts for the first of a source's outputs alone.
    pub source_size: u64,
    pub size: u64,
    pub video_memory: Option<VideoMemory>,
    /// Whether the cooker left the source as it is.
    pub is_kept: bool,
    /// Why it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Provenance {
    pub fn sum<'a>(all: impl Iterator<Item = &'a Self>) -> Option<Cooking> {
        all.fold(None, |sum, one| {
            let mut sum: Cooking = sum.unwrap_or_default();
            if one.is_kept {
                sum.kept += 1;
                one.reason.iter().for_each(|reason| *sum.kept_by_reason.entry(reason.clone()).or_default() += 1);
            } else {
                sum.assets += 1;
                sum.bytes_before += one.source_size;
                sum.bytes_after += one.size;
                sum.video_memory = sum.video_memory + one.video_memory.unwrap_or_default();
            }
            Some(sum)
        })
    }
}

impl Notes<'_> {
    /// Writes them, ready to take the place of the folder's, unless those are the same.
    pub fn prepare(&self, out: &FolderWriter, codec: &Codec) -> Result<Option<Replacement>, Error> {
        let path = out.folder().state(FILE_NAME);
        let bytes = serde_json::to_vec(self).map_err(std::io::Error::other).map_err(Error::at(&path))?;
        Ok(out.prepare(&path, &codec.seal_record(bytes))?)
    }

    /// Those about `manifest` in the folder `out`, or in the folder that holds the single file `out`.
    #[cfg(feature = "publish")]
    pub fn find(out: &std::path::Path, manifest: &baler_manifest::Manifest) -> Option<Self> {
        let folder = if out.is_file() { out.parent()? } else { out };
        let path = baler_manifest::format::Folder::new(folder).state(FILE_NAME);
        let keys = Vec::from_iter(manifest.content_key().cloned());
        let notes: Self = serde_json::from_slice(&Codec::open_record(&keys, std::fs::read(path).ok()?).ok()?).ok()?;
        (notes.manifest == manifest.hash().to_string()).then_some(notes)
    }
}
