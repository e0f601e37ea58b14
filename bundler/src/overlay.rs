//! Tells an overlay from a whole game, so that one is never put in the other's place by mistake.

use std::path::Path;

use baler_manifest::Manifest;

use crate::notes::Notes;

/// Whether the build at `out`, which has `manifest`, was built on a base.
pub(crate) fn is_overlay(out: &Path, manifest: &Manifest) -> bool {
    refers_to_base(manifest) || Notes::find(out, manifest).is_some_and(|notes| notes.is_overlay)
}

/// Whether some asset refers to a name that only another build can have.
pub(crate) fn refers_to_base(manifest: &Manifest) -> bool {
    let mut names = manifest.assets().flat_map(|asset| asset.late_dependencies().chain(asset.late_weak_dependencies()));
    names.any(|name| manifest.exact_asset(name).is_none() && manifest.variants(name).len() == 0)
}
