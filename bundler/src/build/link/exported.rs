//! What is particular to a build whose content comes from the engine's own export.

use super::catalog::Catalog;
use crate::build::cook::Origin;
use crate::scan::Links;

/// Takes the export's word on what travels together, and drops the references to and from what it left out.
pub(super) fn adjust_links(catalog: &Catalog<'_>, links: &mut Links) {
    let mut owners: foldhash::HashMap<u32, u32> = links.owners.iter().copied().collect();
    let mut is_absent = vec![false; catalog.names.len()];
    for (name, _, artifact) in catalog.artifacts() {
        is_absent[name as usize] = matches!(artifact.origin, Origin::NotExported);
        owners.extend(artifact.owner.and_then(|owner| Some((name, catalog.find(owner)?))));
    }
    // A file that the export holds for its own sake, such as a translation, outlives a source that it dropped.
    owners.retain(|&name, &mut owner| is_absent[name as usize] || !is_absent[owner as usize]);
    let carrier = |name: u32| std::iter::successors(Some(name), |it| owners.get(it).copied()).take(4).last();
    let carrier = |name: u32| carrier(name).unwrap_or(name);
    for edges in [&mut links.strong, &mut links.weak] {
        edges.iter_mut().for_each(|edge| *edge = (carrier(edge.0), carrier(edge.1)));
        edges.retain(|&(from, to)| from != to && !is_absent[from as usize] && !is_absent[to as usize]);
    }
    links.owners = owners.keys().filter(|&&it| !is_absent[it as usize]).map(|&name| (name, carrier(name))).collect();
    links.owners.sort_unstable();
}
