//! The spawn pools, their prefab pools and their instances. Nothing here calls the game.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use baler_common::Handle;
use baler_common::internal::{Arena, Guards};

use super::chain::{Chain, Node, Nodes};
use super::{Instance, PoolError, PoolSettings, PrefabSettings, PrefabStats};
use crate::runtime::folded;
use crate::{AssetHandle, AssetInfo, Loader, Request};

pub type PoolId = Handle<PoolSettings>;
pub type PrefabId = Handle<PrefabSettings>;

pub struct Registry<P> {
    // First, so that objects are dropped before the assets that they were made from.
    pub nodes: Nodes<P>,
    /// The active instances whose asset has been replaced, each with the one that it was made from.
    pub outdated: foldhash::HashMap<Instance<P>, AssetHandle>,
    pub prefabs: Arena<PrefabPool<P>, PrefabSettings>,
    pub pools: Arena<SpawnPool<P>, PoolSettings>,
    /// A pool loses its name as soon as its removal begins, so nothing more is spawned in it.
    pub names: BTreeMap<String, PoolId>,
    pub guards: Guards<PoolId>,
    pub loader: Loader,
    /// The loader's, when the prefabs' assets were last compared with it.
    pub generation: u64,
    /// The time of the latest update.
    pub now: Duration,
}

pub struct SpawnPool<P> {
    pub name: String,
    pub settings: PoolSettings,
    pub prefabs: BTreeMap<String, PrefabId>,
    pub active: Chain<P>,
    pub dormant: Chain<P>,
}

pub struct PrefabPool<P> {
    pub key: String,
    pub pool: PoolId,
    pub settings: PrefabSettings,
    pub stats: PrefabStats,
    /// Longest dormant first.
    pub dormant: VecDeque<Instance<P>>,
    /// Held from the first instance that is made from it, until no instance is left or it is replaced.
    pub asset: Option<AssetHandle>,
    pub cull_due: Option<Duration>,
    /// How many instances a warm-up is working towards; 0 if there is none.
    pub warm_to: usize,
    /// A warm-up's load, until there is an instance to hold the asset.
    pub request: Option<Request>,
}

impl<P> PrefabPool<P> {
    pub fn instances(&self) -> usize {
        self.stats.active + self.stats.dormant
    }

    /// Follows each change in the number of dormant instances.
    pub fn recount(&mut self, now: Duration) {
        self.stats.dormant = self.dormant.len();
        let has_surplus = self.dormant.len() > self.settings.cull_above;
        self.cull_due = has_surplus.then(|| self.cull_due.unwrap_or(now.saturating_add(self.settings.cull_delay)));
    }

    pub fn is_cull_due(&self, now: Duration) -> bool {
        self.cull_due.is_some_and(|due| now >= due)
    }

    pub fn stop_warming(&mut self) {
        (self.warm_to, self.request) = (0, None);
    }

    /// Whether no background load is under way. One that has failed ends the warm-up.
    pub fn has_loaded(&mut self) -> Result<bool, PoolError> {
        match self.request.as_ref().map(Request::try_get) {
            Some(None) => Ok(false),
            Some(Some(Err(error))) => {
                self.stop_warming();
                Err(error.into())
            }
            Some(Some(Ok(_))) | None => Ok(true),
        }
    }

    /// Has the loader start on the asset, if a warm-up needs it.
    #[track_caller]
    pub fn load_ahead(&mut self, loader: &Loader) {
        if self.instances() >= self.warm_to {
            self.stop_warming();
        } else if self.asset.is_none() && self.request.is_none() {
            self.request = Some(loader.request(&self.key));
        }
    }
}

impl<P> Registry<P> {
    pub fn new(loader: Loader) -> Self {
        Self {
            nodes: Arena::new(),
            outdated: Default::default(),
            prefabs: Arena::new(),
            pools: Arena::new(),
            names: BTreeMap::new(),
            guards: Guards::new(),
            generation: loader.generation(),
            loader,
            now: Duration::ZERO,
        }
    }

    /// A pool whose guard has been dropped is gone, though its objects wait for a call with a context.
    pub fn find_pool(&self, name: &str) -> Option<PoolId> {
        self.names.get(name).copied().filter(|&pool| !self.guards.is_dropped(pool))
    }

    pub fn pool(&self, name: &str) -> Result<PoolId, PoolError> {
        self.find_pool(name).ok_or_else(|| PoolError::UnknownPool(name.into()))
    }

    pub fn is_open(&self, pool: PoolId) -> bool {
        self.pools.get(pool).is_some_and(|own| self.find_pool(&own.name) == Some(pool))
    }

    pub fn find_prefab(&self, pool: &str, key: &str) -> Option<PrefabId> {
        let prefabs = &self.pools[self.find_pool(pool)?].prefabs;
        prefabs.get(key).or_else(|| prefabs.get(one_spelling(&self.loader.find(key).ok()?, key))).copied()
    }

    /// Makes the prefab pool on first use.
    pub fn prefab(&mut self, pool: &str, key: &str) -> Result<PrefabId, PoolError> {
        let pool = self.pool(pool)?;
        if let Some(&prefab) = self.pools[pool].prefabs.get(key) {
            return Ok(prefab);
        }
        let found = self.loader.find(key)?;
        let spelling = one_spelling(&found, key);
        if let Some(&prefab) = self.pools[pool].prefabs.get(spelling) {
            return Ok(prefab);
        }
        let prefab = self.prefabs.insert(PrefabPool {
            key: key.into(),
            pool,
            settings: self.pools[pool].settings.prefabs,
            stats: PrefabStats::default(),
            dormant: VecDeque::new(),
            asset: None,
            cull_due: None,
            warm_to: 0,
            request: None,
        });
        self.pools[pool].prefabs.insert(spelling.into(), prefab);
        Ok(prefab)
    }

    /// Whether the game can still use this handle.
    pub fn is_active(&self, instance: Instance<P>) -> bool {
        let is_usable = |node: &Node<P>| node.is_active && !self.guards.is_dropped(self.prefabs[node.prefab].pool);
        self.nodes.get(instance).is_some_and(is_usable)
    }

    pub fn put_active(&mut self, prefab: PrefabId, reserved: Instance<P>, object: P) {
        let PrefabPool { pool, stats, .. } = &mut self.prefabs[prefab];
        self.pools[*pool].active.push(&mut self.nodes, reserved, Node::new(object, prefab, true));
        stats.active += 1;
        stats.peak_active = stats.peak_active.max(stats.active);
    }

    pub fn take_active(&mut self, instance: Instance<P>) -> Option<(PrefabId, P)> {
        let prefab = self.nodes.get(instance).filter(|node| node.is_active)?.prefab;
        let PrefabPool { pool, stats, .. } = &mut self.prefabs[prefab];
        stats.active -= 1;
        Some((prefab, self.pools[*pool].active.take(&mut self.nodes, instance)))
    }

    pub fn put_dormant(&mut self, prefab: PrefabId, object: P) {
        let (handle, own) = (self.nodes.reserve(), &mut self.prefabs[prefab]);
        self.pools[own.pool].dormant.push(&mut self.nodes, handle, Node::new(object, prefab, false));
        own.dormant.push_back(handle);
        own.recount(self.now);
    }

    pub fn take_dormant(&mut self, prefab: PrefabId, which: Dormant) -> Option<P> {
        let own = &mut self.prefabs[prefab];
        let handle = match which {
            Dormant::Longest => own.dormant.pop_front(),
            Dormant::Latest => own.dormant.pop_back(),
        }?;
        own.recount(self.now);
        Some(self.pools[own.pool].dormant.take(&mut self.nodes, handle))
    }
}

/// An asset's path, so that its other names lead to the same prefab. A variant's name stays, as it may mean another
/// file later.
fn one_spelling<'a>(found: &'a AssetInfo, key: &'a str) -> &'a str {
    match found.asset().variant_name() {
        Some(shared) if folded(shared) == folded(key) => shared,
        Some(_) if folded(found.asset().path()) != folded(key) => key,
        _ => found.asset().path(),
    }
}

pub enum Dormant {
    Longest,
    Latest,
}
