//! Merges clusters, cheapest first, while the allowance for over-fetch lasts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use super::acyclic::Acyclic;
use super::cluster::Cluster;
use crate::build::plan::parts::Part;
use crate::reach::RunSet;

#[derive(Clone, Copy)]
struct Price {
    wasted_bytes: u128,
    saved_opens: u64,
}

impl Price {
    /// Sorts as the ratio does, since positive floats sort as their bits do.
    fn per_open(self) -> Option<u32> {
        (self.saved_opens > 0).then(|| (self.wasted_bytes as f32 / self.saved_opens as f32).to_bits())
    }
}

pub(super) struct Merger {
    pub clusters: Vec<Cluster>,
    pub graph: Acyclic,
    /// The bytes that roots may still fetch in vain.
    pub allowance: u128,
    pub max_size: u64,
}

impl Merger {
    /// Puts back together what one earlier bundle held, starting where that keeps most assets for least waste.
    pub fn reunite(&mut self) {
        let placed = self.clusters.iter().zip(0..).filter(|(cluster, _)| cluster.is_movable);
        let mut placed: Vec<(u32, i64, u32)> =
            placed.filter_map(|(cluster, part)| Some((cluster.earlier?.1, self.graph.level(part), part))).collect();
        placed.sort_unstable();
        let mut families: Vec<Vec<u32>> =
            placed.chunk_by(|a, b| a.0 == b.0).map(|family| family.iter().map(|member| member.2).collect()).collect();
        families.sort_by_cached_key(|family| self.waste_per_kept_asset(family));

        for family in families {
            // Dependencies come first, so that no member is left between two that have merged.
            let mut reunited: Vec<u32> = Vec::new();
            for part in family {
                let joined = reunited.iter_mut().take(8).any(|earlier| {
                    let merged = self.price(*earlier, part).and_then(|price| self.merge(*earlier, part, price));
                    merged.map(|merged| *earlier = merged).is_some()
                });
                reunited.extend((!joined).then_some(part));
            }
            // Only the largest keeps the bundle's name. The others move whatever happens, so they are free to merge.
            reunited.sort_by_key(|&part| Reverse(self.clusters[part as usize].earlier));
            reunited.iter().skip(1).for_each(|&part| self.clusters[part as usize].earlier = None);
        }
    }

    fn waste_per_kept_asset(&self, family: &[u32]) -> u128 {
        let members = family.iter().map(|&part| &self.clusters[part as usize]);
        let roots = RunSet::union_of(&members.clone().map(|member| &*member.roots).collect::<Vec<_>>()).len();
        let waste = members.clone().map(|member| u128::from(member.weight) * u128::from(roots - member.root_count));
        let assets = members.filter_map(|member| member.earlier).map(|earlier| earlier.0);
        let kept = assets.clone().sum::<usize>() - assets.max().unwrap_or(0);
        waste.sum::<u128>() / kept.max(1) as u128
    }

    /// Fills bundles with what the same labels need, dependencies first.
    pub fn join_labelled(&mut self) {
        let labelled =
            self.clusters.iter().zip(0..).filter(|(cluster, _)| cluster.is_movable && cluster.loads_by_label);
        let mut labelled: Vec<(u32, i64, u32)> =
            labelled.map(|(cluster, part)| (cluster.tags, self.graph.level(part), part)).collect();
        labelled.sort_unstable();
        _ = labelled.into_iter().map(|(.., part)| part).reduce(|filling, part| {
            let price = self.price(filling, part).filter(|_| !self.are_settled(filling, part));
            price.and_then(|price| self.merge(filling, part, price)).unwrap_or(part)
        });
    }

    /// Whether a merge would move assets out of their earlier bundle.
    fn are_settled(&self, a: u32, b: u32) -> bool {
        [a, b].iter().all(|&part| self.clusters[part as usize].earlier.is_some())
    }

    /// A merged cluster inherits its members' pairs, whose prices are brought up to date when they reach the top.
    pub fn merge_cheapest(&mut self, pairs: Vec<(u32, u32)>) {
        let priced = pairs.into_iter().filter_map(|(a, b)| self.quote(a, b));
        let mut queue: BinaryHeap<_> = priced.map(|(cost, a, b, _)| Reverse((cost, a, b))).collect();
        while let Some(Reverse((promised, a, b))) = queue.pop() {
            while queue.peek() == Some(&Reverse((promised, a, b))) {
                queue.pop();
            }
            match self.quote(a, b) {
                Some((cost, a, b, _)) if cost > promised => queue.push(Reverse((cost, a, b))),
                Some((_, a, b, price)) => drop(self.merge(a, b, price)),
                None => {}
            }
        }
    }

    /// The cost per saved open of merging the clusters that now hold two parts, if that saves any and moves nothing
    /// out of its earlier bundle.
    fn quote(&mut self, a: u32, b: u32) -> Option<(u32, u32, u32, Price)> {
        let (a, b) = (self.graph.find(a), self.graph.find(b));
        let price = if a == b || self.are_settled(a, b) { None } else { self.price(a, b) }?;
        Some((price.per_open()?, a.min(b), a.max(b), price))
    }

    /// `None` if the rules forbid the merge.
    fn price(&self, a: u32, b: u32) -> Option<Price> {
        let (a, b) = (&self.clusters[a as usize], &self.clusters[b as usize]);
        if !(a.is_movable && b.is_movable && a.tags == b.tags && a.size + b.size <= self.max_size) {
            return None;
        }
        let saved_opens = a.roots.shared_with(&b.roots);
        let waste = |of: &Cluster, for_: &Cluster| u128::from(of.weight) * u128::from(for_.root_count - saved_opens);
        let wasted_bytes = if a.loads_by_label && b.loads_by_label { 0 } else { waste(a, b) + waste(b, a) };
        (wasted_bytes <= self.allowance).then_some(Price { wasted_bytes, saved_opens })
    }

    fn merge(&mut self, a: u32, b: u32, price: Price) -> Option<u32> {
        let merged = self.graph.merge(a, b)?;
        let [a, b] = [a, b].map(|part| std::mem::take(&mut self.clusters[part as usize]));
        self.allowance -= price.wasted_bytes;
        self.clusters[merged as usize] = Cluster {
            roots: Rc::new(a.roots.union(&b.roots)),
            root_count: a.root_count + b.root_count - price.saved_opens,
            loads_by_label: a.loads_by_label && b.loads_by_label,
            size: a.size + b.size,
            weight: a.weight + b.weight,
            earlier: a.earlier.zip(b.earlier).map(|(a, b)| (a.0 + b.0, a.1)).or(a.earlier).or(b.earlier),
            ..a
        };
        Some(merged)
    }

    pub fn into_parts(mut self, parts: Vec<Part>) -> Vec<Part> {
        let mut merged: Vec<Option<Part>> = vec![None; parts.len()];
        for (mut part, index) in parts.into_iter().zip(0..) {
            match &mut merged[self.graph.find(index) as usize] {
                Some(whole) => {
                    whole.nodes.append(&mut part.nodes);
                    whole.kind = whole.kind.min(part.kind);
                    whole.is_cut |= part.is_cut;
                    whole.is_merged = true;
                }
                empty => *empty = Some(part),
            }
        }
        merged.into_iter().flatten().collect()
    }
}
