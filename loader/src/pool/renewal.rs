//! Keeps pools from spawning an asset that a reload, a switch, a mount or a change of variants has replaced.

use super::registry::PrefabId;
use super::{PoolManager, Prefab};
use crate::AssetHandle;

impl<P: Prefab> PoolManager<P> {
    pub(super) fn follow_loader(&mut self, cx: &mut P::Context) {
        let generation = self.registry.loader.generation();
        if std::mem::replace(&mut self.registry.generation, generation) != generation {
            for prefab in self.registry.prefabs.iter().map(|(prefab, _)| prefab).collect::<Vec<_>>() {
                self.renew(cx, prefab);
            }
        }
    }

    /// Destroys the dormant objects of a replaced asset, and starts a warm-up that makes as many of the new one.
    fn renew(&mut self, cx: &mut P::Context, prefab: PrefabId) {
        let registry = &mut self.registry;
        let own = &mut registry.prefabs[prefab];
        if own.request.is_some() {
            // The new request shares all reads that are still of use.
            own.request = Some(registry.loader.request(&own.key));
        }
        let now = registry.loader.find(&own.key).ok();
        let is_replaced =
            |old: &mut AssetHandle| old.is_stale() || now.as_ref().is_none_or(|now| now.asset().path() != old.path());
        let Some(old) = own.asset.take_if(is_replaced) else { return };
        for instance in registry.pools[own.pool].active.iter(&registry.nodes) {
            if registry.nodes[instance].prefab == prefab {
                registry.outdated.entry(instance).or_insert_with(|| old.clone());
            }
        }
        if now.is_some() {
            own.warm_to = own.warm_to.max(own.instances());
        }
        self.destroy_dormant(cx, prefab, usize::MAX);
        self.registry.prefabs[prefab].load_ahead(&self.registry.loader);
    }
}
