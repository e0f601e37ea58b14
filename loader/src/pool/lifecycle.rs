//! An instance's changes of state, each with its callback.

use super::commands::{Command, Fate, Queued};
use super::registry::{Dormant, PoolId, PrefabId};
use super::{Commands, Instance, PoolError, PoolManager, Prefab};
use crate::Request;

/// A game that never updates would otherwise collect errors for ever.
const MAX_UNREPORTED: usize = 1024;

impl<P: Prefab> PoolManager<P> {
    /// Runs an outside call and all that follows from it. Dropped guards are heeded on both sides.
    pub(super) fn cause<T>(&mut self, cx: &mut P::Context, call: impl FnOnce(&mut Self, &mut P::Context) -> T) -> T {
        self.begin(cx);
        let result = call(self, cx);
        self.finish(cx);
        result
    }

    pub(super) fn begin(&mut self, cx: &mut P::Context) {
        self.close_abandoned(cx);
        self.follow_loader(cx);
        self.begin_cause();
    }

    fn begin_cause(&mut self) {
        self.queue.begin_cause();
        self.is_cut = false;
    }

    pub(super) fn finish(&mut self, cx: &mut P::Context) {
        self.follow_up(cx);
        self.close_abandoned(cx);
    }

    fn close_abandoned(&mut self, cx: &mut P::Context) {
        while let Some(pool) = self.registry.guards.pop_dropped() {
            self.begin_cause();
            self.close(cx, pool);
        }
    }

    /// Applies what callbacks have asked for.
    pub(super) fn follow_up(&mut self, cx: &mut P::Context) {
        loop {
            match self.queue.pop(|queued| self.registry.prefabs[queued.by].key.clone()) {
                Ok(None) => return,
                Ok(Some(Queued { instance, command: Command::Retire(fate), .. })) => {
                    self.retiring.remove(&instance);
                    self.retire(cx, instance, fate);
                }
                Ok(Some(Queued { instance, command: Command::Spawn(prefab, args), .. })) => {
                    match self.obtain(cx, prefab) {
                        Ok(object) => self.activate(cx, prefab, instance, object, args),
                        Err(error) => {
                            self.registry.nodes.remove(instance);
                            self.report(error);
                        }
                    }
                }
                Err(limit) => {
                    self.retiring.clear();
                    for spawn in self.queue.discard().filter(|queued| matches!(queued.command, Command::Spawn(..))) {
                        self.registry.nodes.remove(spawn.instance);
                    }
                    if !std::mem::replace(&mut self.is_cut, true) {
                        self.report(limit.into());
                    }
                }
            }
        }
    }

    pub(super) fn report(&mut self, error: PoolError) {
        if self.errors.len() < MAX_UNREPORTED {
            self.errors.push(error);
        }
    }

    /// An object to spawn: the latest to be despawned, or else a new one.
    #[track_caller]
    pub(super) fn obtain(&mut self, cx: &mut P::Context, prefab: PrefabId) -> Result<P, PoolError> {
        let own = &self.registry.prefabs[prefab];
        if self.registry.guards.is_dropped(own.pool) {
            return Err(PoolError::UnknownPool(self.registry.pools[own.pool].name.clone()));
        }
        if own.stats.active >= own.settings.max_active {
            return Err(PoolError::Exhausted(own.key.clone()));
        }
        let Some(object) = self.registry.take_dormant(prefab, Dormant::Latest) else { return self.create(cx, prefab) };
        self.registry.prefabs[prefab].stats.reused += 1;
        Ok(object)
    }

    /// Blocks on the asset if it is not resident.
    #[track_caller]
    pub(super) fn create(&mut self, cx: &mut P::Context, prefab: PrefabId) -> Result<P, PoolError> {
        let own = &mut self.registry.prefabs[prefab];
        let mut loaded = own.request.as_ref().and_then(Request::try_get).and_then(Result::ok);
        let asset = match own.asset.as_ref().or(loaded.as_ref()) {
            Some(asset) => asset,
            None => loaded.insert(self.registry.loader.load(&own.key)?),
        };
        let object = P::create(cx, asset).map_err(|cause| PoolError::Create { prefab: own.key.clone(), cause })?;
        if loaded.is_some() {
            (own.asset, own.request) = (loaded, None);
        }
        own.stats.created += 1;
        // Room for every instance to be dormant, so that no despawn allocates.
        own.dormant.reserve(own.stats.active + 1);
        Ok(object)
    }

    pub(super) fn activate(
        &mut self,
        cx: &mut P::Context,
        prefab: PrefabId,
        instance: Instance<P>,
        mut object: P,
        args: P::Args,
    ) {
        object.on_spawn(cx, args, &mut self.commands(prefab, instance));
        self.registry.put_active(prefab, instance, object);
    }

    pub(super) fn retire(&mut self, cx: &mut P::Context, instance: Instance<P>, fate: Fate) -> bool {
        let Some((prefab, mut object)) = self.registry.take_active(instance) else { return false };
        object.on_despawn(cx, &mut self.commands(prefab, instance));
        // The old asset stays resident until its object has been destroyed.
        let old_asset = self.registry.outdated.remove(&instance);
        if fate == Fate::Destroyed || old_asset.is_some() {
            self.destroy(cx, prefab, object);
            return true;
        }
        self.registry.put_dormant(prefab, object);
        let pool = self.registry.prefabs[prefab].pool;
        if let Some(capacity) = self.registry.pools[pool].settings.dormant_capacity {
            self.trim_pool(cx, pool, capacity);
        }
        true
    }

    fn destroy(&mut self, cx: &mut P::Context, prefab: PrefabId, object: P) {
        object.destroy(cx);
        let own = &mut self.registry.prefabs[prefab];
        own.stats.destroyed += 1;
        if own.instances() == 0 {
            // A warm-up takes the asset over, so that it is not freed and read again.
            own.request = (own.warm_to > 0).then(|| self.registry.loader.request(&own.key));
            own.asset = None;
        }
    }

    /// Destroys up to `count` of a prefab's longest-dormant instances, and says how many.
    pub(super) fn destroy_dormant(&mut self, cx: &mut P::Context, prefab: PrefabId, count: usize) -> usize {
        let mut destroyed = 0;
        while destroyed < count
            && let Some(object) = self.registry.take_dormant(prefab, Dormant::Longest)
        {
            self.destroy(cx, prefab, object);
            destroyed += 1;
        }
        destroyed
    }

    pub(super) fn trim_pool(&mut self, cx: &mut P::Context, pool: PoolId, keep: usize) -> usize {
        let surplus = self.registry.pools[pool].dormant.len.saturating_sub(keep);
        for _ in 0..surplus {
            let oldest = self.registry.pools[pool].dormant.oldest.expect("there is a surplus");
            self.destroy_dormant(cx, self.registry.nodes[oldest].prefab, 1);
        }
        surplus
    }

    /// Despawns, then destroys, then releases.
    pub(super) fn close(&mut self, cx: &mut P::Context, pool: PoolId) {
        let Some(own) = self.registry.pools.get_mut(pool) else { return };
        own.settings.dormant_capacity = None;
        if self.registry.names.get(&own.name) == Some(&pool) {
            self.registry.names.remove(&own.name);
        }
        while let Some(instance) = self.registry.pools[pool].active.oldest {
            self.retire(cx, instance, Fate::Pooled);
            self.follow_up(cx);
        }
        self.trim_pool(cx, pool, 0);
        for prefab in self.registry.pools.remove(pool).into_iter().flat_map(|own| own.prefabs.into_values()) {
            self.registry.prefabs.remove(prefab);
        }
    }

    fn commands(&mut self, prefab: PrefabId, instance: Instance<P>) -> Commands<'_, P> {
        Commands {
            instance,
            prefab,
            registry: &mut self.registry,
            queue: &mut self.queue,
            retiring: &mut self.retiring,
        }
    }
}
