//! One budget of bytes per second, which all of an updater's connections share.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::update::Result;
use crate::update::monitor::Monitor;

/// One read takes this much of the budget, and a wait notices a new rate after this long.
const STEP: Duration = Duration::from_millis(20);
/// How much unused budget is kept, so that a thread which wakes late loses nothing.
const BURST: Duration = Duration::from_millis(100);

/// A token bucket. Readers are served in the order in which they came.
pub(super) struct RateLimit(Mutex<Bucket>);

struct Bucket {
    /// Bytes per second, or 0 for no limit.
    rate: u64,
    /// All bytes that have been read, and all that the rate has allowed.
    read: f64,
    allowed: f64,
    refilled: Instant,
}

impl RateLimit {
    pub fn new(rate: u64) -> Self {
        Self(Mutex::new(Bucket { rate, read: 0.0, allowed: 0.0, refilled: Instant::now() }))
    }

    pub fn set(&self, rate: u64) {
        self.refilled().rate = rate;
    }

    /// The most bytes to read at once, so that progress stays smooth.
    pub fn longest_read(&self) -> usize {
        match self.refilled().rate {
            0 => usize::MAX,
            rate => (rate as f64 * STEP.as_secs_f64()).ceil() as usize,
        }
    }

    /// Waits until the rate allows `len` bytes that have just been read.
    pub fn wait_for(&self, len: usize, monitor: &Monitor) -> Result<()> {
        let turn = {
            let mut bucket = self.refilled();
            bucket.read += len as f64;
            bucket.read
        };
        loop {
            let Bucket { rate, allowed, .. } = *self.refilled();
            if allowed >= turn || len == 0 {
                return Ok(());
            }
            let seconds = (turn - allowed) / rate as f64;
            monitor.sleep(Duration::from_secs_f64(seconds.min(STEP.as_secs_f64())))?;
            monitor.hold_connection()?;
        }
    }

    fn refilled(&self) -> MutexGuard<'_, Bucket> {
        let mut bucket = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (now, rate) = (Instant::now(), bucket.rate as f64);
        let earned = rate * (now - std::mem::replace(&mut bucket.refilled, now)).as_secs_f64();
        let most = bucket.read + rate * BURST.as_secs_f64();
        bucket.allowed = if bucket.rate == 0 { most } else { most.min(bucket.allowed + earned) };
        bucket
    }
}
