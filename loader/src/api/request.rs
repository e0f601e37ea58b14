//! A load in the background.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use crate::runtime::{Runtime, State, TicketId};
use crate::{AssetHandle, Error, Progress, Status};

/// A background load, to poll with [`try_get`](Self::try_get), block on with [`wait`](Self::wait), or `.await`.
///
/// It holds what it loads from the moment it is made. Dropping it releases that, and cancels what is left.
#[must_use = "dropping a request cancels it"]
pub struct Request<T = AssetHandle> {
    runtime: Arc<Runtime>,
    ticket: TicketId,
    output: fn(Vec<AssetHandle>) -> T,
}

impl<T> Request<T> {
    pub(super) fn new(runtime: &Arc<Runtime>, ticket: TicketId, output: fn(Vec<AssetHandle>) -> T) -> Self {
        Self { runtime: runtime.clone(), ticket, output }
    }

    /// As [`set_priority`](Self::set_priority), for use where the request is made.
    pub fn with_priority(self, priority: i32) -> Self {
        self.set_priority(priority);
        self
    }

    /// Higher priorities are served first, and equal ones in the order they were made. The default is 0.
    pub fn set_priority(&self, priority: i32) {
        self.runtime.change(|state| state.requests.enqueue(self.ticket, priority));
    }

    /// Where it stands.
    pub fn status(&self) -> Status {
        self.runtime.lock().requests.tickets[self.ticket].status.clone()
    }

    /// Whether it is ready, failed or cancelled.
    pub fn is_done(&self) -> bool {
        !self.runtime.lock().requests.is_pending(self.ticket)
    }

    /// How far its reading has come.
    pub fn progress(&self) -> Progress {
        self.runtime.lock().requests.tickets[self.ticket].progress
    }

    /// Ends it and releases what it holds, if it is still pending. Other requests for the same assets go on.
    pub fn cancel(&self) {
        self.runtime.change(|state| state.requests.end(&mut state.graph, self.ticket, Status::Cancelled));
    }

    /// The result, or `None` while it is pending. Each call gives a new handle.
    pub fn try_get(&self) -> Option<Result<T, Error>> {
        let result = handles(&self.runtime, &mut self.runtime.lock(), self.ticket);
        result.map(|result| result.map(self.output))
    }

    /// Blocks until it ends, doing its work on this thread meanwhile, so it also ends in a loader without threads.
    pub fn wait(self) -> Result<T, Error> {
        self.finish();
        self.try_get().expect("it has ended")
    }

    /// Blocks as [`wait`](Self::wait) does, but keeps the request, and leaves its result for [`try_get`](Self::try_get).
    pub fn finish(&self) {
        self.runtime.unlock(self.runtime.drive(self.runtime.lock(), self.ticket));
    }
}

/// New handles on the roots of a request that has ended.
pub(super) fn handles(
    runtime: &Arc<Runtime>,
    State { requests, graph, .. }: &mut State,
    ticket: TicketId,
) -> Option<Result<Vec<AssetHandle>, Error>> {
    let ticket = &requests.tickets[ticket];
    Some(match &ticket.status {
        Status::Pending => return None,
        Status::Ready => {
            Ok(ticket.roots.iter().map(|&root| AssetHandle::new(runtime, graph, root, ticket.site)).collect())
        }
        Status::Failed(error) => Err(error.clone()),
        Status::Cancelled => Err(Error::cancelled()),
    })
}

/// It works under any executor. In a loader without threads, it goes on only as `update` is called.
impl<T> Future for Request<T> {
    type Output = Result<T, Error>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        // Wakers are cloned and dropped outside the lock, since they run the executor's code.
        let mut waker = Some(context.waker().clone());
        let mut state = self.runtime.lock();
        let result = handles(&self.runtime, &mut state, self.ticket);
        if result.is_none() {
            std::mem::swap(&mut state.requests.tickets[self.ticket].waker, &mut waker);
        }
        drop(state);
        result.map_or(Poll::Pending, |result| Poll::Ready(result.map(self.output)))
    }
}

impl<T> Drop for Request<T> {
    fn drop(&mut self) {
        self.runtime.change(|state| state.requests.remove(&mut state.graph, self.ticket));
    }
}

impl<T> fmt::Debug for Request<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Request").field(&self.status()).field(&self.progress()).finish()
    }
}
