//! The resident assets, and the counts that keep them.
//!
//! What stays true:
//! - A node's edges never change. When a name comes to mean something else, its node goes *stale*: it lives on for its
//!   holders, and the next load makes a new one.
//! - A cycle has one count, kept by its leader: its holders, plus the edges into it from nodes whose count is not zero.
//!   So holding or releasing touches only the nodes whose count leaves or reaches zero.
//! - A node whose count is zero is in the cache, ahead of all that it needs, or it is freed.

mod bundle_order;
mod bundles;
mod cache;
mod cycles;
mod insert;

use std::panic::Location;
use std::sync::Arc;

use baler_common::Handle;
use baler_common::internal::Arena;
pub(crate) use bundle_order::BundleOrder;
pub(crate) use bundles::{BundleFile, BundleId, Bundles};
use cache::Cache;

use super::changes::same;
use super::content::{ByPath, Content};
use super::events::{Event, EventStream};
use super::garbage::{Garbage, Item};
use super::view::{MountId, View};
use crate::build::Reading;
use crate::trace::Record;

/// Names a request that waits for a node.
pub(crate) type TicketId = Handle<TicketKey>;
pub(crate) enum TicketKey {}

pub(crate) type NodeId = Handle<Node>;
/// Where in the game's code a holder was made.
pub(crate) type Site = &'static Location<'static>;

/// What a holder keeps resident.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Asset(NodeId),
    Bundle(BundleId),
}

pub(crate) struct Node {
    pub content: Arc<Content>,
    pub size: u64,
    /// What decoders say that its values take.
    pub value_size: u64,
    pub bundle: BundleId,
    pub needs: Vec<NodeId>,
    /// Greater than that of all that it needs, cycles apart.
    pub order: u64,
    pub read: Read,
    pub bytes_read: u64,
    /// Requests that wait for its read. Some may have ended.
    pub watchers: Vec<TicketId>,
    /// It and all that it needs are read.
    pub complete: bool,
    /// The game's latest mark when it was first asked for.
    pub mark: Option<Arc<str>>,
    mount: MountId,
    leader: NodeId,
    next_in_cycle: Option<NodeId>,
    last_walk: u64,
    // Only a leader's are used:
    count: usize,
    stale: bool,
    link: Option<cache::Link>,
}

pub(crate) enum Read {
    /// Not begun, or between two steps.
    Waiting(Option<Box<Reading>>),
    /// Its source has to fetch something first.
    Parked(Option<Box<Reading>>),
    Busy,
    Done,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub nodes: Arena<Node>,
    pub bundles: Bundles,
    pub garbage: Garbage,
    pub events: EventStream,
    /// By target and the address of the site.
    pub holders: foldhash::HashMap<(Target, usize), (Site, usize)>,
    pub budget: u64,
    bytes: u64,
    /// The nodes that are not stale.
    by_path: foldhash::HashMap<ByPath, NodeId>,
    cache: Cache,
    /// Always has room for every node, so that holding and releasing allocate nothing.
    stack: Vec<NodeId>,
    clock: u64,
}

impl Graph {
    pub fn find(&self, path: &str) -> Option<NodeId> {
        self.by_path.get(path).copied()
    }

    /// The count of the node's cycle.
    pub fn count(&self, id: NodeId) -> usize {
        self.leader(id).count
    }

    pub fn is_stale(&self, id: NodeId) -> bool {
        self.leader(id).stale
    }

    pub fn hold(&mut self, target: Target, site: Site) {
        self.holders.entry((target, std::ptr::from_ref(site).addr())).or_insert((site, 0)).1 += 1;
        match target {
            Target::Bundle(id) => self.bundles.hold(id),
            Target::Asset(id) => {
                self.events.trace(|| Record::Hold(self.nodes[id].content.path().into(), site.to_string().into()));
                self.raise(id);
                while let Some(leader) = self.stack.pop() {
                    self.cache.remove(&mut self.nodes, leader);
                    self.for_each_outside_need(leader, Self::raise);
                }
            }
        }
    }

    /// Lowers counts. The caller ends a run of these with [`Self::trim`].
    pub fn release(&mut self, target: Target, site: Site) {
        let key = (target, std::ptr::from_ref(site).addr());
        match self.holders.get_mut(&key) {
            Some((_, count @ 2..)) => *count -= 1,
            _ => drop(self.holders.remove(&key)),
        }
        match target {
            Target::Bundle(id) => self.bundles.release(id, &mut self.garbage),
            Target::Asset(id) => {
                self.events.trace(|| Record::Release(self.nodes[id].content.path().into(), site.to_string().into()));
                self.lower(id);
                while let Some(leader) = self.stack.pop() {
                    self.for_each_outside_need(leader, Self::lower);
                    let node = &self.nodes[leader];
                    if self.budget > 0 && node.complete && !node.stale {
                        self.cache.push(&mut self.nodes, leader);
                    } else {
                        self.free(leader);
                    }
                }
            }
        }
    }

    /// Adds a new value's size to an asset, if that is still resident.
    pub fn count_value(&mut self, id: NodeId, size: u64) {
        if let Some(node) = self.nodes.get_mut(id) {
            node.value_size += size;
            self.bytes += size;
            self.trim();
        }
    }

    /// Frees released assets, least recently used first, until all fits the budget.
    pub fn trim(&mut self) {
        while let Some(oldest) = self.cache.oldest().filter(|_| self.bytes > self.budget || self.budget == 0) {
            self.free(oldest);
        }
        self.bundles.report_closed(&mut self.events);
    }

    /// The nodes that `roots` lead to through nodes that pass `enter`.
    pub fn walk(&mut self, roots: &[NodeId], enter: impl Fn(&Node) -> bool) -> Vec<NodeId> {
        self.clock += 1;
        let mut found = Vec::new();
        let visit = |nodes: &mut Arena<Node>, found: &mut Vec<NodeId>, id: NodeId| {
            let node = &mut nodes[id];
            if std::mem::replace(&mut node.last_walk, self.clock) != self.clock && enter(node) {
                found.push(id);
            }
        };
        roots.iter().for_each(|&root| visit(&mut self.nodes, &mut found, root));
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            for edge in 0..self.nodes[id].needs.len() {
                let need = self.nodes[id].needs[edge];
                visit(&mut self.nodes, &mut found, need);
            }
            next += 1;
        }
        found
    }

    /// Marks as stale each node that a load in `view` would not arrive at. The others stay shared.
    pub fn revalidate(&mut self, view: &View) {
        self.bundles.forget_spare(&mut self.garbage);
        let mut ids: Vec<NodeId> = self.by_path.values().copied().collect();
        ids.sort_unstable_by_key(|&id| self.nodes[id].order);
        for &id in &ids {
            if !self.is_current(&self.nodes[id], view) {
                let leader = self.nodes[id].leader;
                self.nodes[leader].stale = true;
            }
        }
        ids.retain(|&id| self.is_stale(id));
        for &id in &ids {
            self.by_path.remove(self.nodes[id].content.path());
        }
        for &id in ids.iter().rev() {
            if self.nodes.get(id).is_some_and(|node| node.link.is_some()) {
                self.free(id);
            }
        }
        self.trim();
    }

    fn is_current(&self, node: &Node, view: &View) -> bool {
        let Some(now) = view.at_path(node.content.path()) else { return false };
        let needs = view.needs(now).map(|need| need.ok().map(|need| need.asset.path()));
        now.mount.id == node.mount
            && same(node.content.asset(), now.asset)
            && needs.eq(node.needs.iter().map(|&need| Some(self.nodes[need].content.path())))
            && !node.needs.iter().any(|&need| self.is_stale(need))
    }

    fn leader(&self, id: NodeId) -> &Node {
        &self.nodes[self.nodes[id].leader]
    }

    fn raise(&mut self, id: NodeId) {
        let leader = self.nodes[id].leader;
        self.nodes[leader].count += 1;
        if self.nodes[leader].count == 1 {
            self.stack.push(leader);
        }
    }

    fn lower(&mut self, id: NodeId) {
        let leader = self.nodes[id].leader;
        self.nodes[leader].count -= 1;
        if self.nodes[leader].count == 0 {
            self.stack.push(leader);
        }
    }

    fn for_each_outside_need(&mut self, leader: NodeId, visit: fn(&mut Self, NodeId)) {
        let mut member = Some(leader);
        while let Some(id) = member {
            for edge in 0..self.nodes[id].needs.len() {
                let need = self.nodes[id].needs[edge];
                if self.nodes[need].leader != leader {
                    visit(self, need);
                }
            }
            member = self.nodes[id].next_in_cycle;
        }
    }

    fn free(&mut self, leader: NodeId) {
        self.cache.remove(&mut self.nodes, leader);
        let stale = self.nodes[leader].stale;
        let members = std::iter::successors(Some(leader), |&id| self.nodes[id].next_in_cycle);
        self.bundles.note_edges(&self.nodes, members);
        let mut member = Some(leader);
        while let Some(node) = member.and_then(|id| self.nodes.remove(id)) {
            if !stale {
                self.by_path.remove(node.content.path());
            }
            self.bytes -= node.size + node.value_size;
            match node.read {
                Read::Waiting(Some(reading)) | Read::Parked(Some(reading)) => {
                    self.garbage.push(Item::Other(reading), 0)
                }
                Read::Done => {
                    self.events.emit(|| Event::AssetFreed(node.content.path().to_owned()));
                    self.events.trace(|| Record::Free(node.content.path().into()));
                }
                _ => {}
            }
            self.garbage.push(Item::Asset(node.content), node.bytes_read + node.value_size);
            self.bundles.release(node.bundle, &mut self.garbage);
            member = node.next_in_cycle;
        }
    }
}
