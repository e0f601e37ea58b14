//! Orders the events of bundles: those that one load opens with dependencies first, and those that close in reverse.

use std::mem;

use baler_manifest::Bundle;

use super::cycles::dependencies_first;
use crate::runtime::events::{Event, EventStream};

/// A bundle: its build's id, and its index there.
pub(super) type Key = (usize, usize);
/// Bundles open in this order: by their mount's priority, their depth, and their age.
pub(crate) type Order = (i32, u32, u64);

#[derive(Default)]
pub(crate) struct BundleOrder {
    unreported: Vec<(Order, Key, String)>,
    /// No manifest's order covers references to variants and between mounts.
    edges: Vec<(Key, Key)>,
}

impl BundleOrder {
    /// Notes that a bundle opens or closes.
    pub(super) fn note(&mut self, order: Order, key: Key, bundle: Bundle<'_>) {
        self.unreported.push((order, key, bundle.name().to_owned()));
        self.edges.extend(bundle.dependencies().map(|need| (key, (key.0, need.index()))));
    }

    pub(super) fn note_edge(&mut self, from: Key, to: Key) {
        self.edges.push((from, to));
    }

    pub(super) fn report_opened(&mut self, events: &mut EventStream) {
        self.take_sorted().into_iter().for_each(|name| events.emit(|| Event::BundleOpened(name)));
    }

    pub(super) fn report_closed(&mut self, events: &mut EventStream) {
        self.take_sorted().into_iter().rev().for_each(|name| events.emit(|| Event::BundleClosed(name)));
    }

    /// The unreported bundles by their [`Order`], except where an edge demands another.
    fn take_sorted(&mut self) -> Vec<String> {
        let (mut bundles, edges) = (mem::take(&mut self.unreported), mem::take(&mut self.edges));
        bundles.sort_unstable();
        // An edge may lead through a bundle that neither opens nor closes. Those get the last places.
        let mut places: foldhash::HashMap<Key, usize> = bundles.iter().map(|bundle| bundle.1).zip(0..).collect();
        let mut targets = vec![Vec::new(); bundles.len()];
        for (from, to) in edges {
            let [from, to] = [from, to].map(|key| {
                *places.entry(key).or_insert_with(|| {
                    targets.push(Vec::new());
                    targets.len() - 1
                })
            });
            targets[from].push(to);
        }
        let mut sorted = dependencies_first(targets.len(), |place| targets[place].iter().copied());
        sorted.chunk_by_mut(|a, b| a.1 == b.1).for_each(<[_]>::sort_unstable);
        sorted.into_iter().filter_map(|(place, _)| Some(bundles.get(place)?.2.clone())).collect()
    }
}
