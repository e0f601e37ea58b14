//! Picks the pairs of parts that are worth pricing, in place of all pairs.
//!
//! A merge is cheap when two parts have nearly the same roots. Under a random order of the roots, such parts most
//! likely have the same first root (MinHash), so sorting by it brings them together. A part's dependencies and
//! dependents are tried too, since they share roots however unlike their numbers are.

use baler_manifest::format::Lists;

use super::cluster::Cluster;
use crate::build::index::{IndexVec, NodeId};
use crate::build::link::Graph;
use crate::build::plan::hash::{mix, path_hash};
use crate::build::plan::nodes::Nodes;
use crate::build::plan::parts::Part;

/// Small projects get nearly all pairs; large ones get a few for each part.
const PAIR_BUDGET: usize = 500_000;

pub(super) fn pairs(
    graph: &Graph<'_>,
    nodes: &Nodes,
    parts: &[Part],
    clusters: &[Cluster],
    dependencies: &Lists,
) -> Vec<(u32, u32)> {
    let movable: Vec<u32> = (0..parts.len() as u32).filter(|&part| clusters[part as usize].is_movable).collect();
    let effort = (PAIR_BUDGET / movable.len().max(1)).isqrt().clamp(2, 16);

    let dependents = dependencies.reversed(parts.len());
    let with_neighbours = |&part: &u32| {
        let neighbours = [dependencies, &dependents].map(|edges| edges.row(part).iter().take(effort));
        neighbours.into_iter().flatten().map(move |&other| (part, other))
    };
    let mut pairs: Vec<(u32, u32)> = movable.iter().flat_map(with_neighbours).collect();
    for order in 0..effort as u64 {
        let first_roots = first_roots(graph, nodes, order);
        let key = |&part: &u32| {
            let cluster = &clusters[part as usize];
            let first_root = first_roots[parts[part as usize].nodes[0]];
            // Alternately beside parts with as many roots, and beside parts as light.
            let likeness = if order % 2 == 0 { cluster.root_count } else { cluster.weight };
            ((cluster.tags, first_root), likeness, cluster.weight, part)
        };
        let mut sorted: Vec<_> = movable.iter().map(key).collect();
        sorted.sort_unstable();
        for bucket in sorted.chunk_by(|a, b| a.0 == b.0) {
            for (index, entry) in bucket.iter().enumerate() {
                pairs.extend(bucket[index + 1..].iter().take(effort).map(|other| (entry.3, other.3)));
            }
        }
    }
    pairs.iter_mut().for_each(|pair| *pair = (pair.0.min(pair.1), pair.0.max(pair.1)));
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// For each node, the least of its roots in the random order with this number.
fn first_roots(graph: &Graph<'_>, nodes: &Nodes, order: u64) -> IndexVec<NodeId, u64> {
    let mut least = IndexVec::from(vec![u64::MAX; nodes.len()]);
    for id in nodes.ids().rev() {
        let node = nodes.get(id);
        let own = node.is_root.then(|| mix(path_hash(graph.path(node.lead)) ^ order));
        let inherited = nodes.parents.row(id).iter().map(|&parent| least[parent]);
        least[id] = inherited.chain(own).min().unwrap_or(u64::MAX);
    }
    least
}
