//! Runs the slow steps of a patch on other threads, and gives their results in order.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{Builder, JoinHandle, available_parallelism};

/// A job of fewer bytes takes less time than its thread would take to start.
const LEAST_FOR_A_THREAD: usize = 4 << 10;
/// The game may be running, and needs the other cores.
const MOST_THREADS: usize = 4;

pub(super) struct Pipeline<T> {
    /// The oldest is first. Each has the number of bytes that it keeps in memory.
    jobs: VecDeque<(usize, Job<T>)>,
    bytes: usize,
    most_bytes: usize,
    threads: usize,
    most_threads: usize,
}

enum Job<T> {
    Running(JoinHandle<T>),
    Done(T),
}

impl<T: Send + 'static> Pipeline<T> {
    pub fn new(most_bytes: usize) -> Self {
        // One more than there are cores keeps them busy while the oldest job is waited for.
        let most_threads = available_parallelism().map_or(1, |cores| cores.get() + 1).min(MOST_THREADS);
        Self { jobs: VecDeque::new(), bytes: 0, most_bytes, threads: 0, most_threads }
    }

    /// Whether it may take a further job of this size.
    pub fn has_room(&self, bytes: usize) -> bool {
        self.jobs.is_empty() || self.threads < self.most_threads && self.bytes + bytes <= self.most_bytes
    }

    pub fn start(&mut self, bytes: usize, work: impl Fn() -> T + Send + Sync + 'static) {
        let work = Arc::new(work);
        let shared = work.clone();
        // It runs here if the system has no thread for it.
        match (bytes >= LEAST_FOR_A_THREAD).then(|| Builder::new().spawn(move || shared())) {
            Some(Ok(thread)) => self.push(bytes, Job::Running(thread)),
            _ => self.add(bytes, work()),
        }
    }

    /// Adds a result that needs no work.
    pub fn add(&mut self, bytes: usize, result: T) {
        self.push(bytes, Job::Done(result));
    }

    /// Waits for the oldest job.
    pub fn take(&mut self) -> Option<T> {
        let (bytes, job) = self.jobs.pop_front()?;
        self.bytes -= bytes;
        Some(match job {
            Job::Done(result) => result,
            Job::Running(thread) => {
                self.threads -= 1;
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }
        })
    }

    fn push(&mut self, bytes: usize, job: Job<T>) {
        // Even a result of no bytes takes up room in the queue.
        let bytes = bytes.max(64);
        self.threads += usize::from(matches!(job, Job::Running(_)));
        self.bytes += bytes;
        self.jobs.push_back((bytes, job));
    }
}

/// No thread outlives an update, since the game may then unload Baler's library.
impl<T> Drop for Pipeline<T> {
    fn drop(&mut self) {
        for (_, job) in self.jobs.drain(..) {
            if let Job::Running(thread) = job {
                _ = thread.join();
            }
        }
    }
}
