//! What the roots fetch, against what they need. Sidecars count in neither, loose assets count apart, and equal content once.

use baler_manifest::format::Lists;

use super::nodes::Nodes;
use super::parts::Part;
use super::reach::Reach;
use crate::build::cook::Origin;
use crate::build::index::{AssetId, NodeId};
use crate::build::link::Graph;

/// Sums over all roots that have edges.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Figures {
    pub roots: u64,
    pub opens: u64,
    pub needed: u128,
    pub fetched: u128,
    /// The bytes that more than one root needs. They are stored once.
    pub shared: u64,
    /// The bytes of all loose assets, and what they fetch when each is loaded alone.
    loose_needed: u128,
    loose_fetched: u128,
}

impl Figures {
    pub(super) fn measure(graph: &Graph<'_>, nodes: &Nodes, reach: &Reach, parts: &[Part]) -> Self {
        let (mut opens, mut fetched) = (0, 0);
        let (mut loose_needed, mut loose_fetched) = (0, 0);
        for part in parts {
            let loose = part.nodes.iter().filter(|&&node| nodes.is_loose(node)).map(|&node| nodes.get(node).size);
            loose_fetched += loose.clone().count() as u128 * u128::from(part.size(nodes));
            loose_needed += u128::from(loose.sum::<u64>());
            let roots = reach.roots.count_of(part.nodes.iter().copied());
            opens += roots;
            fetched += if roots == 0 { 0 } else { u128::from(roots) * u128::from(weight(graph, nodes, part)) };
        }
        let shared = nodes.ids().filter(|&node| reach.roots.count(node) > 1).map(|node| nodes.get(node).size);
        Self {
            roots: nodes.ids().filter(|&node| nodes.get(node).is_root).count() as u64,
            opens,
            needed: needed(graph, nodes, reach),
            fetched,
            shared: shared.sum(),
            loose_needed,
            loose_fetched,
        }
    }

    /// 1 means that no root fetches a byte that it does not need.
    pub fn over_fetch(&self) -> f64 {
        ratio(self.fetched, self.needed)
    }

    /// The same for loose assets, each of which a game may load alone.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `baler plan` shows it"))]
    pub fn loose_over_fetch(&self) -> f64 {
        ratio(self.loose_fetched, self.loose_needed)
    }

    pub fn opens_per_root(&self) -> f64 {
        self.opens as f64 / self.roots.max(1) as f64
    }
}

fn ratio(fetched: u128, needed: u128) -> f64 {
    if needed == 0 { 1.0 } else { fetched as f64 / needed as f64 }
}

/// The bytes that count when a root opens `part`.
pub(super) fn weight(graph: &Graph<'_>, nodes: &Nodes, part: &Part) -> u64 {
    let assets = part.nodes.iter().flat_map(|&node| counted_assets(graph, nodes, node));
    graph.distinct_size(assets)
}

fn needed(graph: &Graph<'_>, nodes: &Nodes, reach: &Reach) -> u128 {
    let contents = |node: NodeId| counted_assets(graph, nodes, node).map(move |a| (graph.assets[a].content, node));
    let holders = Lists::new(graph.assets.len(), nodes.ids().flat_map(contents));
    let need = |content: AssetId| match holders.row(content) {
        [] => 0,
        &[only] => reach.roots.count(only),
        several => reach.roots.count_of(several.iter().copied()),
    };
    graph.assets.entries().map(|(content, asset)| u128::from(asset.size) * u128::from(need(content))).sum()
}

fn counted_assets<'a>(
    graph: &'a Graph<'_>,
    nodes: &'a Nodes,
    node: NodeId,
) -> impl Iterator<Item = AssetId> + Clone + 'a {
    let assets = if nodes.is_loose(node) { &[] } else { nodes.assets.row(node) };
    // In an engine's own export, the sidecars are the content.
    let is_exported = |asset: AssetId| matches!(graph.artifact(asset).origin, Origin::Exported);
    assets.iter().copied().filter(move |&asset| graph.assets[asset].owner.is_none() || is_exported(asset))
}
