//! Deletes what no kept release needs.

use baler_loader::internal::in_parallel;
use baler_manifest::site::{Kind, Patch};
use foldhash::HashSet;

use super::history::Entry;
use super::{CONNECTIONS, Site};
use crate::Error;

/// What a prune deleted, or would.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pruned {
    /// How many releases stay, in all channels.
    pub releases_kept: usize,
    /// How many files go.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
}

/// If any kept release cannot be read, nothing is deleted.
pub(super) fn prune(site: &Site, keep: usize, deletes: bool) -> Result<Pruned, Error> {
    let (mut pruned, mut needed) = (Pruned::default(), HashSet::default());
    for channel in site.expect_channels()? {
        for entry in site.history(site.newest(&channel)?).take(keep.max(1)) {
            mark(site, &entry?, &mut needed)?;
            pruned.releases_kept += 1;
        }
    }
    // Records go first, so that a prune that is cut short leaves no release without its files.
    for kind in Kind::ALL {
        let mut files = site.remote.list(kind.folder())?;
        files.retain(|file| kind.hash_of(&file.key).is_some() && !needed.contains(&file.key));
        if deletes {
            in_parallel(&files, CONNECTIONS, |file| site.remote.delete(&file.key))?;
        }
        pruned.files += files.len();
        pruned.bytes += files.iter().map(|file| file.size).sum::<u64>();
    }
    Ok(pruned)
}

fn mark(site: &Site, Entry { signed, release }: &Entry, needed: &mut HashSet<String>) -> Result<(), Error> {
    needed.insert(Kind::Release.file(signed.hash()));
    if needed.insert(Kind::Catalogue.file(release.catalogue.hash)) {
        let catalogue = site.catalogue(release)?;
        needed.insert(Kind::Manifest.file(catalogue.manifest.hash));
        needed.extend(catalogue.bundles.iter().map(|bundle| bundle.file()));
    }
    for &(_, patch) in &release.patches {
        let file = Kind::Patch.file(patch.hash);
        // Clients do without a patch that is gone.
        if site.remote.exists(&file)? {
            let files = Patch::files(&site.blob(Kind::Patch, patch)?).map_err(|cause| site.fault(&file, cause))?;
            needed.extend(files.iter().map(|blob| Kind::Patch.file(blob.hash)).chain([file]));
        }
    }
    Ok(())
}
