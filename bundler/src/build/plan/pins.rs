//! Settles what groups hold, so that they form no cycle with other bundles.

use std::collections::VecDeque;

use baler_manifest::format::Lists;

use crate::Error;
use crate::build::index::{AssetId, IndexVec};
use crate::build::link::Graph;
use crate::reach::components;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Pin {
    pub group: Option<u32>,
    /// The most pinned bundles on any path down to the asset. Assets join only within a stage, so what a pinned asset
    /// refers to never joins a bundle that depends on its group.
    pub stage: u32,
}

/// Each asset's pin. An unpinned asset between two members of a group joins that group.
pub(super) fn settle(graph: &Graph<'_>) -> Result<IndexVec<AssetId, Pin>, Error> {
    let count = graph.assets.len();
    if graph.groups.is_empty() {
        return Ok(vec![Pin::default(); count].into());
    }
    // Each group is one vertex, numbered after the assets. A raw asset stays a vertex of its own.
    let vertex = |asset: AssetId| match graph.assets[asset].group {
        Some(group) if !graph.is_raw(asset) => count as u32 + group,
        _ => asset.into(),
    };
    let group_of = |vertex: u32| match graph.assets.get(vertex as usize) {
        Some(asset) => asset.group,
        None => Some(vertex - count as u32),
    };
    let pairs = graph.strong.pairs().map(|(from, to)| (vertex(from), vertex(to)));
    let edges = Lists::new(count + graph.groups.len(), pairs.filter(|(from, to)| from != to));

    let mut pins: Vec<Pin> = (0..edges.rows() as u32).map(|v| Pin { group: group_of(v), stage: 0 }).collect();
    for component in components(&edges).iter().rev() {
        let pinned: Vec<u32> = component.iter().copied().filter(|&v| group_of(v).is_some()).collect();
        match pinned[..] {
            [first, second, ..] => return Err(forced_cycle(graph, &vertex, first, second)),
            [raw] if component.len() > 1 && (raw as usize) < count => {
                return Err(forced_cycle(graph, &vertex, raw, raw));
            }
            _ => {}
        }
        let stage = component.iter().map(|&v| pins[v as usize].stage).max().unwrap_or(0);
        let pin = Pin { group: pinned.first().and_then(|&v| group_of(v)), stage };
        for &target in component.iter().flat_map(|&v| edges.row(v)) {
            pins[target as usize].stage = pins[target as usize].stage.max(stage + u32::from(pin.group.is_some()));
        }
        component.iter().for_each(|&v| pins[v as usize] = pin);
    }
    Ok(graph.assets.ids().map(|asset| pins[vertex(asset) as usize]).collect())
}

/// Shows a way from one pinned vertex to another, and back.
fn forced_cycle(graph: &Graph<'_>, vertex: &impl Fn(AssetId) -> u32, from: u32, to: u32) -> Error {
    let mut edges = shortest_path(graph, vertex, from, to);
    if from != to {
        edges.extend(shortest_path(graph, vertex, to, from));
    }
    let describe = |asset: AssetId| match graph.assets[asset].group {
        Some(group) => format!("`{}` (group `{}`)", graph.path(asset), graph.groups[group as usize].name),
        None => format!("`{}`", graph.path(asset)),
    };
    let mut path = String::new();
    let mut last = None;
    for (referrer, target) in edges {
        if last != Some(referrer) {
            path += if last.is_some() { ", and " } else { "" };
            path += &describe(referrer);
        }
        path += &format!(" -> {}", describe(target));
        last = Some(target);
    }
    Error::PinnedCycle { path }
}

/// The references, between assets, on a shortest path between two vertices.
fn shortest_path(graph: &Graph<'_>, vertex: &impl Fn(AssetId) -> u32, from: u32, to: u32) -> Vec<(AssetId, AssetId)> {
    let vertices = graph.assets.len() + graph.groups.len();
    let members = Lists::new(vertices, graph.assets.ids().map(|asset| (vertex(asset), asset)));
    let mut arrival: Vec<Option<(AssetId, AssetId)>> = vec![None; vertices];
    let mut queue = VecDeque::from([from]);
    while let Some(here) = queue.pop_front() {
        for &referrer in members.row(here) {
            for &target in graph.strong.row(referrer) {
                if vertex(target) != here && arrival[vertex(target) as usize].is_none() {
                    arrival[vertex(target) as usize] = Some((referrer, target));
                    queue.push_back(vertex(target));
                }
            }
        }
    }
    let step_back =
        |&(referrer, _): &(AssetId, AssetId)| arrival[vertex(referrer) as usize].filter(|_| vertex(referrer) != from);
    let mut path: Vec<(AssetId, AssetId)> = std::iter::successors(arrival[to as usize], step_back).collect();
    path.reverse();
    path
}
