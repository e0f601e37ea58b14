//! What the pack phase gives.

use std::path::PathBuf;

use baler_common::internal::files::Stamp;
use baler_manifest::format::FolderWriter;
use baler_manifest::{Hash, Manifest};

use crate::build::index::{AssetId, BundleId, IndexVec};

pub(crate) struct Packed {
    pub manifest: Manifest,
    pub bundles: IndexVec<BundleId, PackedBundle>,
    pub hashes: IndexVec<AssetId, Hash>,
}

/// One bundle's file.
pub(crate) struct PackedBundle {
    /// Its path from the output folder.
    pub file: String,
    pub state: State,
    /// How many artifacts were first read for it.
    pub files_read: usize,
    pub is_from_shared_cache: bool,
}

pub(crate) enum State {
    /// It was there already.
    Kept(Stamp),
    /// It is written, and waits for the commit at its [`staged_path`].
    Staged,
}

pub(crate) fn staged_path(out: &FolderWriter, bundle: BundleId) -> PathBuf {
    out.staging(&u32::from(bundle).to_string())
}

/// The hash and size of each distinct content of a bundle.
pub(super) type Entries = [(Hash, u64)];
