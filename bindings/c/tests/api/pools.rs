//! The pool manager, with callbacks that call it again.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::ptr::null;

use baler_c::BalerStatus::*;
use baler_c::*;

use crate::{bytes, game, get, last_error, open, status};

thread_local!(static CALLS: RefCell<Vec<String>> = RefCell::default());

pub fn note(call: String) {
    CALLS.with_borrow_mut(|calls| calls.push(call));
}

/// What the callbacks have noted since the last time.
pub fn calls() -> Vec<String> {
    CALLS.take()
}

fn name(object: *mut c_void) -> String {
    unsafe { &*object.cast::<String>() }.clone()
}

/// An object is its asset's text, and none can be made of "two".
unsafe extern "C" fn create(_: *mut c_void, asset: BalerAsset) -> *mut c_void {
    let text = String::from_utf8(bytes(asset)).unwrap();
    if text == "two" { std::ptr::null_mut() } else { Box::into_raw(Box::new(text)).cast() }
}

/// A spawn with a number above 0 spawns a wall with one less, and despawns itself.
unsafe extern "C" fn on_spawn(_: *mut c_void, object: *mut c_void, instance: BalerInstance, args: *const c_void) {
    let number = unsafe { *args.cast::<u64>() };
    note(format!("spawn {} {number}", name(object)));
    if number > 0 {
        let refused = [baler_pools_release(instance.pools), baler_pools_update(instance.pools, 0.0)];
        note(format!(
            "{:?} {:?} {refused:?}",
            spawn(instance.pools, WALL, number - 1).0,
            baler_instance_despawn(instance)
        ));
    }
}

unsafe extern "C" fn on_despawn(_: *mut c_void, object: *mut c_void, _: BalerInstance) {
    note(format!("despawn {}", name(object)));
}

unsafe extern "C" fn destroy(_: *mut c_void, object: *mut c_void) {
    note(format!("destroy {}", unsafe { Box::from_raw(object.cast::<String>()) }));
}

pub const POOL: &CStr = c"things";
pub const WALL: &CStr = c"art/wall.png";

pub fn manager(loader: BalerLoader) -> BalerPools {
    let (on_spawn, on_despawn) = (Some(on_spawn as _), Some(on_despawn as _));
    let prefab =
        BalerPrefab { create: Some(create), on_spawn, on_despawn, destroy: Some(destroy), ..Default::default() };
    get!(baler_pools_new(loader, &prefab))
}

fn with_pool(options: BalerPoolOptions) -> (tempfile::TempDir, BalerLoader, BalerPools) {
    let (folder, loader) = open(&game(), BalerOptions { flags: BALER_NO_THREADS, ..Default::default() });
    let pools = manager(loader);
    assert_eq!(unsafe { baler_pool_add(pools, POOL.as_ptr(), &options) }, BalerOk);
    (folder, loader, pools)
}

/// It overwrites the arguments afterwards, as a caller's next use of its stack would.
pub fn spawn(pools: BalerPools, prefab: &CStr, mut number: u64) -> (BalerStatus, BalerInstance) {
    let (mut instance, args) = (BalerInstance::default(), &raw mut number);
    let status = unsafe { baler_pool_spawn(pools, POOL.as_ptr(), prefab.as_ptr(), args.cast(), 8, &mut instance) };
    unsafe { args.write_volatile(0xdead) };
    (status, instance)
}

fn stats(pools: BalerPools) -> BalerPoolStats {
    get!(baler_pool_stats(pools, POOL.as_ptr(), WALL.as_ptr()))
}

#[test]
fn an_object_is_reused_but_its_instance_is_not() {
    let (_folder, loader, pools) = with_pool(BalerPoolOptions { max_active: 1, ..Default::default() });
    let (_, first) = spawn(pools, WALL, 0);
    let object = get!(baler_instance_object(first));
    assert_eq!([spawn(pools, WALL, 0).0, spawn(pools, c"two.map", 0).0], [BalerExhausted, BalerCreateFailed]);
    assert_eq!(baler_instance_despawn(first), BalerOk);
    let (_, second) = spawn(pools, WALL, 0);
    assert_eq!(get!(baler_instance_object(second)), object);
    assert_eq!([baler_instance_despawn(first), status!(baler_instance_object(first))], [BalerBadHandle; 2]);

    let mut all = [BalerInstance::default(); 2];
    assert_eq!((get!(baler_pool_instances(pools, POOL.as_ptr(), all.as_mut_ptr(), 2)), all[0]), (1, second));
    assert_eq!(unsafe { baler_pool_despawn_all(pools, c"thing".as_ptr()) }, BalerNotFound);
    assert_eq!([baler_pools_release(pools), baler_instance_discard(second)], [BalerOk, BalerBadHandle]);
    assert_eq!(calls(), ["spawn stone 0", "despawn stone", "spawn stone 0", "despawn stone", "destroy stone"]);
    get!(baler_work(loader, usize::MAX));
    assert_eq!(get!(baler_usage(loader)).assets, 0);
}

#[test]
fn a_callback_can_spawn_and_despawn_but_not_release() {
    let (_folder, _, pools) = with_pool(BalerPoolOptions::default());
    let (_, instance) = spawn(pools, c"one.map", 1);
    let asked = "BalerOk BalerOk [BalerInCallback, BalerInCallback]";
    assert_eq!(calls(), ["spawn one 1", asked, "spawn stone 0", "despawn one"]);
    assert_eq!((baler_instance_despawn(instance), stats(pools).active), (BalerBadHandle, 1));

    assert_eq!(spawn(pools, WALL, 5000).0, BalerOk);
    assert_eq!([baler_pools_update(pools, 0.0), baler_pools_update(pools, 0.0)], [BalerTooLarge, BalerOk]);
}

#[test]
fn updates_warm_up_and_cull() {
    let options = BalerPoolOptions {
        flags: BALER_CULL,
        warm_per_update: 2,
        cull_above: 1,
        cull_delay: 5.0,
        ..Default::default()
    };
    let (_folder, loader, pools) = with_pool(options);
    assert_eq!(status!(baler_pool_try_spawn(pools, POOL.as_ptr(), WALL.as_ptr(), null())), BalerPending);
    assert_eq!(unsafe { baler_pool_warm_up(pools, POOL.as_ptr(), WALL.as_ptr(), 3) }, BalerOk);
    get!(baler_work(loader, usize::MAX));
    for (now, dormant, is_warming) in [(0.0, 2, true), (1.0, 3, false), (9.0, 1, false)] {
        assert_eq!(baler_pools_update(pools, now), BalerOk);
        assert_eq!((stats(pools).dormant, get!(baler_pools_is_warming(pools))), (dormant, is_warming));
    }
    assert_eq!([baler_pools_update(pools, -1.0), baler_pools_update(pools, f64::NAN)], [BalerBadArgument; 2]);

    assert_eq!(unsafe { baler_pool_warm_up(pools, POOL.as_ptr(), c"two.map".as_ptr(), 1) }, BalerOk);
    get!(baler_work(loader, usize::MAX));
    assert!(baler_pools_update(pools, 9.0) == BalerCreateFailed && last_error().contains("two.map"));
}

#[test]
fn a_pool_is_filled_limited_trimmed_and_removed() {
    let (_folder, _, pools) = with_pool(BalerPoolOptions::default());
    let (pool, wall, limit) = (POOL.as_ptr(), WALL.as_ptr(), BalerPoolOptions { max_active: 1, ..Default::default() });
    assert_eq!(unsafe { [baler_pool_preload(pools, pool, wall, 4), baler_pool_trim(pools, pool, 3)] }, [BalerOk; 2]);
    assert_eq!(unsafe { baler_pool_declare(pools, pool, wall, &limit) }, BalerOk);
    assert_eq!([spawn(pools, WALL, 0).0, spawn(pools, WALL, 0).0], [BalerOk, BalerExhausted]);
    assert_eq!(
        stats(pools),
        BalerPoolStats { active: 1, dormant: 2, peak_active: 1, created: 4, reused: 1, destroyed: 1 }
    );
    assert_eq!(
        unsafe { [baler_pool_add(pools, pool, null()), baler_pool_remove(pools, pool)] },
        [BalerBadArgument, BalerOk]
    );
    assert_eq!(calls().iter().filter(|call| *call == "destroy stone").count(), 4);
}

#[test]
fn threads_take_turns_at_a_manager() {
    let (_folder, _, pools) = with_pool(BalerPoolOptions::default());
    let work = move || (0..200).for_each(|_| assert_eq!(baler_instance_despawn(spawn(pools, WALL, 0).1), BalerOk));
    std::thread::scope(|scope| _ = [scope.spawn(work), scope.spawn(work)]);
    assert_eq!((stats(pools).active, stats(pools).created + stats(pools).reused), (0, 400));
}
