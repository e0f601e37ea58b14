//! The manager: its pools, and spawning and despawning.

use std::collections::BTreeMap;
use std::{fmt, mem};

use baler_common::Guard;
use baler_common::internal::CommandQueue;

use super::chain::{Chain, Node};
use super::commands::{Fate, Queued};
use super::registry::{PoolId, Registry, SpawnPool};
use super::{Instance, PoolError, PoolSettings, Prefab, PrefabSettings, PrefabStats};
use crate::Loader;

/// Named spawn pools of `P`. Dropping it releases every asset and runs no callback; [`shutdown`](Self::shutdown) does.
pub struct PoolManager<P: Prefab> {
    pub(super) registry: Registry<P>,
    pub(super) queue: CommandQueue<Queued<P>>,
    /// The instances that a command in the queue despawns.
    pub(super) retiring: foldhash::HashSet<Instance<P>>,
    /// Whether the current cause has spent its cascade limit.
    pub(super) is_cut: bool,
    /// Failures that had no caller, for the next update to return.
    pub(super) errors: Vec<PoolError>,
    /// Kept between walks over a pool, so that they do not allocate.
    to_visit: Vec<Instance<P>>,
}

/// Removes its spawn pool when dropped. The pool is gone at once; its objects are despawned and destroyed by the
/// manager's next call that has a context.
#[derive(Debug)]
#[must_use = "dropping the guard removes the pool"]
pub struct PoolGuard {
    _guard: Guard<PoolId>,
}

/// Pools.
impl<P: Prefab> PoolManager<P> {
    /// A manager with no pools, whose prefabs come from `loader`.
    pub fn new(loader: &Loader) -> Self {
        let (registry, retiring) = (Registry::new(loader.clone()), Default::default());
        Self { registry, queue: CommandQueue::new(), retiring, is_cut: false, errors: Vec::new(), to_visit: Vec::new() }
    }

    /// Adds a spawn pool.
    pub fn add_pool(&mut self, name: &str, settings: PoolSettings) -> Result<(), PoolError> {
        if self.has_pool(name) {
            return Err(PoolError::DuplicatePool(name.into()));
        }
        let (active, dormant) = (Chain::new(), Chain::new());
        let pool = SpawnPool { name: name.into(), settings, prefabs: BTreeMap::new(), active, dormant };
        self.registry.names.insert(name.into(), self.registry.pools.insert(pool));
        Ok(())
    }

    /// Adds a spawn pool that lasts as long as the guard, which a level's or a view's scope can hold.
    pub fn add_scoped_pool(&mut self, name: &str, settings: PoolSettings) -> Result<PoolGuard, PoolError> {
        self.add_pool(name, settings)?;
        Ok(PoolGuard { _guard: self.registry.guards.issue(self.registry.pool(name)?) })
    }

    /// Gives one prefab its own settings, in place of any earlier. It loads nothing.
    pub fn declare(&mut self, pool: &str, prefab: &str, settings: PrefabSettings) -> Result<(), PoolError> {
        let prefab = self.registry.prefab(pool, prefab)?;
        let own = &mut self.registry.prefabs[prefab];
        (own.settings, own.cull_due) = (settings, None);
        own.recount(self.registry.now);
        Ok(())
    }

    /// Despawns the pool's objects, destroys them and releases their assets. `false` if there is no such pool.
    pub fn remove_pool(&mut self, context: &mut P::Context, name: &str) -> bool {
        self.cause(context, |pools, cx| pools.registry.find_pool(name).map(|pool| pools.close(cx, pool)).is_some())
    }

    /// Removes every pool.
    pub fn shutdown(&mut self, context: &mut P::Context) {
        self.begin(context);
        // All names go first, so that no callback can spawn anything more.
        for pool in mem::take(&mut self.registry.names).into_values() {
            self.cause(context, |pools, cx| pools.close(cx, pool));
        }
    }

    /// Sets how many spawns and despawns the callbacks of one call may ask for: 1,024 at first.
    pub fn set_cascade_limit(&mut self, limit: usize) {
        self.queue.set_limit(limit);
    }
}

/// Spawning and despawning.
impl<P: Prefab> PoolManager<P> {
    /// Spawns the prefab's most recently despawned object, or else a new one. If the prefab's asset is not resident,
    /// this blocks on it; [`warm_up`](Self::warm_up) first, or use [`try_spawn`](Self::try_spawn).
    #[track_caller]
    pub fn spawn(
        &mut self,
        context: &mut P::Context,
        pool: &str,
        prefab: &str,
        args: P::Args,
    ) -> Result<Instance<P>, PoolError> {
        // Not through `cause`, whose closure would hide the game's line from the loader's list of holders.
        self.begin(context);
        let prefab = self.registry.prefab(pool, prefab)?;
        let object = self.obtain(context, prefab)?;
        let instance = self.registry.nodes.reserve();
        self.activate(context, prefab, instance, object, args);
        self.finish(context);
        Ok(instance)
    }

    /// As [`spawn`](Self::spawn), but it never blocks: it starts a warm-up and returns [`PoolError::Loading`] instead.
    #[track_caller]
    pub fn try_spawn(
        &mut self,
        context: &mut P::Context,
        pool: &str,
        prefab: &str,
        args: P::Args,
    ) -> Result<Instance<P>, PoolError> {
        self.begin(context);
        let id = self.registry.prefab(pool, prefab)?;
        let Registry { prefabs, loader, .. } = &mut self.registry;
        let own = &mut prefabs[id];
        if own.asset.is_none() {
            // Asking the loader whether the asset is resident would not do: another thread might then release it.
            own.warm_to = own.warm_to.max(own.instances() + 1);
            own.load_ahead(loader);
            if !own.has_loaded()? {
                return Err(PoolError::Loading(prefab.into()));
            }
        }
        let spawned = self.spawn(context, pool, prefab, args);
        if let Some(own) = self.registry.prefabs.get_mut(id).filter(|own| own.warm_to == 1) {
            own.stop_warming();
        }
        spawned
    }

    /// Makes an object dormant, in constant time. `false` if the handle is stale.
    pub fn despawn(&mut self, context: &mut P::Context, instance: Instance<P>) -> bool {
        self.cause(context, |pools, cx| pools.retire(cx, instance, Fate::Pooled))
    }

    /// Despawns an object and destroys it rather than pooling it. `false` if the handle is stale.
    pub fn discard(&mut self, context: &mut P::Context, instance: Instance<P>) -> bool {
        self.cause(context, |pools, cx| pools.retire(cx, instance, Fate::Destroyed))
    }

    /// Despawns a pool's objects, oldest first, and says how many.
    pub fn despawn_all(&mut self, context: &mut P::Context, pool: &str) -> usize {
        self.despawn_unless(context, pool, |_, _, _| false)
    }

    /// Despawns one prefab's objects, oldest first, and says how many.
    pub fn despawn_all_of(&mut self, context: &mut P::Context, pool: &str, prefab: &str) -> usize {
        let prefab = self.registry.find_prefab(pool, prefab);
        self.despawn_unless(context, pool, |_, _, node| Some(node.prefab) != prefab)
    }

    /// Visits a pool's objects, oldest first, and despawns those for which `keep` is false; says how many. This is the
    /// way to update them each frame. Objects spawned meanwhile are not visited.
    pub fn retain(
        &mut self,
        context: &mut P::Context,
        pool: &str,
        mut keep: impl FnMut(&mut P::Context, Instance<P>, &mut P) -> bool,
    ) -> usize {
        self.despawn_unless(context, pool, |cx, instance, node| keep(cx, instance, &mut node.object))
    }

    fn despawn_unless(
        &mut self,
        context: &mut P::Context,
        pool: &str,
        mut keep: impl FnMut(&mut P::Context, Instance<P>, &mut Node<P>) -> bool,
    ) -> usize {
        self.cause(context, |pools, cx| {
            let mut to_visit = mem::take(&mut pools.to_visit);
            to_visit.extend(pools.iter(pool).map(|(instance, _)| instance));
            let mut despawned = 0;
            for instance in to_visit.drain(..) {
                if pools.registry.is_active(instance) && !keep(cx, instance, &mut pools.registry.nodes[instance]) {
                    pools.retire(cx, instance, Fate::Pooled);
                    pools.follow_up(cx);
                    despawned += 1;
                }
            }
            pools.to_visit = to_visit;
            despawned
        })
    }
}

/// Questions. A pool that does not exist is empty.
impl<P: Prefab> PoolManager<P> {
    /// Whether a spawn pool has this name.
    pub fn has_pool(&self, name: &str) -> bool {
        self.registry.find_pool(name).is_some()
    }

    /// A spawned object.
    pub fn get(&self, instance: Instance<P>) -> Option<&P> {
        self.registry.is_active(instance).then(|| &self.registry.nodes[instance].object)
    }

    /// A spawned object.
    pub fn get_mut(&mut self, instance: Instance<P>) -> Option<&mut P> {
        self.registry.is_active(instance).then(|| &mut self.registry.nodes[instance].object)
    }

    /// A pool's spawned objects, oldest first.
    pub fn iter<'a>(&'a self, pool: &str) -> impl Iterator<Item = (Instance<P>, &'a P)> + use<'a, P> {
        let Registry { pools, nodes, .. } = &self.registry;
        let instances = self.registry.find_pool(pool).map(|pool| pools[pool].active.iter(nodes));
        instances.into_iter().flatten().map(|instance| (instance, &nodes[instance].object))
    }

    /// One prefab's counts, all zero if it has not been used.
    pub fn stats(&self, pool: &str, prefab: &str) -> PrefabStats {
        self.registry.find_prefab(pool, prefab).map(|prefab| self.registry.prefabs[prefab].stats).unwrap_or_default()
    }

    /// Each pool's name, prefab's key and counts, sorted.
    pub fn all_stats(&self) -> impl Iterator<Item = (&str, &str, PrefabStats)> {
        let Registry { names, pools, prefabs, .. } = &self.registry;
        names.iter().filter(|&(name, _)| self.has_pool(name)).flat_map(move |(name, &pool)| {
            pools[pool].prefabs.iter().map(move |(key, &prefab)| (name.as_str(), key.as_str(), prefabs[prefab].stats))
        })
    }
}

impl<P: Prefab> fmt::Debug for PoolManager<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.all_stats().map(|(pool, prefab, stats)| ((pool, prefab), stats))).finish()
    }
}
