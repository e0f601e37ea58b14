//! A check or a download on a thread of its own, for a game to poll each frame.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::update::Result;
use crate::update::error::{Error, Reason};
use crate::update::monitor::{Monitor, Progress};

/// A check or a download that runs in the background. Dropping it cancels it, without waiting.
#[must_use = "dropping a job cancels it"]
pub struct Job<T> {
    monitor: Monitor,
    /// Set when it ends, and emptied when its result is taken.
    end: Arc<OnceLock<Mutex<Option<Result<T>>>>>,
}

impl<T: Send + 'static> Job<T> {
    pub(super) fn start(work: impl FnOnce(&Monitor) -> Result<T> + Send + 'static) -> Self {
        let job = Self { monitor: Monitor::new(), end: Arc::default() };
        let (monitor, end) = (job.monitor.clone(), job.end.clone());
        let failure = |why: String| Error::new("update", Reason::Job(why));
        let run = move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&monitor)));
            _ = end.set(Mutex::new(Some(result.unwrap_or_else(|_| Err(failure("its thread panicked".to_owned()))))));
        };
        if let Err(error) = std::thread::Builder::new().name("baler-update".into()).spawn(run) {
            _ = job.end.set(Mutex::new(Some(Err(failure(error.to_string())))));
        }
        job
    }
}

impl<T> Job<T> {
    /// How far it is.
    pub fn progress(&self) -> Progress {
        self.monitor.progress()
    }

    /// Asks it to end with [`ErrorKind::Cancelled`](crate::update::ErrorKind::Cancelled). What has arrived is kept.
    pub fn cancel(&self) {
        self.monitor.cancel();
    }

    /// Stops downloading until [`resume`](Self::resume), as [`Monitor::pause`] does. It can still be cancelled.
    pub fn pause(&self) {
        self.monitor.pause();
    }

    /// Goes on from where [`pause`](Self::pause) stopped.
    pub fn resume(&self) {
        self.monitor.resume();
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.monitor.is_paused()
    }

    /// Its monitor, with which any thread can watch, pause or cancel it.
    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    /// Whether it has ended.
    pub fn is_done(&self) -> bool {
        self.end.get().is_some()
    }

    /// The result, once: `None` while work is left, and again after it was taken. It never blocks.
    pub fn try_take(&self) -> Option<Result<T>> {
        self.end.get()?.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Blocks until it ends, and then answers as [`try_take`](Self::try_take).
    pub fn wait(&self) -> Option<Result<T>> {
        self.end.wait();
        self.try_take()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl<T> fmt::Debug for Job<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("is_done", &self.is_done()).field("progress", &self.progress()).finish()
    }
}
