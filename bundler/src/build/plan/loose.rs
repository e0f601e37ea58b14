//! Sorts loose assets into the sets that are packed together, and tells which assets are alternatives.

use foldhash::HashMap;

use super::nodes::Nodes;
use super::reach::Reach;
use crate::build::index::NodeId;
use crate::build::link::Graph;
use crate::paths::{extension, file_name, folder};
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
    /// Of the assets that refer to nothing, how many there are of each stem and row of [`ALTERNATIVES`].
    forms: HashMap<(&'a str, usize), u32>,
}

impl<'a> Loose<'a> {
    pub fn new(graph: &'a Graph<'a>, nodes: &'a Nodes, reach: &'a Reach, strategy: Strategy) -> Self {
        let mut forms = HashMap::default();
        let paths = nodes
            .ids()
            .filter(|&node| nodes.children.row(node).is_empty())
            .map(|node| graph.path(nodes.get(node).lead));
        paths.filter_map(medium).for_each(|medium| *forms.entry(medium).or_default() += 1);
        Self { graph, nodes, reach, strategy, forms }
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
        let path = self.graph.path(self.nodes.get(node).lead);
        let medium = medium(path).filter(|_| self.nodes.children.row(node).is_empty())?;
        (self.forms[&medium] > 1).then(|| &path[medium.0.len()..])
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
    let has_format = |row: &&[&str]| row.iter().any(|format| format.eq_ignore_ascii_case(extension(path)));
    Some((stem(path), ALTERNATIVES.iter().position(has_format)?))
}

/// The path without its extension, and without a resolution such as `@2x`.
fn stem(path: &str) -> &str {
    let name = file_name(path);
    let end = name.rfind('.').unwrap_or(name.len());
    let is_scale = |text: &str| text.strip_suffix('x').is_some_and(|number| number.parse::<f32>().is_ok());
    let end = name[..end].rsplit_once('@').filter(|(_, scale)| is_scale(scale)).map_or(end, |(stem, _)| stem.len());
    &path[..path.len() - name.len() + end]
}
