//! Step 6: cuts parts that are over the size limit, at places that stay put when a file is added.
//!
//! A part's nodes are lined up, dependencies first, so that its pieces form no cycle. Each gap between neighbours has
//! a rank that depends only on those two. Gaps are closed in order of rank wherever the joined piece fits.

use std::cmp::Reverse;

use super::hash::path_hash;
use super::nodes::Nodes;
use super::parts::{Part, part_of};
use super::previous::PreviousLayout;
use crate::build::index::{IndexVec, NodeId};
use crate::build::link::Graph;
use crate::paths::folder;

pub(super) fn cut(
    graph: &Graph<'_>,
    nodes: &Nodes,
    previous: &PreviousLayout<'_>,
    parts: Vec<Part>,
    limit_of: impl Fn(NodeId) -> u64,
) -> Vec<Part> {
    let heights = heights_within_parts(nodes, &parts);
    let path = |node: NodeId| graph.path(nodes.get(node).lead);
    let mut pieces = Vec::with_capacity(parts.len());
    for mut part in parts {
        let limit = limit_of(part.nodes[0]);
        if part.nodes.len() == 1 || part.size(nodes) <= limit {
            pieces.push(part);
            continue;
        }
        let place = |&node: &NodeId| (heights[node], folder(path(node)), nodes.get(node).lead, node);
        let mut line: Vec<_> = part.nodes.iter().map(place).collect();
        // They are in long runs already, which the stable sort makes use of.
        line.sort();
        part.nodes = line.iter().map(|&(.., node)| node).collect();
        let rank = |[(_, from, before, _), (_, to, after, _)]: [_; 2]| {
            (previous.affinity(before, after), Reverse(closeness(from, to)), path_hash(graph.path(after)))
        };
        let mut gaps: Vec<_> = line.windows(2).map(|pair| rank([pair[0], pair[1]])).zip(1..).collect();
        gaps.sort_unstable();
        let sizes = part.nodes.iter().map(|&node| nodes.get(node).size);
        for piece in close_gaps(sizes, gaps.into_iter().map(|(_, gap)| gap), limit) {
            pieces.push(Part { nodes: part.nodes[piece].to_vec(), is_cut: true, ..part });
        }
    }
    pieces
}

/// Gap `i` lies before item `i`.
fn close_gaps(
    sizes: impl Iterator<Item = u64>,
    gaps: impl Iterator<Item = usize>,
    limit: u64,
) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut before = vec![0];
    sizes.for_each(|size| before.push(before[before.len() - 1] + size));
    let count = before.len() - 1;
    // For each open gap, the open gaps on either side of it.
    let mut left: Vec<usize> = (0..=count).map(|gap| gap.saturating_sub(1)).collect();
    let mut right: Vec<usize> = (1..=count + 1).collect();
    for gap in gaps {
        let (start, end) = (left[gap], right[gap]);
        if before[end] - before[start] <= limit {
            (right[start], left[end]) = (end, start);
        }
    }
    let mut start = 0;
    std::iter::from_fn(move || {
        let piece = (start < count).then(|| start..right[start])?;
        start = piece.end;
        Some(piece)
    })
}

/// Edges out of a part do not count, so that a change elsewhere does not reorder it.
fn heights_within_parts(nodes: &Nodes, parts: &[Part]) -> IndexVec<NodeId, u32> {
    let part_of = part_of(nodes, parts);
    let mut heights = IndexVec::from(vec![0; nodes.len()]);
    for (node, child) in nodes.children.pairs() {
        if part_of[node] == part_of[child] {
            heights[node] = heights[node].max(heights[child] + 1);
        }
    }
    heights
}

/// Highest within one folder, and then by how many folders above they share.
fn closeness(a: &str, b: &str) -> usize {
    if a == b { usize::MAX } else { a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count() }
}
