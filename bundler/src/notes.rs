//! What `check` and `report` need to know of a build, but players do not: its warnings, its budgets, what it
//! left out, and what it cooked.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use baler_common::internal::files;
use baler_cookers::VideoMemory;
use baler_manifest::Hash;
use baler_manifest::format::{Codec, list};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::left_out::LeftOut;
use crate::report::Cooking;
use crate::settings::Budgets;
use crate::warning::Warning;

/// The number rises with each change of the layout that an earlier release could not read.
const PREFIX: &str = "notes-1-";
/// Earlier releases kept them under this name in the output's `.baler/`.
pub(crate) const FILE_IN_OUTPUT: &str = "notes-1.json";
/// How many builds' notes an output's state keeps, for the copies that were made of earlier ones.
const KEPT: usize = 4;

#[derive(Serialize, Deserialize)]
pub(crate) struct Notes<'a> {
    /// The hash of the manifest that they are about.
    pub manifest: String,
    /// The project's folder, from which the warnings' paths start.
    pub project: String,
    pub budgets: Budgets,
    pub warnings: Cow<'a, [Warning]>,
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
    /// Why it did, or why it left a part of the source as it is, or made no variant of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// `axis=value`, if it is one of the rule's variants.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variant: Vec<String>,
}

impl Provenance {
    pub fn sum<'a>(all: impl Iterator<Item = &'a Self>) -> Option<Cooking> {
        all.fold(None, |sum, one| {
            let mut sum: Cooking = sum.unwrap_or_default();
            if !one.variant.is_empty() {
                sum.variants += 1;
                return Some(sum);
            }
            one.reason.iter().for_each(|reason| *sum.kept_by_reason.entry(reason.clone()).or_default() += 1);
            if one.is_kept {
                sum.kept += 1;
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

/// Where the notes about the build with `manifest` lie in an output's `state`.
pub(crate) fn path(state: &Path, manifest: Hash) -> PathBuf {
    state.join(format!("{PREFIX}{manifest}"))
}

impl Notes<'_> {
    /// Stores them in an output's `state`, unless they are there already.
    pub fn save(&self, state: &Path, manifest: Hash, codec: &Codec) -> Result<(), Error> {
        let path = path(state, manifest);
        let bytes = serde_json::to_vec(self).map_err(std::io::Error::other).map_err(Error::at(&path))?;
        let bytes = codec.seal_record(bytes);
        if fs::read(&path).is_ok_and(|stored| stored == bytes) {
            return Ok(());
        }
        let mut earlier = list(state);
        earlier.retain(|it| it.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX)));
        earlier.sort_by_cached_key(|it| Reverse(it.metadata().and_then(|it| it.modified()).ok()));
        earlier.iter().skip(KEPT - 1).for_each(|it| _ = files::remove(it));
        files::write_whole(&path, &bytes).map_err(Error::at(&path))
    }

    /// Those about `manifest`, which is the build in the folder or single file `out`.
    #[cfg(feature = "publish")]
    pub fn find(out: &Path, manifest: &baler_manifest::Manifest) -> Option<Self> {
        use baler_manifest::format::{Folder, state_folders, state_roots};

        let keys = Vec::from_iter(manifest.content_key().cloned());
        let read = |path: PathBuf| {
            let notes: Self = serde_json::from_slice(&Codec::open_record(&keys, fs::read(path).ok()?).ok()?).ok()?;
            (notes.manifest == manifest.hash().to_string()).then_some(notes)
        };
        let read_in = |state: PathBuf| read(path(&state, manifest.hash()));
        let folder = if out.is_file() { &out.with_file_name(".") } else { out };
        let own = read(Folder::new(folder).state(FILE_IN_OUTPUT)).or_else(|| state_folders(folder).find_map(read_in));
        own.or_else(|| {
            // A build that was moved or copied has the notes of the folder that it came from. Other settings can give
            // the same manifest, so where those of several folders differ, none is known to be right.
            let mut found = state_roots().flat_map(|root| list(&root)).filter_map(read_in);
            let first = found.next()?;
            let gist =
                |it: &Self| serde_json::to_vec(&(&it.budgets, &it.warnings, it.loads_by_label, &it.left_out)).ok();
            found.all(|other| gist(&other) == gist(&first)).then_some(first)
        })
    }
}
