//! Finds the points of a surface that need more precision than the rest: its small details and its open edges.

use std::collections::HashMap;

use super::stream::Stream;

/// A point's spacing is at most this share of its shortest edge, so no triangle collapses.
const EDGE_SHARE: f64 = 0.25;

/// Points are told apart by their coordinates alone. So those that coincide are rounded alike, and stay together.
#[derive(Default)]
pub(super) struct Detail {
    ids: HashMap<[u64; 3], u32>,
    /// By id.
    steps: Vec<f64>,
    edges: Vec<(u32, u32)>,
}

impl Detail {
    /// Returns the id of each of `points`. `corners` are three indices for each triangle.
    pub fn add(&mut self, points: &Stream, corners: &[u32]) -> Vec<u32> {
        let values = points.values();
        let points: Vec<&[f64]> = values.chunks(points.layout.width).collect();
        let ids: Vec<u32> = points.iter().map(|point| self.id(point)).collect();
        for &[a, b, c] in corners.as_chunks().0 {
            for ends in [[a, b], [b, c], [c, a]] {
                let [(from, start), (to, end)] = ends.map(|it| (ids[it as usize], points[it as usize]));
                if from != to {
                    let span = start.iter().zip(end).fold(0.0, |most, (a, b)| (a - b).abs().max(most));
                    self.refine([from, to], EDGE_SHARE * span);
                    self.edges.push((from.min(to), from.max(to)));
                }
            }
        }
        ids
    }

    /// Another mesh may meet this one wherever an edge has only one triangle, even a mesh in another file.
    pub fn refine_open_edges(&mut self, step: f64) {
        let mut edges = std::mem::take(&mut self.edges);
        edges.sort_unstable();
        for run in edges.chunk_by(|a, b| a == b) {
            if let &[(from, to)] = run {
                self.refine([from, to], step);
            }
        }
    }

    pub fn refine(&mut self, ids: impl IntoIterator<Item = u32>, step: f64) {
        ids.into_iter().for_each(|id| self.steps[id as usize] = self.steps[id as usize].min(step));
    }

    /// The widest spacing that a point may be rounded to.
    pub fn step(&self, id: u32) -> f64 {
        self.steps[id as usize]
    }

    fn id(&mut self, point: &[f64]) -> u32 {
        // Adding zero turns -0 into 0.
        let key = std::array::from_fn(|axis| point.get(axis).map_or(0, |it| (it + 0.0).to_bits()));
        *self.ids.entry(key).or_insert_with(|| {
            self.steps.push(f64::INFINITY);
            self.steps.len() as u32 - 1
        })
    }
}
