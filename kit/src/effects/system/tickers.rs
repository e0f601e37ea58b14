//! Named clocks. Each keeps its timers sorted, so a tick looks only at those that are due.

use std::collections::BTreeMap;

use baler_common::Handle;
use baler_common::internal::Arena;

use super::EffectHandle;
use crate::effects::model::time;
use crate::effects::{DEFAULT_TICKER, EffectError};

pub type TickerId = Handle<Ticker>;

pub struct Ticker {
    name: String,
    now: u64,
    /// By due moment, then attach order.
    timers: BTreeMap<(u64, u64), EffectHandle>,
}

#[derive(Clone, Copy)]
pub struct Timer {
    pub ticker: TickerId,
    due: u64,
    order: u64,
}

pub struct Tickers(Arena<Ticker>);

impl Tickers {
    pub fn new() -> Self {
        let mut tickers = Self(Arena::new());
        tickers.add(DEFAULT_TICKER);
        tickers
    }

    pub fn add(&mut self, name: &str) {
        if self.find(name).is_err() {
            self.0.insert(Ticker { name: name.into(), now: 0, timers: BTreeMap::new() });
        }
    }

    pub fn remove(&mut self, id: TickerId) {
        self.0.remove(id);
    }

    pub fn find(&self, name: &str) -> Result<TickerId, EffectError> {
        let found = self.0.iter().find(|(_, ticker)| ticker.name == name);
        found.map(|(id, _)| id).ok_or_else(|| EffectError::UnknownTicker(name.into()))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, ticker)| ticker.name.as_str())
    }

    pub fn name(&self, id: TickerId) -> &str {
        &self.get(id).name
    }

    /// Starts a timer, unless its length is zero.
    pub fn start(&mut self, id: TickerId, units: f64, order: u64, effect: EffectHandle) -> Option<Timer> {
        let length = time::from_units(units).filter(|&length| length > 0)?;
        let ticker = self.get_mut(id);
        let due = ticker.now + length;
        ticker.timers.insert((due, order), effect);
        Some(Timer { ticker: id, due, order })
    }

    pub fn cancel(&mut self, timer: Timer) {
        self.get_mut(timer.ticker).timers.remove(&(timer.due, timer.order));
    }

    pub fn remaining(&self, timer: Timer) -> f64 {
        time::to_units(timer.due - self.get(timer.ticker).now)
    }

    /// The moment that a tick of `delta` ends at.
    pub fn after(&self, id: TickerId, delta: f64) -> Result<u64, EffectError> {
        let ticker = self.get(id);
        let end = time::from_units(delta).map(|delta| ticker.now + delta).filter(|&end| end <= time::MAX);
        end.ok_or_else(|| EffectError::BadDelta { ticker: ticker.name.clone(), delta })
    }

    /// Moves the clock to the next timer that is due by `end` and takes it, or else to `end`.
    pub fn advance(&mut self, id: TickerId, end: u64) -> Option<EffectHandle> {
        let ticker = self.get_mut(id);
        let next = ticker.timers.first_entry().filter(|timer| timer.key().0 <= end);
        ticker.now = next.as_ref().map_or(end, |timer| timer.key().0);
        next.map(|timer| timer.remove())
    }

    fn get(&self, id: TickerId) -> &Ticker {
        self.0.get(id).expect("a ticker in use is never removed")
    }

    fn get_mut(&mut self, id: TickerId) -> &mut Ticker {
        self.0.get_mut(id).expect("a ticker in use is never removed")
    }
}
