//! Progress, pausing and cancelling.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
#[cfg(feature = "update")]
use std::time::Duration;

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
    /// Whether its last request failed, as it does offline, and is to be made again.
    pub is_retrying: bool,
}

/// Watches a check or a download from any thread, and pauses or cancels it. Clones share it.
#[derive(Clone, Default)]
pub struct Monitor(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    listener: Option<Box<dyn Fn(Progress) + Send + Sync>>,
}

#[derive(Default)]
struct State {
    progress: Progress,
    is_cancelled: bool,
    #[cfg(feature = "update")]
    is_paused: bool,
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
        self.0.changed.notify_all();
    }

    pub(super) fn start(&self, total: u64) {
        self.state().progress = Progress { total, ..Progress::default() };
    }

    pub(super) fn set_waiting(&self, is_waiting: bool) {
        self.state().progress.is_waiting = is_waiting;
    }

    pub(super) fn set_retrying(&self) {
        self.state().progress.is_retrying = true;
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
            progress.is_retrying = false;
            progress.total = progress.total.max(progress.done);
            *progress
        };
        self.0.listener.iter().for_each(|listener| listener(progress));
    }

    pub(super) fn check_cancelled(&self) -> Result<()> {
        if self.state().is_cancelled { Err(Error::new("update", Reason::Cancelled)) } else { Ok(()) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Only a platform with threads can wait.
#[cfg(feature = "update")]
impl Monitor {
    /// Stops the downloading of what it watches, now and later, until [`resume`](Self::resume).
    ///
    /// A pause may last any time: it uses no retry, and cannot time out. Work on what has already arrived goes on, and
    /// a paused download keeps other updates out of its folder.
    pub fn pause(&self) {
        self.state().is_paused = true;
    }

    /// Goes on from where [`pause`](Self::pause) stopped.
    pub fn resume(&self) {
        self.state().is_paused = false;
        self.0.changed.notify_all();
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.state().is_paused
    }

    pub(super) fn sleep(&self, time: Duration) -> Result<()> {
        drop(self.0.changed.wait_timeout_while(self.state(), time, |state| !state.is_cancelled));
        self.check_cancelled()
    }

    pub(super) fn wait_while_paused(&self) -> Result<()> {
        drop(self.0.changed.wait_while(self.state(), |state| state.is_paused && !state.is_cancelled));
        self.check_cancelled()
    }

    /// Waits out a short pause. A longer one gives an error that [`is_pause`] knows, so that the caller hangs up:
    /// servers and routers drop idle connections, and some do not say so.
    pub(super) fn hold_connection(&self) -> Result<()> {
        const SHORT: Duration = Duration::from_secs(1);
        let waited = self.0.changed.wait_timeout_while(self.state(), SHORT, |it| it.is_paused && !it.is_cancelled);
        let is_long = waited.unwrap_or_else(PoisonError::into_inner).1.timed_out();
        self.check_cancelled()?;
        if is_long { Err(Error::new("", Reason::Network(std::io::Error::other(Paused)))) } else { Ok(()) }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the download is paused")]
struct Paused;

/// Whether a request ended only because of a pause, and is to be made again.
pub(super) fn is_pause(error: &Error) -> bool {
    cfg!(feature = "update")
        && matches!(error.reason(), Reason::Network(error) if error.get_ref().is_some_and(|it| it.is::<Paused>()))
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Monitor").field(&self.progress()).finish()
    }
}
