//! Progress and cancelling.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::Result;
use super::error::{Error, Reason};

/// How far a check or a download is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The bytes that have arrived.
    pub done: u64,
    /// The bytes that are expected. It grows if something has to be fetched again, or in another way.
    pub total: u64,
    /// Whether it waits for another process to finish updating the same folder.
    pub is_waiting: bool,
}

/// Watches a check or a download from any thread, and cancels it. Clones share it.
#[derive(Clone, Default)]
pub struct Monitor(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    cancelled: Condvar,
    listener: Option<Box<dyn Fn(Progress) + Send + Sync>>,
}

#[derive(Default)]
struct State {
    progress: Progress,
    is_cancelled: bool,
}

impl Monitor {
    /// A monitor to poll.
    pub fn new() -> Self {
        Self::default()
    }

    /// A monitor that also calls `listener`, on the downloading threads, whenever bytes arrive.
    pub fn with_listener(listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared { listener: Some(Box::new(listener)), ..Shared::default() }))
    }

    /// How far the latest call is. Each check and each download starts from zero.
    pub fn progress(&self) -> Progress {
        self.state().progress
    }

    /// Stops what it watches, now and later. What has arrived is kept, for a call with a new monitor to resume.
    pub fn cancel(&self) {
        self.state().is_cancelled = true;
        self.0.cancelled.notify_all();
    }

    pub(super) fn start(&self, total: u64) {
        self.state().progress = Progress { total, ..Progress::default() };
    }

    pub(super) fn set_waiting(&self, is_waiting: bool) {
        self.state().progress.is_waiting = is_waiting;
    }

    /// Says that `bytes` more are still to come.
    pub(super) fn expect(&self, bytes: u64) {
        let progress = &mut self.state().progress;
        progress.total = progress.done + bytes;
    }

    pub(super) fn advance(&self, bytes: u64) {
        let progress = {
            let progress = &mut self.state().progress;
            progress.done += bytes;
            progress.total = progress.total.max(progress.done);
            *progress
        };
        self.0.listener.iter().for_each(|listener| listener(progress));
    }

    pub(super) fn check_cancelled(&self) -> Result<()> {
        if self.state().is_cancelled { Err(Error::new("update", Reason::Cancelled)) } else { Ok(()) }
    }

    #[cfg(feature = "update")]
    pub(super) fn pause(&self, time: std::time::Duration) -> Result<()> {
        drop(self.0.cancelled.wait_timeout_while(self.state(), time, |state| !state.is_cancelled));
        self.check_cancelled()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Monitor").field(&self.progress()).finish()
    }
}
