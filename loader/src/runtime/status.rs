//! Where a request stands.

use crate::Error;

/// Where a [`Request`](crate::Request) stands. Every request leaves `Pending`, and then stays as it is.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Status {
    /// Work is left.
    Pending,
    /// All is loaded, and the request holds it.
    Ready,
    /// It failed, and holds nothing.
    Failed(Error),
    /// It was cancelled or its loader was dropped, and it holds nothing.
    Cancelled,
}

/// How far a request's reading has come, in uncompressed bytes. What was already resident counts in neither figure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// It never falls.
    pub done: u64,
    /// It never changes.
    pub total: u64,
}

impl Progress {
    /// From 0 to 1. It is 1 if there is nothing to read.
    pub fn fraction(self) -> f32 {
        if self.total == 0 { 1.0 } else { (self.done as f64 / self.total as f64) as f32 }
    }
}
