//! What lies above each node of a graph without cycles, for all nodes at once and without a walk from each.

use std::marker::PhantomData;
use std::rc::Rc;

use baler_manifest::format::{Lists, Number};
use foldhash::HashMap;

use super::run_set::RunSet;

/// For each node, a set of its own numbers and those of all nodes above it. Equal sets are one, with one id.
pub(crate) struct Inherited<N = u32> {
    ids: Vec<u32>,
    sets: Vec<(Rc<RunSet>, u64)>,
    node: PhantomData<N>,
}

impl<N: Number> Inherited<N> {
    /// Each node's `parents` have higher numbers than it has.
    pub fn new<I: IntoIterator<Item = u32>>(parents: &Lists<N>, own: impl Fn(N) -> I) -> Self {
        let mut sets = vec![(Rc::new(RunSet::default()), 0)];
        let mut known: HashMap<Rc<RunSet>, u32> = HashMap::from_iter([(Rc::default(), 0)]);
        let mut ids = vec![0; parents.rows()];
        let mut above = Vec::new();
        for node in (0..parents.rows() as u32).rev().map(N::from) {
            above.clear();
            above.extend(parents.row(node).iter().map(|&parent| ids[parent.index()]).filter(|&id| id != 0));
            above.sort_unstable();
            above.dedup();
            let own = RunSet::of(own(node));
            ids[node.index()] = if above.len() <= 1 && own == RunSet::default() {
                above.first().copied().unwrap_or(0)
            } else {
                let all: Vec<&RunSet> = above.iter().map(|&id| &*sets[id as usize].0).chain([&own]).collect();
                *known.entry(Rc::new(RunSet::union_of(&all).shrunk())).or_insert_with_key(|set| {
                    sets.push((Rc::clone(set), set.len()));
                    sets.len() as u32 - 1
                })
            };
        }
        Self { ids, sets, node: PhantomData }
    }

    pub fn id(&self, node: N) -> u32 {
        self.ids[node.index()]
    }

    pub fn set(&self, node: N) -> &Rc<RunSet> {
        &self.sets[self.id(node) as usize].0
    }

    pub fn count(&self, node: N) -> u64 {
        self.sets[self.id(node) as usize].1
    }

    /// The size of the union of the sets of `nodes`.
    pub fn count_of(&self, nodes: impl Iterator<Item = N>) -> u64 {
        match self.distinct_ids(nodes)[..] {
            [only] => self.sets[only as usize].1,
            ref ids => self.union(ids).len(),
        }
    }

    /// For each number below `numbers`, the sum of the weights of the `groups` of nodes that inherit it.
    pub fn sums<const K: usize>(
        &self,
        numbers: usize,
        groups: &Lists<u32, N>,
        weight: impl Fn(u32) -> [u64; K],
    ) -> Vec<[u64; K]> {
        let mut tally = super::run_set::Tally::new(numbers);
        let mut by_id = vec![[0; K]; self.sets.len()];
        for group in 0..groups.rows() as u32 {
            match self.distinct_ids(groups.row(group).iter().copied())[..] {
                [] => {}
                [only] => by_id[only as usize].iter_mut().zip(weight(group)).for_each(|(sum, more)| *sum += more),
                ref ids => tally.add(&self.union(ids), weight(group)),
            }
        }
        self.sets.iter().zip(by_id).for_each(|((set, _), weight)| tally.add(set, weight));
        tally.finish()
    }

    fn distinct_ids(&self, nodes: impl Iterator<Item = N>) -> Vec<u32> {
        let mut ids: Vec<u32> = nodes.map(|node| self.id(node)).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    fn union(&self, ids: &[u32]) -> RunSet {
        RunSet::union_of(&ids.iter().map(|&id| &*self.sets[id as usize].0).collect::<Vec<_>>())
    }
}
