//! Gathers what this build has learnt of the source files, for the next.

use baler_manifest::Hash;

use crate::build::cache::Record;
use crate::build::cook::Origin;
use crate::build::index::{FileId, IndexVec};
use crate::build::link::Graph;
use crate::build::pack::Packed;
use crate::build::read::Sources;
use crate::scan::Scanned;

pub(super) fn records<'a>(sources: &'a Sources, graph: &Graph<'_>, packed: &Packed) -> Vec<Record<'a, &'a Scanned>> {
    let mut hashes: IndexVec<FileId, Option<Hash>> = vec![None; sources.files.len()].into();
    for (asset, &hash) in packed.hashes.entries() {
        match graph.artifact(asset).origin {
            Origin::Verbatim(file) => hashes[file] = Some(hash),
            Origin::Cooked(_) | Origin::CookedIn | Origin::Exported | Origin::NotExported => {}
        }
    }
    let records = sources.files.entries().map(|(id, source)| {
        let stamp = Some(source.file.stamp).filter(|stamp| stamp.is_settled(sources.started));
        Record::new(&source.file.name, stamp, &source.facts, hashes[id])
    });
    records.collect()
}
