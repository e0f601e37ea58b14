//! One request: what it has left to do, and its next step.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Waker;

use super::Decoder;
use super::graph::{BundleFile, BundleId, Graph, NodeId, Read, Site, Target, TicketId};
use super::job::{Job, ReadJob};
use crate::build::ReadMode;
use crate::{AssetInfo, Progress, Status};

/// The most urgent sorts first: by priority, then by age.
pub(super) type Rank = (Reverse<i32>, u64);

/// The loader's side of a request. It holds its roots until it is dropped, fails or is cancelled.
pub(crate) struct Ticket {
    pub status: Status,
    pub roots: Vec<NodeId>,
    pub site: Site,
    pub progress: Progress,
    pub waker: Option<Waker>,
    pub(super) rank: Rank,
    /// In reading order. Those that another request has finished are removed when they are next met.
    pub(super) to_read: VecDeque<NodeId>,
    /// Taken out of `to_read` until their source has fetched what they need.
    pub(super) parked: Vec<NodeId>,
    pub(super) unread: usize,
    pub(super) decoder: Option<Arc<Decoder>>,
    /// The next is last.
    pub(super) to_decode: Vec<(NodeId, Arc<Decoder>)>,
    /// The size of the asset that a decoder is at work on.
    pub(super) decoding: Option<u64>,
}

/// One step opens no more bundles than this beside its own, so that a request that is cancelled soon stops downloading.
const BUNDLES_AHEAD: usize = 31;
/// It looks for them among so many assets, since it holds the lock meanwhile.
const ASSETS_AHEAD: usize = 4096;

impl Ticket {
    pub(super) fn release(&mut self, graph: &mut Graph) {
        self.roots.drain(..).for_each(|root| graph.release(Target::Asset(root), self.site));
        graph.trim();
    }

    pub(super) fn next_job(&mut self, id: TicketId, graph: &mut Graph, mode: ReadMode, resumes: u64) -> Option<Job> {
        if self.unread > 0 {
            return self.next_read(graph, mode, resumes).map(Job::Read);
        }
        let (next, decoder) = self.to_decode.pop_if(|_| self.decoding.is_none())?;
        let node = &graph.nodes[next];
        self.decoding = Some(node.size);
        let needs = node.needs.iter().map(|&need| graph.nodes[need].content.clone()).collect();
        Some(Job::Decode { ticket: id, node: next, decoder, content: node.content.clone(), needs })
    }

    fn next_read(&mut self, graph: &mut Graph, mode: ReadMode, resumes: u64) -> Option<ReadJob> {
        let mut place = 0;
        loop {
            let id = *self.to_read.get(place)?;
            let node = &mut graph.nodes[id];
            let file = &mut graph.bundles.resident[node.bundle].file;
            match (&mut node.read, &*file) {
                (Read::Done, _) => drop(self.to_read.remove(place)),
                (Read::Parked(_), _) => self.parked.extend(self.to_read.remove(place)),
                (Read::Busy, _) | (_, BundleFile::Opening) => place += 1,
                (Read::Waiting(reading), _) => {
                    let reading = reading.take();
                    node.read = Read::Busy;
                    let reader = file.reader();
                    if reader.is_none() {
                        *file = BundleFile::Opening;
                    }
                    let (bundle, content) = (node.bundle, node.content.clone());
                    let looks_ahead = reader.is_none() && content.info.build().opens_at_once() > 1;
                    let ahead = if looks_ahead { self.claim_next_bundles(graph) } else { Vec::new() };
                    return Some(ReadJob { node: id, bundle, content, reader, ahead, reading, mode, resumes });
                }
            }
        }
    }

    /// The closed bundles that come next, each with one of its assets. They are marked as opening.
    fn claim_next_bundles(&self, graph: &mut Graph) -> Vec<(BundleId, AssetInfo)> {
        let claim = |&id: &NodeId| {
            let node = &graph.nodes[id];
            let file = &mut graph.bundles.resident[node.bundle].file;
            matches!(file, BundleFile::Closed).then(|| {
                *file = BundleFile::Opening;
                (node.bundle, node.content.info.clone())
            })
        };
        self.to_read.iter().take(ASSETS_AHEAD).filter_map(claim).take(BUNDLES_AHEAD).collect()
    }
}
