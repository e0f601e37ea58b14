//! Spawning and despawning pooled objects.

use std::ffi::{c_char, c_void};

use baler_loader::pool::Instance;

use crate::boundary::{call, check_extent, give, text};
use crate::prefabs::{Args, Context, Object};
use crate::reentry::Access;
use crate::status::{BalerStatus, Failure, Outcome};
use crate::table::Id;
use crate::{BalerInstance, BalerPools};

fn stale() -> Failure {
    Failure::new(BalerStatus::BalerBadHandle, "the instance is null or despawned")
}

impl BalerInstance {
    fn handle(self) -> Outcome<Instance<Object>> {
        Instance::from_bits(self.id).ok_or_else(stale)
    }

    fn retire(self, destroys: bool) -> Outcome {
        let (pools, instance) = (self.pools.get()?, self.handle()?);
        let context = &mut Context { handle: self.pools, pools: pools.clone() };
        let was_active = pools.manager.with_either(|access| {
            Ok(match access {
                Access::Manager(manager) if destroys => manager.discard(context, instance),
                Access::Manager(manager) => manager.despawn(context, instance),
                Access::Lent(commands) if destroys => commands.discard(instance),
                Access::Lent(commands) => commands.despawn(instance),
            })
        })?;
        was_active.then_some(()).ok_or_else(stale)
    }
}

/// Spawns a dormant object of the asset `prefab`, or else a new one. It blocks if the asset is not resident. `on_spawn`
/// gets `args`, which may be null. A spawn from a callback happens later, so it copies `args_size` bytes of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_pool_spawn(
    pools: BalerPools,
    pool: *const c_char,
    prefab: *const c_char,
    args: *const c_void,
    args_size: usize,
    out: *mut BalerInstance,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe {
        give(out, || {
            check_extent(args.cast::<u8>(), args_size, "args")?;
            let (own, pool, prefab) = (pools.get()?, text(pool, "pool")?, text(prefab, "prefab")?);
            let context = &mut Context { handle: pools, pools: own.clone() };
            own.manager.with_either(|access| {
                Ok(pools.instance(match access {
                    Access::Manager(manager) => manager.spawn(context, pool, prefab, Args::Borrowed(args))?,
                    Access::Lent(commands) => commands.spawn(pool, prefab, Args::copy(args, args_size))?,
                }))
            })
        })
    }
}

/// As baler_pool_spawn, but it never blocks: it starts to load the asset and gives BALER_PENDING.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_pool_try_spawn(
    pools: BalerPools,
    pool: *const c_char,
    prefab: *const c_char,
    args: *const c_void,
    out: *mut BalerInstance,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe {
        give(out, || {
            let prefab = text(prefab, "prefab")?;
            pools.with_pool(pool, |manager, context, pool| {
                Ok(pools.instance(manager.try_spawn(context, pool, prefab, Args::Borrowed(args))?))
            })
        })
    }
}

/// Writes up to `capacity` of a pool's instances, oldest first, and gives how many the pool has. The game may spawn and
/// despawn while it goes through them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_pool_instances(
    pools: BalerPools,
    pool: *const c_char,
    instances: *mut BalerInstance,
    capacity: usize,
    out: *mut usize,
) -> BalerStatus {
    // SAFETY: the header's contract, and no write goes past `capacity`.
    unsafe {
        give(out, || {
            check_extent(instances.cast_const(), capacity, "instances")?;
            pools.with_pool(pool, |manager, _, pool| {
                for (index, (instance, _)) in manager.iter(pool).take(capacity).enumerate() {
                    instances.add(index).write(pools.instance(instance));
                }
                Ok(manager.iter(pool).count())
            })
        })
    }
}

/// Despawns a pool's objects, oldest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_pool_despawn_all(pools: BalerPools, pool: *const c_char) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { call(|| pools.with_pool(pool, |manager, context, pool| Ok(manager.despawn_all(context, pool))).map(drop)) }
}

/// What `create` returned for this instance's object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_instance_object(instance: BalerInstance, out: *mut *mut c_void) -> BalerStatus {
    let object = || instance.pools.with(|manager, _| Ok(manager.get(instance.handle()?).ok_or_else(stale)?.pointer.0));
    // SAFETY: the header's contract.
    unsafe { give(out, object) }
}

/// Makes its object dormant, for a later spawn to reuse.
#[unsafe(no_mangle)]
pub extern "C" fn baler_instance_despawn(instance: BalerInstance) -> BalerStatus {
    call(|| instance.retire(false))
}

/// Despawns its object and destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn baler_instance_discard(instance: BalerInstance) -> BalerStatus {
    call(|| instance.retire(true))
}
