//! Released assets in the order of their release, as a list through the nodes themselves.

use baler_common::internal::Arena;

use super::{Node, NodeId};

#[derive(Clone, Copy)]
pub(super) struct Link {
    older: Option<NodeId>,
    newer: Option<NodeId>,
}

#[derive(Default)]
pub(super) struct Cache {
    oldest: Option<NodeId>,
    newest: Option<NodeId>,
}

impl Cache {
    pub fn oldest(&self) -> Option<NodeId> {
        self.oldest
    }

    pub fn push(&mut self, nodes: &mut Arena<Node>, id: NodeId) {
        let older = self.newest.replace(id);
        nodes[id].link = Some(Link { older, newer: None });
        *link(nodes, older).map_or(&mut self.oldest, |link| &mut link.newer) = Some(id);
    }

    /// Does nothing if the node is not in the list.
    pub fn remove(&mut self, nodes: &mut Arena<Node>, id: NodeId) {
        let Some(Link { older, newer }) = nodes[id].link.take() else { return };
        *link(nodes, older).map_or(&mut self.oldest, |link| &mut link.newer) = newer;
        *link(nodes, newer).map_or(&mut self.newest, |link| &mut link.older) = older;
    }
}

fn link(nodes: &mut Arena<Node>, id: Option<NodeId>) -> Option<&mut Link> {
    nodes[id?].link.as_mut()
}
