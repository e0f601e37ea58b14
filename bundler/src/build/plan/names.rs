//! Gives each bundle a readable name that depends on little else, and that no other has in any letter case.

use std::cmp::Reverse;

use baler_manifest::format::check_name;
use baler_manifest::{BundleKind, fold_case};
use foldhash::HashSet;

use super::nodes::Nodes;
use super::parts::Part;
use super::previous::PreviousLayout;
use super::result::PlannedBundle;
use crate::build::index::{AssetId, BundleId, IndexVec};
use crate::build::link::Graph;
use crate::paths::{folder, without_hashes};

pub(super) fn name(
    graph: &Graph<'_>,
    nodes: &Nodes,
    previous: &PreviousLayout<'_>,
    mut parts: Vec<Part>,
) -> IndexVec<BundleId, PlannedBundle> {
    let lead = |part: &Part| {
        let members = part.nodes.iter().map(|&node| nodes.get(node));
        members.map(|node| (!node.is_root, node.lead)).min().unwrap_or_default().1
    };
    let group = |part: &Part| {
        let group = nodes.get(part.nodes[0]).pin.group.filter(|_| part.kind == BundleKind::Group)?;
        Some(graph.groups[group as usize].name)
    };
    // Where names clash, those that the settings chose win.
    let is_unpinned = |part: &Part| part.kind <= BundleKind::Loose;
    parts.sort_by_cached_key(|part| (is_unpinned(part), part.kind, lead(part)));
    let (pinned, unpinned) = parts.split_at(parts.partition_point(|part| !is_unpinned(part)));

    let mut taken = HashSet::default();
    let mut bundles = Vec::with_capacity(parts.len());
    for parts in [pinned, unpinned] {
        let mut names: Vec<Option<String>> = vec![None; parts.len()];
        for (index, earlier) in claims(nodes, previous, parts) {
            let fits = match (group(&parts[index]), earlier.kind()) {
                (Some(group), BundleKind::Group) => {
                    earlier.name().strip_prefix(group).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                }
                (_, kind) => kind <= BundleKind::Loose && is_unpinned(&parts[index]),
            };
            if fits && names[index].is_none() && taken.insert(fold_case(earlier.name())) {
                names[index] = Some(earlier.name().to_owned());
            }
        }
        for (part, inherited) in parts.iter().zip(names) {
            // A name without the hash is the same in the next release.
            let lasting = |name: &str| graph.is_engine_output.then(|| without_hashes(name)).flatten();
            let mut fresh = choices(part.kind, group(part), graph.path(lead(part)))
                .map(|name| lasting(&name).filter(|it| check_name(it).is_ok()).unwrap_or(name));
            let name = inherited.or_else(|| fresh.find(|name| taken.insert(fold_case(name)))).unwrap_or_default();
            let mut assets: Vec<AssetId> = nodes.assets_of(&part.nodes).collect();
            assets.sort_unstable();
            bundles.push(PlannedBundle {
                name,
                kind: part.kind,
                is_merged: part.is_merged,
                is_cut: part.is_cut,
                assets,
            });
        }
    }
    bundles.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    bundles.into()
}

/// Each part with each earlier bundle that held some of it, those that share most assets first.
fn claims<'a>(
    nodes: &Nodes,
    previous: &PreviousLayout<'a>,
    parts: &[Part],
) -> Vec<(usize, baler_manifest::Bundle<'a>)> {
    let mut claims = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let tally = previous.tally(nodes.assets_of(&part.nodes));
        claims.extend(tally.into_iter().map(|(assets, bundle)| (Reverse(assets), index, bundle)));
    }
    claims.sort_unstable();
    claims.into_iter().filter_map(|(_, index, bundle)| Some((index, previous.bundle(bundle)?))).collect()
}

/// Names for a bundle whose first asset is `path`, best first, without end.
fn choices<'a>(kind: BundleKind, group: Option<&'a str>, path: &'a str) -> impl Iterator<Item = String> + 'a {
    let file = path.rsplit('/').next().unwrap_or(path);
    let stem = &path[..path.len() - file.rfind('.').filter(|&dot| dot > 0).map_or(0, |dot| file.len() - dot)];
    let (best, last) = match (group, kind) {
        (Some(group), _) => ([Some(group), None], format!("{group}/{path}")),
        (_, BundleKind::Raw) => ([None, None], path.to_owned()),
        (_, BundleKind::Loose) if file == path => ([Some("loose"), Some(stem)], path.to_owned()),
        (_, BundleKind::Loose) => ([Some(folder(path)), Some(stem)], path.to_owned()),
        _ => ([Some(stem), None], path.to_owned()),
    };
    let numbered = (1..).map(move |number| if number == 1 { last.clone() } else { format!("{last}~{number}") });
    best.into_iter().flatten().map(str::to_owned).chain(numbered)
}
