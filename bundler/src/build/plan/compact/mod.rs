//! Steps 7 and 8: merges parts, least wasted bytes per saved open first, until the allowance for over-fetch is spent.
//!
//! It runs after the cuts and never merges past the size limit, so no allowance goes to a merge that a cut would undo.

mod acyclic;
mod candidates;
mod cluster;
mod merger;

use std::rc::Rc;

use acyclic::Acyclic;
use baler_manifest::BundleKind;
use cluster::Cluster;
use merger::Merger;

use super::figures::{Figures, weight};
use super::nodes::Nodes;
use super::parts::{Part, dependencies};
use super::previous::PreviousLayout;
use super::reach::Reach;
use crate::build::index::{IndexVec, NodeId};
use crate::build::link::Graph;
use crate::settings::{Rules, Strategy};

pub(super) fn merge(
    graph: &Graph<'_>,
    nodes: &Nodes,
    reach: &Reach,
    previous: &PreviousLayout<'_>,
    parts: Vec<Part>,
    rules: Rules,
    stays_apart: impl Fn(NodeId) -> bool,
) -> Vec<Part> {
    let figures = Figures::measure(graph, nodes, reach, &parts);
    let allowed = figures.needed + (figures.needed as f64 * rules.max_over_fetch) as u128;
    let edges = dependencies(nodes, &parts);
    let by_label = (rules.strategy == Strategy::Web).then(|| needed_only_by_labels(nodes, reach));
    let cluster = |part: &Part| Cluster {
        is_movable: matches!(part.kind, BundleKind::Root | BundleKind::Shared) && !stays_apart(part.nodes[0]),
        tags: reach.tags.id(part.nodes[0]),
        loads_by_label: by_label.as_ref().is_some_and(|by_label| by_label[part.nodes[0]]),
        roots: Rc::clone(reach.roots.set(part.nodes[0])),
        root_count: reach.roots.count(part.nodes[0]),
        size: part.size(nodes),
        weight: weight(graph, nodes, part),
        earlier: previous.tally(nodes.assets_of(&part.nodes)).into_iter().max(),
    };
    let mut merger = Merger {
        clusters: parts.iter().map(cluster).collect(),
        graph: Acyclic::new(&edges),
        allowance: allowed.saturating_sub(figures.fetched),
        max_size: rules.max_bundle_size,
    };
    merger.reunite();
    merger.join_labelled();
    merger.merge_cheapest(candidates::pairs(graph, nodes, &parts, &merger.clusters, &edges));
    merger.into_parts(parts)
}

/// A root without a label must not have to fetch a label's bundle for the little that it shares with it.
fn needed_only_by_labels(nodes: &Nodes, reach: &Reach) -> IndexVec<NodeId, bool> {
    let mut only = IndexVec::from(vec![false; nodes.len()]);
    for node in nodes.ids().rev() {
        only[node] = reach.is_labelled(node) && nodes.parents.row(node).iter().all(|&parent| only[parent]);
    }
    only
}
