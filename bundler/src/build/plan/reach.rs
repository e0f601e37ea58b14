//! Which roots need each node, and which labels and variant values.

use baler_manifest::format::Number;

use super::nodes::Nodes;
use crate::build::index::NodeId;
use crate::build::link::Graph;
use crate::reach::{Inherited, RunSet, post_order_numbers};

pub(super) struct Reach {
    pub roots: Inherited<NodeId>,
    pub tags: Inherited<NodeId>,
    /// The tags that are labels.
    labels: RunSet,
}

impl Reach {
    pub fn new(graph: &Graph<'_>, nodes: &Nodes) -> Self {
        let numbers = post_order_numbers(&nodes.parents, nodes.ids(), |node| nodes.get(node).is_root);
        let own_tags = |node: NodeId| nodes.assets.row(node).iter().flat_map(|&asset| graph.tags.row(asset)).copied();
        Self {
            roots: Inherited::new(&nodes.parents, |node| numbers[node.index()]),
            tags: Inherited::new(&nodes.parents, own_tags),
            labels: RunSet::of(0..graph.label_count),
        }
    }

    pub fn is_labelled(&self, node: NodeId) -> bool {
        self.tags.set(node).shared_with(&self.labels) > 0
    }
}
