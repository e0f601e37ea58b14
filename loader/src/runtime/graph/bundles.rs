//! The resident bundles. A bundle is resident from its first count to its last; its file opens at the first read.

use std::collections::VecDeque;

use baler_common::Handle;
use baler_common::internal::Arena;
use baler_manifest::Bundle;

use super::bundle_order::{BundleOrder, Key, Order};
use super::{Node, NodeId};
use crate::runtime::events::EventStream;
use crate::runtime::garbage::Garbage;
use crate::runtime::view::Located;
use crate::{Build, BundleReader};

pub(crate) type BundleId = Handle<ResidentBundle>;

/// An engine that loads, converts and drops its assets one by one would map a bundle anew for each, which costs more
/// than reading a small asset. So this many closed bundles keep their mappings, if no larger than the size below.
const SPARE_MAPPINGS: usize = 4;
const LARGEST_SPARE: u64 = 2 << 20;

pub(crate) struct ResidentBundle {
    pub build: Build,
    index: usize,
    pub order: Order,
    pub count: usize,
    pub file: BundleFile,
    may_be_spare: bool,
}

pub(crate) enum BundleFile {
    Closed,
    Opening,
    Open(BundleReader),
}

#[derive(Default)]
pub(crate) struct Bundles {
    pub resident: Arena<ResidentBundle>,
    /// `None` unless the game asked for events.
    pub reports: Option<BundleOrder>,
    ids: foldhash::HashMap<Key, BundleId>,
    /// The oldest is first.
    spare: VecDeque<(Key, BundleReader)>,
    clock: u64,
}

impl BundleFile {
    pub fn reader(&self) -> Option<BundleReader> {
        if let Self::Open(reader) = self { Some(reader.clone()) } else { None }
    }
}

impl ResidentBundle {
    pub fn bundle(&self) -> Bundle<'_> {
        self.build.manifest().bundle_at(self.index).expect("the index came from this manifest")
    }

    pub(super) fn key(&self) -> Key {
        (self.build.id(), self.index)
    }
}

impl Bundles {
    /// The bundle of `asset`, which the caller goes on to hold. It ends a run of these with [`Self::report_opened`].
    pub fn insert(&mut self, Located { mount, asset }: Located<'_>) -> BundleId {
        let bundle = asset.bundle();
        let key = (mount.build.id(), bundle.index());
        *self.ids.entry(key).or_insert_with(|| {
            self.clock += 1;
            let order = (mount.priority, bundle.depth(), self.clock);
            let (build, index) = (mount.build.clone(), bundle.index());
            let spare = self.spare.iter().position(|spare| spare.0 == key).and_then(|place| self.spare.remove(place));
            self.spare.reserve(SPARE_MAPPINGS + 1 - self.spare.len());
            let file = spare.map_or(BundleFile::Closed, |(_, reader)| BundleFile::Open(reader));
            let resident = ResidentBundle { build, index, order, count: 0, file, may_be_spare: true };
            self.reports.iter_mut().for_each(|reports| reports.note(order, key, bundle));
            self.resident.insert(resident)
        })
    }

    pub(super) fn hold(&mut self, id: BundleId) {
        self.resident[id].count += 1;
    }

    pub(super) fn release(&mut self, id: BundleId, garbage: &mut Garbage) {
        self.resident[id].count -= 1;
        if self.resident[id].count == 0
            && let Some(closed) = self.resident.remove(id)
        {
            let key = closed.key();
            self.ids.remove(&key);
            self.reports.iter_mut().for_each(|reports| reports.note(closed.order, key, closed.bundle()));
            let BundleFile::Open(reader) = closed.file else { return };
            if reader.is_mapped() && reader.stored_size() <= LARGEST_SPARE && closed.may_be_spare {
                self.spare.push_back((key, reader));
                self.keep_spare(SPARE_MAPPINGS, garbage);
            } else {
                garbage.push_bundle(reader);
            }
        }
    }

    /// Closes the bundle's file after a failed read, so that a mended one is seen.
    pub fn distrust(&mut self, id: BundleId, garbage: &mut Garbage) {
        let file = &mut self.resident[id].file;
        if let Some(reader) = file.reader() {
            *file = BundleFile::Closed;
            garbage.push_bundle(reader);
        }
    }

    /// Lets no bundle so far outlast its last count, since its build may no longer be mounted.
    pub fn forget_spare(&mut self, garbage: &mut Garbage) {
        self.resident.iter_mut().for_each(|(_, bundle)| bundle.may_be_spare = false);
        self.keep_spare(0, garbage);
    }

    fn keep_spare(&mut self, count: usize, garbage: &mut Garbage) {
        self.spare.drain(..self.spare.len().saturating_sub(count)).for_each(|(_, reader)| garbage.push_bundle(reader));
    }

    /// Notes, for the order of events, which bundles those of `ids` need.
    pub(super) fn note_edges(&mut self, nodes: &Arena<Node>, ids: impl Iterator<Item = NodeId>) {
        let Some(reports) = &mut self.reports else { return };
        let bundle = |id: NodeId| self.resident[nodes[id].bundle].key();
        ids.for_each(|id| nodes[id].needs.iter().for_each(|&need| reports.note_edge(bundle(id), bundle(need))));
    }

    pub fn report_opened(&mut self, events: &mut EventStream) {
        self.reports.iter_mut().for_each(|reports| reports.report_opened(events));
    }

    pub(super) fn report_closed(&mut self, events: &mut EventStream) {
        self.reports.iter_mut().for_each(|reports| reports.report_closed(events));
    }
}
