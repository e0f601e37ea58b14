//! Step 1: collapses what must stay together. A node is an asset with its sidecars, a cycle, or identical large files.

use baler_manifest::format::Lists;
use foldhash::HashMap;

use super::pins::Pin;
use crate::build::index::{AssetId, IndexVec, NodeId};
use crate::build::link::Graph;
use crate::engines;
use crate::reach::components;

/// Smaller identical files cost less to repeat than a bundle costs to open.
const MIN_SHARED_DUPLICATE: u64 = 4 << 10;

pub(super) struct Node {
    /// The asset that the node is named after and sorted by.
    pub lead: AssetId,
    /// With sidecars. Equal content counts once, and code that an engine builds in does not count.
    pub size: u64,
    /// Whether it has edges and holds a root. A loose asset is a root too, but no bundle is shaped around it.
    pub is_root: bool,
    pub is_raw: bool,
    pub pin: Pin,
}

/// A graph without cycles, in which every edge leads to a lower number.
pub(super) struct Nodes {
    list: IndexVec<NodeId, Node>,
    pub assets: Lists<NodeId, AssetId>,
    pub children: Lists<NodeId>,
    pub parents: Lists<NodeId>,
}

impl Nodes {
    /// Also says which assets are roots.
    pub fn collapse(graph: &Graph<'_>, pins: &IndexVec<AssetId, Pin>) -> (Self, IndexVec<AssetId, bool>) {
        let assets = graph.assets.ids();
        let components = components(&graph.strong);
        let mut node_of = IndexVec::from(vec![NodeId::default(); graph.assets.len()]);
        let mut count = 0u32;
        let mut new_node = || {
            count += 1;
            NodeId::from(count - 1)
        };

        // Leaves get the lowest numbers, so that joining duplicates keeps the order.
        let mut duplicates = HashMap::default();
        for index in assets.clone().filter(|&index| graph.carrier(index) == index && graph.strong.row(index).is_empty())
        {
            let asset = &graph.assets[index];
            node_of[index] = if asset.size >= MIN_SHARED_DUPLICATE && !graph.is_raw(index) {
                let key = (asset.content, pins[index].group, graph.variant_tags(index));
                *duplicates.entry(key).or_insert_with(&mut new_node)
            } else {
                new_node()
            };
        }
        for component in components.iter().filter(|component| !graph.strong.row(component[0]).is_empty()) {
            let node = new_node();
            component.iter().for_each(|&asset| node_of[asset] = node);
        }
        assets.clone().for_each(|asset| node_of[asset] = node_of[graph.carrier(asset)]);

        let between_nodes = graph.strong.pairs().map(|(from, to)| (node_of[from], node_of[to]));
        let children = Lists::new(count as usize, between_nodes.filter(|(from, to)| from != to));
        let parents = children.reversed(count as usize);
        let members = Lists::new(count as usize, assets.map(|asset| (node_of[asset], asset)));

        let mut is_referred = IndexVec::from(vec![false; graph.assets.len()]);
        graph.strong.pairs().for_each(|(_, to)| is_referred[to] = true);
        let mut roots: IndexVec<AssetId, bool> = (graph.assets.iter().zip(is_referred.iter()))
            .map(|(asset, referred)| asset.owner.is_none() && (asset.is_entry || !referred))
            .collect();
        let has_edges = |asset: AssetId| is_referred[asset] || !graph.strong.row(asset).is_empty();

        let list = (0..count).map(NodeId::from).map(|node| {
            let carriers = members.row(node).iter().copied().filter(|&asset| graph.carrier(asset) == asset);
            let first = carriers.clone().next().unwrap_or_default();
            // A cycle that nothing refers to needs a way in.
            if parents.row(node).is_empty() && has_edges(first) && !carriers.clone().any(|asset| roots[asset]) {
                roots[first] = true;
            }
            let root = carriers.clone().find(|&asset| roots[asset] && has_edges(asset));
            let stage = carriers.map(|asset| pins[asset].stage).max().unwrap_or_default();
            let is_weightless = engines::are_weightless(members.row(node).iter().map(|&asset| graph.path(asset)));
            Node {
                lead: root.unwrap_or(first),
                size: if is_weightless { 0 } else { graph.distinct_size(members.row(node).iter().copied()) },
                is_root: root.is_some(),
                is_raw: graph.is_raw(first),
                pin: Pin { stage, ..pins[first] },
            }
        });
        let list = list.collect();
        (Self { list, assets: members, children, parents }, roots)
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<> {
        self.list.ids()
    }

    pub fn get(&self, node: NodeId) -> &Node {
        &self.list[node]
    }

    pub fn is_loose(&self, node: NodeId) -> bool {
        !self.get(node).is_root && self.parents.row(node).is_empty()
    }

    /// The assets of `nodes`, with their sidecars.
    pub fn assets_of<'a>(&'a self, nodes: &'a [NodeId]) -> impl Iterator<Item = AssetId> + Clone + 'a {
        nodes.iter().flat_map(|&node| self.assets.row(node)).copied()
    }
}
