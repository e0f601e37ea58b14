//! A part is a set of nodes that is to become a bundle, though it may still be cut or merged.

use baler_manifest::BundleKind;
use baler_manifest::format::Lists;
use foldhash::HashMap;

use super::fold::Classes;
use super::loose::{Loose, Pack};
use super::nodes::Nodes;
use crate::build::index::{IndexVec, NodeId};

#[derive(Clone)]
pub(super) struct Part {
    /// Never empty.
    pub nodes: Vec<NodeId>,
    pub kind: BundleKind,
    pub is_merged: bool,
    pub is_cut: bool,
}

impl Part {
    pub fn size(&self, nodes: &Nodes) -> u64 {
        self.nodes.iter().map(|&node| nodes.get(node).size).sum()
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Place<'a> {
    Class(NodeId),
    /// Those of a class's alternatives that have one ending. They refer to nothing, so they can form no cycle.
    Alternatives(NodeId, &'a str),
    Group(u32),
    Loose(Pack<'a>),
}

/// Makes a part of each class, each group, each raw asset, and each pack of loose nodes.
pub(super) fn gather(nodes: &Nodes, classes: &Classes, loose: &Loose<'_>) -> Vec<Part> {
    let mut places = HashMap::default();
    let mut parts: Vec<Part> = Vec::new();
    for id in nodes.ids() {
        let node = nodes.get(id);
        let (place, kind) = match node.pin.group {
            Some(_) if node.is_raw => (Place::Class(id), BundleKind::Raw),
            Some(group) => (Place::Group(group), BundleKind::Group),
            None if !nodes.is_loose(id) => match loose.listed_alternative(id) {
                Some(ending) => (Place::Alternatives(classes[id], ending), BundleKind::Shared),
                None => (Place::Class(classes[id]), BundleKind::Shared),
            },
            None => match loose.pack(id) {
                Some(pack) => (Place::Loose(pack), BundleKind::Loose),
                None => (Place::Class(id), BundleKind::Root),
            },
        };
        let index = *places.entry(place).or_insert_with(|| {
            parts.push(Part { nodes: Vec::with_capacity(1), kind, is_merged: false, is_cut: false });
            parts.len() - 1
        });
        parts[index].nodes.push(id);
        if kind == BundleKind::Shared && node.is_root {
            parts[index].kind = BundleKind::Root;
        }
    }

    // A part was merged if more than one of its nodes did not fold into a referrer.
    let part_of = part_of(nodes, &parts);
    for (part, index) in parts.iter_mut().zip(0..).filter(|(part, _)| part.kind <= BundleKind::Shared) {
        let is_head = |node: &&NodeId| nodes.parents.row(**node).iter().all(|&parent| part_of[parent] != index);
        part.is_merged = part.nodes.iter().filter(is_head).nth(1).is_some();
    }
    parts
}

/// Each node's index in `parts`.
pub(super) fn part_of(nodes: &Nodes, parts: &[Part]) -> IndexVec<NodeId, u32> {
    let mut part_of = IndexVec::from(vec![0; nodes.len()]);
    for (part, index) in parts.iter().zip(0..) {
        part.nodes.iter().for_each(|&node| part_of[node] = index);
    }
    part_of
}

/// The other parts that each part refers to.
pub(super) fn dependencies(nodes: &Nodes, parts: &[Part]) -> Lists {
    let part_of = part_of(nodes, parts);
    let pairs = nodes.children.pairs().map(|(from, to)| (part_of[from], part_of[to]));
    Lists::new(parts.len(), pairs.filter(|(from, to)| from != to))
}
