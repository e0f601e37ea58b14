//! Merges the vertices of a graph for as long as it stays free of cycles.

use baler_manifest::format::Lists;
use petgraph::unionfind::UnionFind;

/// Room between levels, so that lowering a vertex seldom disturbs those below it.
const LEVEL_GAP: i64 = 1 << 20;
/// A merge that takes more edges than this to prove safe is refused.
const MOST_EDGES_TO_VISIT: usize = 20_000;

/// Every edge leads to a lower level. So vertices of one level have no path between them, and are safe to merge.
pub(super) struct Acyclic {
    sets: UnionFind<u32>,
    children: Vec<Vec<u32>>,
    levels: Vec<i64>,
}

impl Acyclic {
    pub fn new(edges: &Lists) -> Self {
        let heights = edges.heights().expect("parts form no cycle");
        Self {
            sets: UnionFind::new(edges.rows()),
            children: (0..edges.rows() as u32).map(|vertex| edges.row(vertex).to_vec()).collect(),
            levels: heights.into_iter().map(|height| i64::from(height) * LEVEL_GAP).collect(),
        }
    }

    /// The vertex that `vertex` has been merged into.
    pub fn find(&mut self, vertex: u32) -> u32 {
        self.sets.find_mut(vertex)
    }

    pub fn level(&self, vertex: u32) -> i64 {
        self.levels[vertex as usize]
    }

    /// Merges two results of [`Self::find`] into one of them, unless a third vertex lies between them.
    pub fn merge(&mut self, a: u32, b: u32) -> Option<u32> {
        let (high, low) = if self.level(a) >= self.level(b) { (a, b) } else { (b, a) };
        if self.level(high) > self.level(low) {
            let mut undo = Vec::new();
            if !self.lower(high, low, &mut undo) {
                undo.into_iter().rev().for_each(|(vertex, level)| self.levels[vertex as usize] = level);
                return None;
            }
        }
        let [mut many, mut few] = [a, b].map(|vertex| std::mem::take(&mut self.children[vertex as usize]));
        if many.len() < few.len() {
            std::mem::swap(&mut many, &mut few);
        }
        many.append(&mut few);
        self.sets.union(a, b);
        let merged = self.find(a);
        self.children[merged as usize] = many;
        Some(merged)
    }

    /// Brings `high` down to the level of `low`, pushing down what is in the way. Fails if that would move `low`.
    fn lower(&mut self, high: u32, low: u32, undo: &mut Vec<(u32, i64)>) -> bool {
        let mut budget = MOST_EDGES_TO_VISIT;
        let mut pending = vec![(high, self.level(low))];
        while let Some((vertex, level)) = pending.pop() {
            if self.level(vertex) <= level {
                continue;
            }
            let children = &mut self.children[vertex as usize];
            let Some(left) = budget.checked_sub(children.len()) else { return false };
            budget = left;
            children.iter_mut().for_each(|child| *child = self.sets.find_mut(*child));
            children.retain(|&child| child != vertex);
            children.sort_unstable();
            children.dedup();
            if vertex != high && children.binary_search(&low).is_ok() {
                return false;
            }
            undo.push((vertex, std::mem::replace(&mut self.levels[vertex as usize], level)));
            pending.extend(children.iter().filter(|&&child| child != low).map(|&child| (child, level - 1)));
        }
        true
    }
}
