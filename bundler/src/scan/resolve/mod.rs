//! Turns what the scanners found into edges between files.
//!
//! This runs on every build, even when nothing changed, so a reference that is spelt right costs one look-up and no
//! allocation.

mod engines;
mod ids;
mod index;
mod matches;
mod owners;
mod resolver;
pub(super) mod search;

use std::sync::OnceLock;

use rayon::prelude::*;

use super::Scanned;
use crate::Warning;
use crate::settings::Settings;
use ids::{Ids, UnknownGuids};
pub(crate) use index::Index;
pub(crate) use owners::{imported_files, subject as sidecar_subject};
use resolver::{Project, Resolver};

/// How many files one thread resolves at a time.
const BATCH: usize = 4096;

/// A name that references may lead to. Lists of these are sorted by path, in NFC, and hold no path twice.
pub(crate) struct File<'a> {
    pub path: &'a str,
    pub scanned: Option<&'a Scanned>,
}

/// Pairs of indexes into a list of [`File`]s.
#[derive(Default)]
pub(crate) struct Links {
    /// From referrer to target. Both are owners, never sidecars, and they differ. A pair may repeat.
    pub strong: Vec<(u32, u32)>,
    pub weak: Vec<(u32, u32)>,
    /// From a sidecar or an imported file to its final owner.
    pub owners: Vec<(u32, u32)>,
    pub warnings: Vec<Warning>,
    /// The `[[scanners]]` tables that found a file, or warned of a missing one, by their places in the settings.
    pub matched_rules: foldhash::HashSet<u32>,
}

/// Says what keeps the file at a path out of the build, if it is on the disk.
pub(crate) type WhyAbsent<'a> = dyn Fn(&str) -> Option<String> + Sync + 'a;

pub(crate) fn resolve<'a>(files: &'a [File<'a>], settings: &Settings, why_absent: &WhyAbsent<'_>) -> Links {
    let index = Index::new(files);
    let owners = owners::owners(&index);
    let mut links = Links::default();
    let ids = Ids::collect(&index, &owners, &mut links.warnings);

    let project =
        Project { index: &index, ids: &ids, owners: &owners, settings, why_absent, addresses: OnceLock::new() };
    let resolve_batch = |(batch, files): (usize, &[File<'a>])| {
        let mut resolver = Resolver::new(&project);
        (batch * BATCH..).zip(files).for_each(|(number, file)| resolver.resolve(number as u32, file));
        resolver.finish()
    };
    let batches: Vec<_> = files.par_chunks(BATCH).enumerate().map(resolve_batch).collect();

    links.strong.reserve_exact(batches.iter().map(|(batch, _)| batch.strong.len()).sum());
    let mut unknown = UnknownGuids::default();
    for (batch, guids) in batches {
        links.strong.extend(batch.strong);
        links.weak.extend(batch.weak);
        links.warnings.extend(batch.warnings);
        links.matched_rules.extend(batch.matched_rules);
        unknown.merge(guids);
    }
    links.warnings.extend(unknown.summary(files));
    links.owners = (0..).zip(owners).filter(|(file, owner)| file != owner).collect();
    links
}
