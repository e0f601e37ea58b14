use baler_loader::pool::*;
use baler_loader::testing::TestSource;
use baler_loader::{AssetHandle, BoxError, ErrorKind, Scope};

use crate::rig::*;

#[test]
fn pool_names_are_unique_and_each_pool_has_its_own_prefab_pools() {
    let mut rig = PoolRig::new();
    assert!(
        matches!(rig.pools.add_pool(POOL, PoolSettings::new()), Err(PoolError::DuplicatePool(name)) if name == POOL)
    );
    rig.pools.add_pool("attic", PoolSettings::new()).unwrap();
    rig.cycle(["bat"]);
    rig.pools.spawn(&mut rig.world, "attic", "bat", Orders::default()).unwrap();
    let listed: Vec<_> =
        rig.pools.all_stats().map(|(pool, prefab, stats)| (pool, prefab, stats.active, stats.dormant)).collect();
    assert_eq!(listed, [("attic", "bat", 1, 0), (POOL, "bat", 0, 1)]);
}

#[test]
fn unknown_names_are_errors_that_change_nothing() {
    let mut rig = PoolRig::new();
    let unknown_pool = rig.pools.spawn(&mut rig.world, "attic", "bat", Orders::default());
    assert_eq!(unknown_pool.unwrap_err().to_string(), "no pool is called `attic`");
    let Err(PoolError::Load(error)) = rig.spawn_with("cat", Orders::default()) else { panic!("spawned") };
    assert_eq!((error.kind(), rig.pools.all_stats().count()), (ErrorKind::NotFound, 0));
    assert!(error.to_string().contains("cat"));
}

#[test]
fn each_callback_runs_once_for_each_change_of_state() {
    let mut rig = PoolRig::new();
    let first = rig.spawn_with("bat", Orders { hp: 5, ..Orders::default() }).unwrap();
    rig.pools.get_mut(first).unwrap().hp -= 4;
    rig.despawn(first);
    let second = rig.spawn_with("bat", Orders { hp: 7, ..Orders::default() }).unwrap();
    assert_eq!(rig.pools.get(second).map(|bat| (bat.hp, &bat.made_from[..])), Some((7, &b"bat"[..])));
    assert!(rig.pools.discard(&mut rig.world, second));
    assert_eq!(rig.world.take_log(), "create 1, spawn 1, despawn 1, spawn 1, despawn 1, destroy 1");
}

#[test]
fn the_most_recently_despawned_instance_of_that_prefab_is_reused() {
    let mut rig = PoolRig::new();
    rig.cycle(["bat", "bat", "rat"]);
    _ = ["bat"; 3].map(|prefab| rig.spawn(prefab));
    assert_eq!(rig.world.take_log(), "spawn 2, spawn 1, create 4, spawn 4");
}

#[test]
fn a_failed_load_or_create_leaves_no_instance_and_no_count() {
    let mut rig = PoolRig::new();
    rig.source.fail("fur");
    assert!(matches!(rig.spawn_with("bat", Orders::default()), Err(PoolError::Load(_))));
    rig.source.repair("fur");
    rig.world.refuses = true;
    let error = rig.spawn_with("bat", Orders::default()).unwrap_err();
    assert_eq!(error.to_string(), "could not create an instance of `bat`: out of entities");
    assert_eq!((rig.bats(), rig.loader.snapshot().is_empty()), (PrefabStats::default(), true));
}

#[test]
fn a_handle_stays_stale_when_its_object_is_spawned_again() {
    let mut rig = PoolRig::new();
    let old = rig.spawn("bat");
    assert!(rig.despawn(old) && !rig.despawn(old));
    let new = rig.spawn("bat");
    assert!(!rig.despawn(old) && !rig.pools.discard(&mut rig.world, old) && rig.pools.get(old).is_none());
    assert_eq!(rig.pools.get(new).map(|bat| bat.serial), Some(1));
}

#[test]
fn despawning_all_works_for_a_prefab_and_for_a_pool() {
    let mut rig = PoolRig::new();
    _ = ["bat", "rat", "bat", "rat"].map(|prefab| rig.spawn(prefab));
    rig.world.log.clear();
    assert_eq!(rig.pools.despawn_all_of(&mut rig.world, POOL, "unused"), 0);
    assert_eq!(rig.pools.despawn_all_of(&mut rig.world, POOL, "rat"), 2);
    assert_eq!(rig.pools.despawn_all(&mut rig.world, POOL), 2);
    assert_eq!(rig.world.take_log(), "despawn 2, despawn 4, despawn 1, despawn 3");
}

#[test]
fn retaining_despawns_while_it_iterates() {
    let mut rig = PoolRig::new();
    _ = [2, 1, 1, 3].map(|hp| rig.spawn_with("bat", Orders { hp, ..Orders::default() }).unwrap());
    let despawned = rig.pools.retain(&mut rig.world, POOL, |_, _, bat| {
        bat.hp -= 1;
        bat.hp > 0
    });
    let left: Vec<_> = rig.pools.iter(POOL).map(|(_, bat)| (bat.serial, bat.hp)).collect();
    assert_eq!((despawned, left), (2, vec![(1, 1), (4, 2)]));
}

#[test]
fn a_limit_refuses_a_spawn_and_takes_no_instance_from_its_holder() {
    let mut rig = PoolRig::new();
    rig.pools.declare(POOL, "bat", PrefabSettings::new().max_active(2)).unwrap();
    assert!(rig.loader.snapshot().is_empty());
    let held = ["bat", "bat", "rat", "rat", "rat"].map(|prefab| rig.spawn(prefab));
    assert!(matches!(rig.spawn_with("bat", Orders::default()), Err(PoolError::Exhausted(key)) if key == "bat"));
    assert!(held.iter().all(|&instance| rig.pools.get(instance).is_some()));
    rig.despawn(held[0]);
    rig.spawn("bat");
}

#[test]
fn a_prefab_pool_holds_one_count_while_it_has_an_instance() {
    let mut rig = PoolRig::new();
    rig.cycle(["bat"; 100]);
    assert_eq!((count(&rig.loader, "bat"), rig.source.opens("bat")), (1, 1));
    rig.pools.trim(&mut rig.world, POOL, "bat", 1);
    assert_eq!(count(&rig.loader, "bat"), 1);
    rig.pools.trim(&mut rig.world, POOL, "bat", 0);
    assert!(rig.loader.snapshot().is_empty());
    rig.spawn("bat");
    assert_eq!((count(&rig.loader, "bat"), rig.source.opens("bat")), (1, 2));
}

#[test]
fn a_snapshot_blames_the_line_of_the_game_that_spawned() {
    let mut rig = PoolRig::new();
    rig.spawn("bat");
    assert!(rig.loader.snapshot().asset("bat").unwrap().holders[0].location.contains("rig.rs"));
}

#[test]
fn removing_a_pool_despawns_then_destroys_then_releases() {
    struct Watcher;
    impl Prefab for Watcher {
        type Context = baler_loader::Loader;
        type Args = ();
        fn create(_: &mut Self::Context, _: &AssetHandle) -> Result<Self, BoxError> {
            Ok(Self)
        }
        fn on_spawn(&mut self, _: &mut Self::Context, (): (), _: &mut Commands<'_, Self>) {}
        fn destroy(self, loader: &mut Self::Context) {
            assert!(loader.is_resident("bat"));
        }
    }
    let mut rig = PoolRig::on(TestSource::loader, PoolSettings::new().dormant_capacity(1));
    rig.cycle(["rat"]);
    _ = ["bat", "bat"].map(|prefab| rig.spawn(prefab));
    rig.world.log.clear();
    assert!(rig.pools.remove_pool(&mut rig.world, POOL) && !rig.pools.remove_pool(&mut rig.world, POOL));
    assert_eq!(rig.world.take_log(), "despawn 2, despawn 3, destroy 1, destroy 2, destroy 3");

    let mut watchers = PoolManager::<Watcher>::new(&rig.loader);
    watchers.add_pool(POOL, PoolSettings::new()).unwrap();
    watchers.spawn(&mut rig.loader, POOL, "bat", ()).unwrap();
    watchers.remove_pool(&mut rig.loader, POOL);
    assert!(rig.loader.snapshot().is_empty());
}

#[test]
fn statistics_count_every_change() {
    let mut rig = PoolRig::new();
    rig.cycle(["bat"; 3]);
    rig.spawn("bat");
    rig.pools.trim(&mut rig.world, POOL, "bat", 1);
    let PrefabStats { active, dormant, peak_active, created, reused, destroyed, .. } = rig.bats();
    assert_eq!([active, dormant, peak_active, created, reused, destroyed], [1, 1, 3, 3, 1, 1]);
}

#[test]
fn dropping_releases_without_callbacks_and_shutting_down_runs_them() {
    for (shuts_down, log) in [(false, ""), (true, "despawn 1, destroy 1")] {
        let mut rig = PoolRig::new();
        rig.spawn("bat");
        rig.pools.warm_up(POOL, "rat", 1).unwrap();
        rig.world.log.clear();
        if shuts_down {
            rig.pools.shutdown(&mut rig.world);
            assert!(rig.loader.snapshot().is_empty());
        }
        drop(rig.pools);
        assert_eq!((rig.world.take_log().as_str(), rig.loader.snapshot().is_empty()), (log, true));
    }
}

#[test]
fn a_pool_whose_guard_is_dropped_is_gone_at_once_and_its_name_is_free() {
    let PoolRig { mut pools, mut world, loader, .. } = PoolRig::new();
    let mut scope = Scope::new();
    scope.hold(pools.add_scoped_pool("attic", PoolSettings::new()).unwrap());
    let bat = pools.spawn(&mut world, "attic", "bat", Orders::default()).unwrap();
    scope.clear();
    assert!(!pools.has_pool("attic") && pools.get(bat).is_none() && pools.all_stats().next().is_none());

    let guard = pools.add_scoped_pool("attic", PoolSettings::new()).unwrap();
    pools.spawn(&mut world, "attic", "rat", Orders::default()).unwrap();
    assert_eq!(world.take_log(), "create 1, spawn 1, despawn 1, destroy 1, create 2, spawn 2");
    assert_eq!((pools.iter("attic").count(), count(&loader, "bat")), (1, 0));
    drop(pools);
    drop(guard);
}

#[test]
fn spawning_and_despawning_from_a_warm_pool_allocates_nothing() {
    struct Shot(u32);
    impl Prefab for Shot {
        type Context = ();
        type Args = u32;
        fn create((): &mut (), _: &AssetHandle) -> Result<Self, BoxError> {
            Ok(Self(0))
        }
        fn on_spawn(&mut self, (): &mut (), speed: u32, _: &mut Commands<'_, Self>) {
            self.0 = speed;
        }
    }
    let mut pools = PoolManager::<Shot>::new(&build().loader());
    let settings = PoolSettings::new().dormant_capacity(64).prefabs(PrefabSettings::new().cull_above(8, seconds(9.0)));
    pools.add_pool(POOL, settings).unwrap();
    let mut frame = |is_cold: bool| {
        allocation_counter::measure(|| {
            if is_cold {
                return pools.preload(&mut (), POOL, "bat", 64).unwrap();
            }
            for shot in [7; 64].map(|speed| pools.spawn(&mut (), POOL, "bat", speed).unwrap()) {
                assert!(pools.get(shot).is_some_and(|shot| shot.0 == 7) && pools.despawn(&mut (), shot));
            }
            assert!(pools.update(&mut (), seconds(1.0)).is_empty());
        })
        .count_total
    };
    assert!(frame(true) > 0);
    assert_eq!([frame(false), frame(false)], [0, 0]);
}

#[test]
fn all_names_of_an_asset_are_one_prefab() {
    let loader = build().asset("foes/cat", "cat").address("kitten").loader();
    let (mut pools, mut world) = (PoolManager::<Critter>::new(&loader), World::default());
    pools.add_pool(POOL, PoolSettings::new()).unwrap();
    for name in ["kitten", "foes/cat", "foes\\cat"] {
        pools.spawn(&mut world, POOL, name, Orders::default()).unwrap();
    }
    let listed: Vec<_> = pools.all_stats().map(|(_, prefab, stats)| (prefab, stats.active)).collect();
    assert_eq!(listed, [("foes/cat", 3)]);
}
