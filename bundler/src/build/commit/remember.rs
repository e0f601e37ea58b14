//! Gathers what this build has learnt of the source files, for the next.

use baler_manifest::Hash;
use baler_manifest::format::Number;

use crate::build::cache::Record;
use crate::build::cook::Origin;
use crate::build::link::Graph;
use crate::build::pack::Packed;
use crate::build::read::Sources;
use crate::scan::Scanned;

pub(super) fn records<'a>(
    sources: &'a Sources,
    graph: &Graph<'_>,
    packed: &Packed,
) -> impl ExactSizeIterator<Item = Record<'a, &'a Scanned>> + use<'a> {
    let mut hashes: Vec<Option<Hash>> = vec![None; sources.files.len()];
    for (asset, &hash) in packed.hashes.entries() {
        match graph.artifact(asset).origin {
            Origin::Verbatim(file) => hashes[file.index()] = Some(hash),
            Origin::Cooked(_) | Origin::CookedIn | Origin::Exported | Origin::NotExported => {}
        }
    }
    sources.files.iter().zip(hashes).map(|(source, hash)| {
        let stamp = Some(source.file.stamp).filter(|stamp| stamp.is_settled(sources.started));
        Record::new(&source.file.name, stamp, &source.facts, hash)
    })
}
