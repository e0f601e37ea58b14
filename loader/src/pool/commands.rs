//! What a prefab's callbacks may ask of their manager.

use std::fmt;

use baler_common::internal::CommandQueue;

use super::registry::{PrefabId, Registry};
use super::{Instance, PoolError, Prefab};

/// Spawns and despawns that a callback asks for. They happen in order once it has returned, and a spawn that fails then
/// is reported by the next [`update`](super::PoolManager::update).
pub struct Commands<'a, P: Prefab> {
    pub(super) instance: Instance<P>,
    pub(super) prefab: PrefabId,
    pub(super) registry: &'a mut Registry<P>,
    pub(super) queue: &'a mut CommandQueue<Queued<P>>,
    pub(super) retiring: &'a mut foldhash::HashSet<Instance<P>>,
}

pub(super) struct Queued<P: Prefab> {
    /// Whose callback asked.
    pub by: PrefabId,
    pub instance: Instance<P>,
    pub command: Command<P>,
}

pub(super) enum Command<P: Prefab> {
    Spawn(PrefabId, P::Args),
    Retire(Fate),
}

/// What becomes of an instance after its despawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Pooled,
    Destroyed,
}

impl<P: Prefab> Commands<'_, P> {
    /// The handle of the object whose callback this is. In `on_despawn` it is already stale.
    pub fn instance(&self) -> Instance<P> {
        self.instance
    }

    /// Asks for a spawn, and gives its handle at once.
    pub fn spawn(&mut self, pool: &str, prefab: &str, args: P::Args) -> Result<Instance<P>, PoolError> {
        let prefab = self.registry.prefab(pool, prefab)?;
        let instance = self.registry.nodes.reserve();
        self.queue.push(Queued { by: self.prefab, instance, command: Command::Spawn(prefab, args) });
        Ok(instance)
    }

    /// Asks for a despawn. `false` if the instance is gone, or an earlier command despawns it.
    pub fn despawn(&mut self, instance: Instance<P>) -> bool {
        self.retire(instance, Fate::Pooled)
    }

    /// As [`despawn`](Self::despawn), but the object is destroyed.
    pub fn discard(&mut self, instance: Instance<P>) -> bool {
        self.retire(instance, Fate::Destroyed)
    }

    fn retire(&mut self, instance: Instance<P>, fate: Fate) -> bool {
        let will_be_active = (self.registry.is_active(instance) || self.registry.nodes.is_reserved(instance))
            && self.retiring.insert(instance);
        if will_be_active {
            self.queue.push(Queued { by: self.prefab, instance, command: Command::Retire(fate) });
        }
        will_be_active
    }
}

impl<P: Prefab> fmt::Debug for Commands<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").field("instance", &self.instance).finish_non_exhaustive()
    }
}
