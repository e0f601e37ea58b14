//! Sorts loose assets into the sets that are packed together, and tells which assets are alternatives.

use foldhash::HashMap;

use super::nodes::Nodes;
use super::reach::Reach;
use crate::build::index::NodeId;
use crate::build::link::Graph;
use crate::paths::{extension, folder};
use crate::settings::Strategy;

/// Games ship a file in several formats of one row, and each player loads one of them.
const ALTERNATIVES: [&[&str]; 4] = [
    &["ogg", "oga", "opus", "mp3", "m4a", "aac", "wav", "flac", "caf", "ac3"],
    &["png", "jpg", "jpeg", "webp", "avif", "ktx", "ktx2", "basis", "dds"],
    &["mp4", "m4v", "webm", "ogv", "mov"],
    &["ttf", "otf", "woff", "woff2", "eot"],
];

/// Under `web`, a file of this size costs more to fetch in vain than a request of its own costs.
const ALONE_SIZE: u64 = 16 << 10;
/// Under `web`, the most that a file without a label brings along.
const SMALL_PACK_SIZE: u64 = 64 << 10;

/// Loose assets share a bundle only if these are equal.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Pack<'a> {
    tags: u32,
    /// Such as `@2x.webp`, or empty if it makes no difference.
    ending: &'a str,
    folder: &'a str,
}

pub(super) struct Loose<'a> {
    graph: &'a Graph<'a>,
    nodes: &'a Nodes,
    reach: &'a Reach,
    strategy: Strategy,
    /// The ending of each asset that refers to nothing, and shares its stem and row of [`ALTERNATIVES`] with another.
    alternatives: HashMap<NodeId, &'a str>,
}

impl<'a> Loose<'a> {
    pub fn new(graph: &'a Graph<'a>, nodes: &'a Nodes, reach: &'a Reach, strategy: Strategy) -> Self {
        let path = |node: NodeId| graph.path(nodes.get(node).lead);
        let (mut first_with, mut alternatives) = (HashMap::default(), HashMap::default());
        let leaves = nodes.ids().filter(|&node| nodes.children.row(node).is_empty());
        for (node, medium) in leaves.filter_map(|node| Some((node, medium(path(node))?))) {
            let first = *first_with.entry(medium).or_insert(node);
            if first != node {
                alternatives.extend([first, node].map(|node| (node, &path(node)[medium.0.len()..])));
            }
        }
        Self { graph, nodes, reach, strategy, alternatives }
    }

    /// `None` if the node gets a bundle of its own.
    pub fn pack(&self, node: NodeId) -> Option<Pack<'a>> {
        let (path, tags) = (self.graph.path(self.nodes.get(node).lead), self.reach.tags.id(node));
        let is_alone = self.is_fetched_alone(node);
        // A web game's tools may put each file's hash in its name, so that alternatives share no stem.
        let is_by_type = is_alone || (self.strategy == Strategy::Web && medium(path).is_some());
        let ending = self.alternative(node).unwrap_or(if is_by_type { extension(path) } else { "" });
        if is_alone {
            return (self.nodes.get(node).size < ALONE_SIZE).then_some(Pack { tags, ending, folder: folder(path) });
        }
        (self.strategy != Strategy::PerAsset).then_some(Pack { tags, ending, folder: "" })
    }

    /// Under `web`, the ending of an alternative that an asset refers to. A list of sounds names every format, and a page
    /// requests one of them.
    pub fn listed_alternative(&self, node: NodeId) -> Option<&'a str> {
        self.alternative(node).filter(|_| self.strategy == Strategy::Web && !self.nodes.is_loose(node))
    }

    fn alternative(&self, node: NodeId) -> Option<&'a str> {
        self.alternatives.get(&node).copied()
    }

    /// The size limit of the bundle that holds `node`, where all others have `limit`.
    pub fn limit(&self, node: NodeId, limit: u64) -> u64 {
        let is_packed = self.nodes.is_loose(node) && self.nodes.get(node).pin.group.is_none();
        if is_packed && self.is_fetched_alone(node) { limit.min(SMALL_PACK_SIZE) } else { limit }
    }

    /// `web` takes a label to be loaded whole. Nothing says that other files load together.
    fn is_fetched_alone(&self, node: NodeId) -> bool {
        self.strategy == Strategy::Web && !self.reach.is_labelled(node)
    }
}

/// What a file shares with its alternatives.
fn medium(path: &str) -> Option<(&str, usize)> {
    let extension = extension(path);
    let row = ALTERNATIVES.iter().position(|row| row.iter().any(|format| format.eq_ignore_ascii_case(extension)))?;
    Some((without_scale(&path[..path.len() - extension.len() - 1]), row))
}

/// `stem` without a resolution such as `@2x`.
fn without_scale(stem: &str) -> &str {
    let scaled = stem.strip_suffix('x').and_then(|rest| rest.rsplit_once('@'));
    scaled.filter(|(_, number)| number.parse::<f32>().is_ok()).map_or(stem, |(stem, _)| stem)
}
