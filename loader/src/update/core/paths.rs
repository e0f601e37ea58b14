//! Where an install keeps its state. It is an output folder, with these files added.

use baler_manifest::Hash;

/// All that has been selected.
pub(crate) const SELECTION: &str = ".baler/selection";
/// The random number that decides whether this install is in a staged rollout.
pub(crate) const ROLLOUT: &str = ".baler/rollout";
/// Which release last worked, and which have failed to start.
pub(crate) const STARTS: &str = ".baler/starts";
/// That record's next content, while it is written.
pub(crate) const NEXT_STARTS: &str = ".baler/starts.next";
/// The manifest of an unfinished update, whose bundles are kept for it to resume.
pub(crate) const PENDING: &str = ".baler/pending";
/// For each manifest, its release and perhaps its catalogue, to fetch more of it.
pub(crate) const RELEASES: &str = ".baler/releases";
/// Unfinished files of updates.
pub(crate) const DOWNLOADS: &str = ".baler/downloads";
/// Unfinished files of bundles that a load is waiting for.
pub(crate) const DEMAND: &str = ".baler/demand";
/// What a patch has made, until it is in bundles. A chain adds an ending for each of its files.
pub(crate) const PATCHED: &str = ".baler/staging/patched";

pub(crate) fn release(manifest: Hash) -> String {
    format!("{RELEASES}/{manifest}.release")
}

pub(crate) fn catalogue(manifest: Hash) -> String {
    format!("{RELEASES}/{manifest}.catalogue")
}
