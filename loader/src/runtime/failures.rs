//! Tells a game of each failure, outside the lock.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::Error;

type Listener = Arc<dyn Fn(&Error) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Failures {
    pub listener: Option<Listener>,
    untold: Vec<Error>,
}

impl Failures {
    pub fn note(&mut self, error: &Error) {
        self.untold.extend(self.listener.is_some().then(|| error.clone()));
    }

    /// The failures so far, to [`tell`](Self::tell) once the lock is released.
    pub(super) fn take(&mut self) -> Option<Self> {
        (!self.untold.is_empty()).then(|| Self { listener: self.listener.clone(), untold: self.untold.split_off(0) })
    }

    pub(super) fn tell(self) {
        let Some(listener) = self.listener else { return };
        // A panic must not end a worker.
        self.untold.iter().for_each(|error| drop(catch_unwind(AssertUnwindSafe(|| listener(error)))));
    }
}
