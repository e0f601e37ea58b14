//! Every instance lives in one arena, linked into its spawn pool's active or dormant chain.
//!
//! A spawn or despawn takes the instance out and puts it back, which reuses its slot under a new handle. So old handles
//! go stale, and nothing is allocated.

use baler_common::internal::Arena;

use super::Instance;
use super::registry::PrefabId;

pub type Nodes<P> = Arena<Node<P>, P>;

pub struct Node<P> {
    pub object: P,
    pub prefab: PrefabId,
    pub is_active: bool,
    older: Option<Instance<P>>,
    newer: Option<Instance<P>>,
}

impl<P> Node<P> {
    pub fn new(object: P, prefab: PrefabId, is_active: bool) -> Self {
        Self { object, prefab, is_active, older: None, newer: None }
    }
}

/// Instances in the order they joined, any of which can leave in O(1).
pub struct Chain<P> {
    pub oldest: Option<Instance<P>>,
    newest: Option<Instance<P>>,
    pub len: usize,
}

impl<P> Chain<P> {
    pub const fn new() -> Self {
        Self { oldest: None, newest: None, len: 0 }
    }

    /// Stores a node under a reserved handle.
    pub fn push(&mut self, nodes: &mut Nodes<P>, handle: Instance<P>, node: Node<P>) {
        let older = self.newest.replace(handle);
        *older.map_or(&mut self.oldest, |older| &mut nodes[older].newer) = Some(handle);
        assert!(nodes.fill(handle, Node { older, ..node }).is_ok(), "the handle is reserved");
        self.len += 1;
    }

    pub fn take(&mut self, nodes: &mut Nodes<P>, handle: Instance<P>) -> P {
        let Node { object, older, newer, .. } = nodes.remove(handle).expect("it is in this chain");
        *older.map_or(&mut self.oldest, |older| &mut nodes[older].newer) = newer;
        *newer.map_or(&mut self.newest, |newer| &mut nodes[newer].older) = older;
        self.len -= 1;
        object
    }

    pub fn iter<'a>(&self, nodes: &'a Nodes<P>) -> impl Iterator<Item = Instance<P>> + use<'a, P> {
        std::iter::successors(self.oldest, |&handle| nodes[handle].newer)
    }
}
