//! Steps 2 to 5: puts each node in a class, which is named by one of its nodes. Pins and loose nodes are placed later.

use baler_manifest::format::{Lists, Number};
use foldhash::HashMap;

use super::nodes::Nodes;
use super::reach::Reach;
use crate::build::index::{IndexVec, NodeId};
use crate::reach::{RunSet, post_order_numbers};

pub(super) type Classes = IndexVec<NodeId, NodeId>;

pub(super) fn apart(nodes: &Nodes) -> Classes {
    nodes.ids().collect()
}

/// Steps 2 to 5 at once. A folded node has its referrer's roots, and bundles with identical dependents have equal
/// roots, so step 5 joins all that the steps before it would.
///
/// Roots, tags and stage only grow along an edge, so the classes form no cycle.
pub(super) fn by_roots(nodes: &Nodes, reach: &Reach) -> Classes {
    let mut classes = HashMap::default();
    let key = |node: NodeId| (reach.roots.id(node), reach.tags.id(node), nodes.get(node).pin.stage);
    let is_free = |node: NodeId| nodes.get(node).pin.group.is_none() && !nodes.is_loose(node);
    nodes.ids().map(|node| if is_free(node) { *classes.entry(key(node)).or_insert(node) } else { node }).collect()
}

/// Steps 2 to 4.
pub(super) fn by_in_degree(nodes: &Nodes, reach: &Reach) -> Classes {
    let children = without_implied_edges(nodes);
    let parents = children.reversed(children.rows());
    let is_pinned = |node: NodeId| nodes.get(node).pin.group.is_some();
    let may_move = |node: NodeId| !nodes.get(node).is_root && !is_pinned(node) && !nodes.is_loose(node);
    let needs = |node: NodeId| (reach.tags.id(node), nodes.get(node).pin.stage);

    let mut classes = apart(nodes);
    for node in nodes.ids().rev().filter(|&node| may_move(node)) {
        if let &[parent] = parents.row(node)
            && !is_pinned(parent)
            && needs(parent) == needs(node)
        {
            classes[node] = classes[parent];
        }
    }

    let between = children.pairs().map(|(from, to)| (classes[from], classes[to]));
    let dependencies = Lists::new(classes.len(), between.filter(|(from, to)| from != to));
    let dependents = dependencies.reversed(classes.len());
    let mut alike = HashMap::default();
    let merge = |class: NodeId| {
        let key = (dependents.row(class), dependencies.row(class), needs(class));
        if may_move(class) && classes[class] == class { *alike.entry(key).or_insert(class) } else { class }
    };
    let merged: Classes = nodes.ids().map(merge).collect();
    classes.iter().map(|&class| merged[class]).collect()
}

/// Step 2. Only an edge to a node with several referrers can be implied, so only those nodes are tracked.
fn without_implied_edges(nodes: &Nodes) -> Lists<NodeId> {
    let numbers = post_order_numbers(&nodes.children, nodes.ids().rev(), |node| nodes.parents.row(node).len() > 1);
    let mut below = IndexVec::from(vec![RunSet::default(); nodes.len()]);
    let mut kept = Vec::new();
    for node in nodes.ids() {
        let children = nodes.children.row(node);
        let deeper = RunSet::union_of(&children.iter().map(|&child| &below[child]).collect::<Vec<_>>());
        for &child in children {
            if numbers[child.index()].is_none_or(|number| !deeper.contains(number)) {
                kept.push((node, child));
            }
            if nodes.parents.row(child).last() == Some(&node) {
                below[child] = RunSet::default();
            }
        }
        if !nodes.parents.row(node).is_empty() {
            below[node] = deeper.union(&RunSet::of(children.iter().filter_map(|&c| numbers[c.index()])));
        }
    }
    Lists::new(nodes.len(), kept.iter().copied())
}
