//! Requests, from the call that makes one to its end, and which step comes next.
//!
//! Each request lists the unread assets that it needs, and a thread takes a step from the most urgent request that has
//! one. So an asset that several requests need is read once, as soon as the most urgent of them asks.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::task::Waker;

use baler_common::internal::Arena;

use super::events::Event;
use super::failures::Failures;
use super::garbage::Item;
use super::graph::{BundleFile, Graph, Node, NodeId, Read, Site, Target, TicketId, TicketKey};
use super::job::{Job, Outcome, ReadResult};
use super::ticket::{Rank, Ticket};
use super::{Decoder, Decoders};
use crate::build::ReadMode;
use crate::trace::Record;
use crate::{Error, Progress, Status};

#[derive(Default)]
pub(crate) struct Requests {
    pub tickets: Arena<Ticket, TicketKey>,
    pub decoders: Decoders,
    pub failures: Failures,
    pub verify: bool,
    pub decodes_all: bool,
    /// The pending background requests.
    queue: BTreeMap<Rank, TicketId>,
    clock: u64,
    /// Why each parked read cannot go on.
    parked: foldhash::HashMap<NodeId, Error>,
    /// How often parked reads have been resumed. A read that began before the last time is not parked.
    resumes: u64,
    /// To wake once the lock is released.
    pub(super) wakers: Vec<Waker>,
    /// Something has happened that a sleeping thread may be waiting for.
    pub(super) moved: bool,
}

impl Requests {
    /// Raises the counts of `roots`, and lists what is left to do. Only its own thread works on it until it is queued.
    pub fn submit(
        &mut self,
        graph: &mut Graph,
        roots: Result<Vec<NodeId>, Error>,
        decoder: Option<Arc<Decoder>>,
        site: Site,
    ) -> TicketId {
        let (status, roots) = match roots {
            Ok(roots) => (Status::Pending, roots),
            Err(error) => (Status::Failed(error), Vec::new()),
        };
        roots.iter().for_each(|&root| graph.hold(Target::Asset(root), site));
        graph.trim();
        let mut to_read = graph.walk(&roots, |node| !node.complete);
        to_read.retain(|&node| !matches!(graph.nodes[node].read, Read::Done));
        to_read.sort_by_cached_key(|&node| {
            let node = &graph.nodes[node];
            (graph.bundles.resident[node.bundle].order, node.order)
        });
        self.report_start(graph, &roots);
        if let Status::Failed(error) = &status {
            self.failures.note(error);
            self.report_end(graph, self.clock, false);
        }
        let id = self.tickets.insert(Ticket {
            status,
            roots,
            site,
            progress: Progress::default(),
            waker: None,
            rank: (Reverse(0), self.clock),
            to_read: VecDeque::new(),
            parked: Vec::new(),
            unread: to_read.len(),
            decoder,
            to_decode: Vec::new(),
            decoding: None,
        });
        let mut progress = Progress::default();
        for &node in &to_read {
            let node = &mut graph.nodes[node];
            progress.done += node.bytes_read;
            progress.total = progress.total.saturating_add(node.size);
            if node.watchers.len() == node.watchers.capacity() {
                node.watchers.retain(|&watcher| self.is_pending(watcher));
            }
            node.watchers.push(id);
        }
        if self.decodes_all {
            let to_decode = self.undecoded(graph, &self.tickets[id]);
            progress.total =
                to_decode.iter().fold(progress.total, |sum, it| sum.saturating_add(graph.nodes[it.0].size));
        }
        let ticket = &mut self.tickets[id];
        (ticket.progress, ticket.to_read) = (progress, to_read.into());
        if ticket.unread == 0 && self.is_pending(id) {
            self.all_read(graph, id);
        }
        id
    }

    /// For a load that found its asset resident, and needs no ticket.
    pub fn report_hit(&mut self, graph: &mut Graph, root: NodeId) {
        self.report_start(graph, &[root]);
        self.report_end(graph, self.clock, true);
    }

    /// A number that no request and no other stream has.
    pub fn next_number(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    fn report_start(&mut self, Graph { events, nodes, .. }: &mut Graph, roots: &[NodeId]) {
        self.clock += 1;
        let paths = || roots.iter().map(|&root| nodes[root].content.path().to_owned()).collect();
        events.emit(|| Event::RequestStarted { request: self.clock, assets: paths() });
        events.trace(|| Record::Request(self.clock, roots.iter().map(|&it| nodes[it].content.path().into()).collect()));
    }

    fn report_end(&self, graph: &mut Graph, request: u64, is_ready: bool) {
        graph.events.emit(|| Event::RequestEnded { request, is_ready });
        graph.events.trace(|| Record::End(request, is_ready));
    }

    pub(super) fn report_wait(&self, graph: &mut Graph, id: TicketId) {
        if self.is_pending(id) {
            graph.events.trace(|| Record::Wait(self.tickets[id].rank.1));
        }
    }

    /// Why reads are parked, for those that some request still needs.
    pub fn parked<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = &'a Error> {
        self.parked.iter().filter(|(node, _)| graph.nodes.get(**node).is_some()).map(|(_, error)| error)
    }

    /// Lets every parked read try again.
    pub fn resume(&mut self, graph: &mut Graph) {
        for (id, _) in self.parked.drain() {
            if let Some(Node { read, .. }) = graph.nodes.get_mut(id)
                && let Read::Parked(reading) = read
            {
                *read = Read::Waiting(reading.take());
            }
        }
        for (_, ticket) in self.tickets.iter_mut() {
            ticket.parked.drain(..).rev().for_each(|node| ticket.to_read.push_front(node));
        }
        self.resumes += 1;
        self.moved = true;
    }

    /// The error of a parked read, if such reads are all that is left of a request.
    pub(super) fn stuck_on(&self, id: TicketId) -> Option<Error> {
        let Ticket { to_read, parked, .. } = &self.tickets[id];
        self.parked.get(parked.first().filter(|_| to_read.is_empty())?).cloned()
    }

    pub fn is_pending(&self, id: TicketId) -> bool {
        self.tickets.get(id).is_some_and(|ticket| matches!(ticket.status, Status::Pending))
    }

    pub fn has_queue(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Lets workers and `update` work on the request, or moves it in the queue.
    pub fn enqueue(&mut self, id: TicketId, priority: i32) {
        if self.is_pending(id) {
            let rank = &mut self.tickets[id].rank;
            self.queue.remove(rank);
            rank.0 = Reverse(priority);
            self.queue.insert(*rank, id);
            self.moved = true;
        }
    }

    /// Ends a request, if it is pending.
    pub fn end(&mut self, graph: &mut Graph, id: TicketId, status: Status) {
        if !self.is_pending(id) {
            // A game's error may own handles, which cannot be dropped under the lock.
            if let Status::Failed(error) = status {
                graph.garbage.push(Item::Other(Box::new(error)), 0);
            }
            return;
        }
        self.report_end(graph, self.tickets[id].rank.1, matches!(status, Status::Ready));
        if let Status::Failed(error) = &status {
            self.failures.note(error);
        }
        let ticket = &mut self.tickets[id];
        if !matches!(status, Status::Ready) {
            ticket.release(graph);
        }
        ticket.status = status;
        self.queue.remove(&ticket.rank);
        self.wakers.extend(ticket.waker.take());
        self.moved = true;
    }

    pub fn remove(&mut self, graph: &mut Graph, id: TicketId) {
        self.end(graph, id, Status::Cancelled);
        if let Some(mut ticket) = self.tickets.remove(id) {
            ticket.release(graph);
            // Its decoders and its error may own handles too.
            if ticket.decoder.is_some() || !ticket.to_decode.is_empty() || matches!(ticket.status, Status::Failed(_)) {
                graph.garbage.push(Item::Other(Box::new(ticket)), 0);
            }
        }
    }

    pub(super) fn cancel_queue(&mut self, graph: &mut Graph) {
        while let Some((_, id)) = self.queue.pop_first() {
            self.end(graph, id, Status::Cancelled);
        }
    }

    /// The next step of the most urgent request that has one.
    pub(super) fn next_job(&mut self, graph: &mut Graph) -> Option<Job> {
        let mode = if self.verify { ReadMode::Verify } else { ReadMode::Touch };
        self.queue.values().find_map(|&id| self.tickets[id].next_job(id, graph, mode, self.resumes))
    }

    pub(super) fn next_job_of(&mut self, graph: &mut Graph, id: TicketId) -> Option<Job> {
        self.tickets[id].next_job(id, graph, if self.verify { ReadMode::Verify } else { ReadMode::Trust }, self.resumes)
    }

    pub(super) fn finish(&mut self, graph: &mut Graph, outcome: Outcome) {
        self.moved = true;
        match outcome {
            Outcome::Swept => graph.garbage.swept(),
            Outcome::Decoded(id, _, Err(error)) => self.fail(graph, id, error),
            Outcome::Decoded(id, node, Ok(value_size)) => {
                graph.count_value(node, value_size);
                if self.is_pending(id) {
                    let size = self.tickets[id].decoding.take().filter(|_| self.decodes_all);
                    self.tickets[id].progress.done += size.unwrap_or(0);
                    if self.tickets[id].to_decode.is_empty() {
                        self.end(graph, id, Status::Ready);
                    }
                }
            }
            Outcome::Read { node, opened, ahead, result } => {
                for (bundle, reader) in opened.into_iter().chain(ahead) {
                    match (graph.bundles.resident.get_mut(bundle), reader) {
                        (Some(bundle), reader) => bundle.file = reader.map_or(BundleFile::Closed, BundleFile::Open),
                        (None, Some(reader)) => graph.garbage.push_bundle(reader),
                        (None, None) => {}
                    }
                }
                self.finish_read(graph, node, result);
            }
        }
    }

    fn finish_read(&mut self, graph: &mut Graph, id: NodeId, result: ReadResult) {
        let Some(node) = graph.nodes.get_mut(id) else {
            if let ReadResult::Unfinished(reading) | ReadResult::NotReady { reading: Some(reading), .. } = result {
                let bytes = reading.done();
                graph.garbage.push(Item::Other(reading), bytes);
            }
            return;
        };
        let rest = match result {
            ReadResult::Done => None,
            ReadResult::Unfinished(reading) => Some(reading),
            ReadResult::NotReady { reading, resumes, .. } if resumes != self.resumes => {
                node.read = Read::Waiting(reading);
                return;
            }
            ReadResult::NotReady { reading, error, .. } => {
                node.read = Read::Parked(reading);
                self.parked.insert(id, error);
                return;
            }
            ReadResult::Failed(error) => {
                graph.bundles.distrust(node.bundle, &mut graph.garbage);
                // Only its watchers hold an unread node, so this frees it, and a later request tries afresh.
                for watcher in std::mem::take(&mut node.watchers) {
                    self.fail(graph, watcher, error.clone());
                }
                return;
            }
        };
        // A loose file may have grown since it was listed.
        let done = rest.as_ref().map_or(node.size, |reading| reading.done().min(node.size));
        let gain = done - std::mem::replace(&mut node.bytes_read, done);
        for &watcher in &node.watchers {
            if self.is_pending(watcher) {
                self.tickets[watcher].progress.done += gain;
            }
        }
        if rest.is_some() {
            node.read = Read::Waiting(rest);
            return;
        }
        node.read = Read::Done;
        graph.events.emit(|| Event::AssetLoaded(node.content.path().to_owned()));
        let content = &node.content;
        graph.events.trace(|| Record::Load(content.path().into(), node.size, content.asset().bundle().name().into()));
        for watcher in std::mem::take(&mut node.watchers) {
            if self.is_pending(watcher) {
                self.tickets[watcher].unread -= 1;
                if self.tickets[watcher].unread == 0 {
                    self.all_read(graph, watcher);
                }
            }
        }
    }

    pub(super) fn fail(&mut self, graph: &mut Graph, id: TicketId, error: Error) {
        let error = match self.tickets.get(id).map(|ticket| &ticket.roots[..]) {
            Some(&[root]) => error.for_referrer(graph.nodes[root].content.path()),
            _ => error,
        };
        self.end(graph, id, Status::Failed(error));
    }

    fn all_read(&mut self, graph: &mut Graph, id: TicketId) {
        let ticket = &mut self.tickets[id];
        for node in graph.walk(&ticket.roots, |node| !node.complete) {
            graph.nodes[node].complete = true;
        }
        let to_decode = self.undecoded(graph, &self.tickets[id]);
        let ticket = &mut self.tickets[id];
        if self.decodes_all {
            // Other requests may have decoded some since this one began.
            let left: u64 = to_decode.iter().map(|(node, _)| graph.nodes[*node].size).sum();
            ticket.progress.total = ticket.progress.total.max(ticket.progress.done + left);
            ticket.progress.done = ticket.progress.total - left;
        }
        ticket.to_decode = to_decode;
        if ticket.to_decode.is_empty() {
            self.end(graph, id, Status::Ready);
        }
    }

    /// What a request has yet to decode, each asset before those that it needs.
    fn undecoded(&self, graph: &mut Graph, ticket: &Ticket) -> Vec<(NodeId, Arc<Decoder>)> {
        let typed = ticket.decoder.clone().zip(ticket.roots.first().copied());
        let typed = typed.filter(|(decoder, root)| !graph.nodes[*root].content.has_value(decoder.kind));
        if typed.is_none() && !self.decodes_all {
            return Vec::new();
        }
        let mut needs = graph.walk(&ticket.roots, |_| true);
        needs.retain(|need| ticket.decoder.is_none() || *need != ticket.roots[0]);
        needs.sort_unstable_by_key(|&need| Reverse(graph.nodes[need].order));
        let undecoded = needs.into_iter().filter_map(|need| {
            let content = &graph.nodes[need].content;
            let decoder = self.decoders.for_asset(content.asset())?;
            (!content.has_value(decoder.kind)).then(|| (need, decoder.clone()))
        });
        typed.map(|(decoder, root)| (root, decoder)).into_iter().chain(undecoded).collect()
    }
}
