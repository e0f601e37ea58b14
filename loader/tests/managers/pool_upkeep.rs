use baler_loader::pool::*;
use baler_loader::testing::TestSource;

use crate::rig::*;

fn culled() -> PoolRig {
    PoolRig::with(PrefabSettings::new().cull_above(2, seconds(10.0)))
}

#[test]
fn preloading_tops_up_without_spawning() {
    let mut rig = PoolRig::new();
    rig.spawn("bat");
    rig.pools.preload(&mut rig.world, POOL, "bat", 3).unwrap();
    rig.pools.preload(&mut rig.world, POOL, "bat", 3).unwrap();
    assert_eq!(rig.world.take_log(), "create 1, spawn 1, create 2, create 3");
}

#[test]
fn a_budget_spreads_a_warm_up_over_updates() {
    let mut rig = PoolRig::with(PrefabSettings::new().warm_per_update(4));
    rig.pools.warm_up(POOL, "bat", 10).unwrap();
    assert_eq!((rig.update(0.0), rig.source.reads()), (0, 0));
    rig.loader.update(usize::MAX);
    let steps = [0.0; 4].map(|now| (rig.update(now), rig.pools.is_warming(), count(&rig.loader, "bat")));
    assert_eq!(steps, [(4, true, 1), (8, true, 1), (10, false, 1), (10, false, 1)]);
}

#[test]
fn a_stalled_read_holds_up_neither_a_warm_up_nor_a_tried_spawn() {
    let mut rig = PoolRig::on(threaded, PoolSettings::new());
    rig.source.gate("fur");
    rig.pools.warm_up(POOL, "bat", 3).unwrap();
    rig.source.wait_for_stall("fur");
    let try_rat = |rig: &mut PoolRig| rig.pools.try_spawn(&mut rig.world, POOL, "rat", Orders::default());
    assert!(matches!(try_rat(&mut rig), Err(PoolError::Loading(key)) if key == "rat"));
    assert_eq!((rig.update(0.0), rig.pools.is_warming()), (0, true));

    rig.source.ungate("fur");
    rig.loader.load_all(["bat", "rat"]).unwrap();
    try_rat(&mut rig).unwrap();
    assert_eq!((rig.update(0.0), rig.world.created, rig.source.opens("rat")), (3, 4, 1));
}

#[test]
fn a_tried_spawn_reports_a_failure_and_then_holds_nothing() {
    let mut rig = PoolRig::new();
    let try_bat = |rig: &mut PoolRig| {
        rig.loader.update(usize::MAX);
        rig.pools.try_spawn(&mut rig.world, POOL, "bat", Orders::default()).unwrap_err()
    };
    rig.source.fail("bat");
    assert!(matches!([try_bat(&mut rig), try_bat(&mut rig)], [PoolError::Loading(_), PoolError::Load(_)]));
    rig.source.repair("bat");
    rig.world.refuses = true;
    assert!(matches!([try_bat(&mut rig), try_bat(&mut rig)], [PoolError::Loading(_), PoolError::Create { .. }]));
    assert!(rig.loader.snapshot().is_empty());
}

#[test]
fn a_failed_warm_up_is_reported_once_and_holds_nothing() {
    let mut rig = PoolRig::new();
    rig.source.fail("bat");
    rig.world.refuses = true;
    rig.pools.warm_up(POOL, "bat", 2).unwrap();
    rig.pools.warm_up(POOL, "rat", 2).unwrap();
    rig.loader.update(usize::MAX);
    assert!(matches!(
        rig.pools.update(&mut rig.world, seconds(0.0))[..],
        [PoolError::Load(_), PoolError::Create { .. }]
    ));
    assert_eq!((rig.update(0.0), rig.pools.is_warming(), rig.loader.snapshot().is_empty()), (0, false, true));
}

#[test]
fn a_warm_up_can_be_cancelled() {
    let mut rig = PoolRig::new();
    rig.pools.warm_up(POOL, "bat", 2).unwrap();
    rig.pools.warm_up(POOL, "bat", 0).unwrap();
    assert!(rig.loader.snapshot().is_empty() && !rig.pools.is_warming());
}

#[test]
fn a_warm_up_reads_nothing_on_the_games_thread_even_after_a_rebuild() {
    let mut rig = PoolRig::new();
    rig.pools.warm_up(POOL, "bat", 1).unwrap();
    rig.loader.update(usize::MAX);
    rig.source.publish(&build().asset("bat", "vampire"));
    rig.loader.reload().unwrap();
    let reads = rig.source.reads();
    assert_eq!((rig.update(0.0), rig.source.reads()), (0, reads));

    rig.loader.update(usize::MAX);
    let reads = rig.source.reads();
    assert_eq!((rig.update(0.0), rig.source.reads()), (1, reads));
    let fresh = rig.spawn("bat");
    assert_eq!(rig.pools.get(fresh).unwrap().made_from, b"vampire");
}

#[test]
fn trimming_destroys_the_longest_dormant() {
    let mut rig = PoolRig::new();
    rig.cycle(["rat", "bat", "bat", "bat", "rat"]);
    assert_eq!(rig.pools.trim(&mut rig.world, POOL, "bat", 2), 1);
    assert_eq!(rig.pools.trim_all(&mut rig.world, POOL, 2), 2);
    assert_eq!(rig.world.take_log(), "destroy 2, destroy 1, destroy 3");
}

#[test]
fn a_pools_capacity_holds_across_its_prefabs_after_each_despawn() {
    let mut rig = PoolRig::on(TestSource::loader, PoolSettings::new().dormant_capacity(2));
    _ = ["rat", "bat", "bat"].map(|prefab| rig.spawn(prefab));
    rig.world.log.clear();
    rig.pools.despawn_all(&mut rig.world, POOL);
    assert_eq!(rig.world.take_log(), "despawn 1, despawn 2, despawn 3, destroy 1");
    assert_eq!(count(&rig.loader, "rat"), 0);
}

#[test]
fn nothing_is_culled_by_default() {
    let mut rig = PoolRig::new();
    rig.cycle(["bat"; 12]);
    assert_eq!(rig.update(1e9), 12);
}

#[test]
fn culling_destroys_a_few_of_the_longest_dormant_after_each_delay() {
    let mut rig = culled();
    rig.cycle(["bat"; 12]);
    assert_eq!([9.0, 10.0, 20.0, 30.0, 40.0].map(|now| rig.update(now)), [12, 8, 4, 2, 2]);
    assert_eq!(rig.world.log, (1..=10).map(|serial| format!("destroy {serial}")).collect::<Vec<_>>());
}

#[test]
fn one_update_makes_one_pass_however_late_it_is() {
    let mut rig = PoolRig::with(PrefabSettings::new().cull_above(2, seconds(10.0)).cull_per_pass(3));
    rig.cycle(["bat"; 12]);
    assert_eq!([100.0, 109.0, 110.0].map(|now| rig.update(now)), [9, 9, 6]);
}

#[test]
fn the_cull_timer_runs_from_the_first_surplus_and_is_cancelled_without_one() {
    let mut rig = culled();
    rig.cycle(["bat"; 3]);
    rig.update(5.0);
    rig.cycle(["bat"]);
    assert_eq!([10.0, 15.0].map(|now| rig.update(now)), [3, 2]);

    let mut rig = culled();
    let late = rig.spawn("bat");
    rig.cycle(["bat"; 3]);
    rig.update(5.0);
    rig.despawn(late);
    assert_eq!(rig.update(10.0), 2);
}
