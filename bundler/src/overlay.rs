//! Tells an overlay from a whole game, so that one is never put in the other's place by mistake.

use baler_loader::Build;
use baler_manifest::Manifest;

/// Whether it was built on a base.
pub(crate) fn is_overlay(build: &Build) -> bool {
    build.identity().is_overlay || refers_to_base(build.manifest())
}

/// Whether some asset refers to a name that only another build can have.
pub(crate) fn refers_to_base(manifest: &Manifest) -> bool {
    let mut names = manifest.assets().flat_map(|asset| asset.late_dependencies().chain(asset.late_weak_dependencies()));
    names.any(|name| manifest.exact_asset(name).is_none() && manifest.variants(name).len() == 0)
}
