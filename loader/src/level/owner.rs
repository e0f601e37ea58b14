//! Runs a level manager from inside the game that owns it.

use std::mem;
use std::time::Duration;

use super::current::{CurrentLevel, LevelHost};
use super::manager::LevelManager;
use super::queue::LevelQueue;
use super::switching::LevelEvent;

/// For a game that keeps the manager in the same struct as all that its callbacks need.
impl LevelManager {
    /// As [`update`](Self::update), for the manager of `owner`.
    pub fn update_in(owner: &mut impl LevelOwner, now: Duration) -> Vec<LevelEvent> {
        Self::run_in(owner, |levels, host| levels.update(host, now))
    }

    /// As [`shutdown`](Self::shutdown), for the manager of `owner`.
    pub fn shutdown_in(owner: &mut impl LevelOwner) {
        Self::run_in(owner, Self::shutdown);
    }

    /// Takes the manager out of its owner meanwhile, and leaves one that only queues switches.
    fn run_in<'a, O: LevelOwner, R>(owner: &'a mut O, call: impl FnOnce(&mut Self, &mut OwnerHost<'a, O>) -> R) -> R {
        let mut placeholder = Self::empty(&owner.levels().loader);
        placeholder.is_in_callback = true;
        let mut levels = mem::replace(owner.levels(), placeholder);
        let mut host = OwnerHost(owner);
        let result = call(&mut levels, &mut host);
        *host.0.levels() = levels;
        result
    }
}

/// A game that owns its [`LevelManager`], and whose callbacks need all of the game.
///
/// In a callback, the owner's manager takes requests for switches as usual. It is not idle, and has no
/// [current](LevelManager::current) level: that is the callback's argument.
#[expect(unused_variables, reason = "the names document the callbacks")]
pub trait LevelOwner {
    /// Its manager.
    fn levels(&mut self) -> &mut LevelManager;

    /// As [`LevelHost::enter`].
    fn enter(&mut self, level: &mut CurrentLevel);

    /// As [`LevelHost::exit`].
    fn exit(&mut self, level: &mut CurrentLevel) {}
}

struct OwnerHost<'a, O>(&'a mut O);

impl<O: LevelOwner> OwnerHost<'_, O> {
    fn lend(&mut self, queue: &mut LevelQueue, callback: impl FnOnce(&mut O)) {
        mem::swap(&mut self.0.levels().queue, queue);
        callback(self.0);
        mem::swap(&mut self.0.levels().queue, queue);
    }
}

impl<O: LevelOwner> LevelHost for OwnerHost<'_, O> {
    fn enter(&mut self, level: &mut CurrentLevel, queue: &mut LevelQueue) {
        self.lend(queue, |owner| owner.enter(level));
    }

    fn exit(&mut self, level: &mut CurrentLevel, queue: &mut LevelQueue) {
        self.lend(queue, |owner| owner.exit(level));
    }
}
