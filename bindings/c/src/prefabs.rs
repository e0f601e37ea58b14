//! A game's pooled objects, as the pool manager sees them.

use std::ffi::c_void;
use std::sync::Arc;

use baler_loader::pool::{Commands, Instance, PoolManager, Prefab};
use baler_loader::{AssetHandle, BoxError};

use crate::BalerAsset;
use crate::game_data::GamePointer;
use crate::options::{Options, end_of};
use crate::reentry::Guarded;
use crate::table::{Id, names_a};

/// Named pools of the game's objects. Release it with baler_pools_release.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BalerPools {
    /// Opaque. Zero is null.
    pub id: u64,
}
names_a!(BalerPools, Pools, "pools");

/// One spawn of an object. It needs no release. From the despawn on it gives BALER_BAD_HANDLE, even if the object is
/// spawned again.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BalerInstance {
    /// Its manager.
    pub pools: BalerPools,
    /// Opaque. Zero is null.
    pub id: u64,
}

/// How to make and reuse the game's objects. The functions run on the thread that called the manager. All but `create`
/// may be null.
///
/// `on_spawn` and `on_despawn` may call baler_pool_spawn, baler_instance_despawn and baler_instance_discard, which take
/// effect in order once the callback has returned. Any other call to the same manager gives BALER_IN_CALLBACK.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct BalerPrefab {
    /// Zero.
    pub flags: u32,
    /// What each function is given. It must last until the manager is released.
    pub data: *mut c_void,
    /// Makes a dormant object, or returns null. The manager releases `asset`, after the object has been destroyed.
    pub create: Option<unsafe extern "C" fn(data: *mut c_void, asset: BalerAsset) -> *mut c_void>,
    /// Resets a fresh or reused object and shows it. `args` lasts until it returns.
    pub on_spawn: Option<
        unsafe extern "C" fn(data: *mut c_void, object: *mut c_void, instance: BalerInstance, args: *const c_void),
    >,
    /// Hides and parks an object. `instance` is already stale.
    pub on_despawn: Option<unsafe extern "C" fn(data: *mut c_void, object: *mut c_void, instance: BalerInstance)>,
    /// Frees a dormant object.
    pub destroy: Option<unsafe extern "C" fn(data: *mut c_void, object: *mut c_void)>,
}

// SAFETY: it starts with its flags, and holds only numbers and pointers.
unsafe impl Options for BalerPrefab {
    const FIRST_SIZE: usize = end_of!(Self, destroy: *const c_void);
}

pub(crate) struct Pools {
    pub prefab: BalerPrefab,
    pub manager: Guarded<PoolManager<Object>, Commands<'static, Object>>,
}

// SAFETY: the header says that the callbacks run, with their pointers, on whichever thread calls the manager.
unsafe impl Send for Pools {}
// SAFETY: the same, and the manager's lock lets only one run at a time.
unsafe impl Sync for Pools {}

/// The manager whose call is running.
pub(crate) struct Context {
    pub handle: BalerPools,
    pub pools: Arc<Pools>,
}

pub(crate) struct Object {
    pub pointer: GamePointer,
    asset: BalerAsset,
}

pub(crate) enum Args {
    /// The caller's own, for a spawn that ends before its call does.
    Borrowed(*const c_void),
    Copied(Vec<Aligned>),
}

/// Aligned as `malloc` aligns. It may hold a struct's padding, which is uninitialised.
#[repr(align(16))]
#[derive(Clone, Copy)]
pub(crate) struct Aligned(#[expect(dead_code, reason = "only C reads it")] std::mem::MaybeUninit<[u8; 16]>);

impl Args {
    /// # Safety
    /// `args` is valid for reads of `size` bytes.
    pub unsafe fn copy(args: *const c_void, size: usize) -> Self {
        if size == 0 {
            return Self::Borrowed(args);
        }
        let mut copy = vec![Aligned(std::mem::MaybeUninit::uninit()); size.div_ceil(size_of::<Aligned>())];
        // SAFETY: the caller's promise, and the copy has room for `size` bytes.
        unsafe { args.cast::<u8>().copy_to_nonoverlapping(copy.as_mut_ptr().cast(), size) };
        Self::Copied(copy)
    }

    fn as_ptr(&self) -> *const c_void {
        match self {
            Self::Borrowed(args) => *args,
            Self::Copied(copy) => copy.as_ptr().cast(),
        }
    }
}

impl BalerPools {
    pub(crate) fn instance(self, instance: Instance<Object>) -> BalerInstance {
        BalerInstance { pools: self, id: instance.to_bits() }
    }
}

impl Context {
    fn lend(&self, commands: &mut Commands<'_, Object>, callback: impl FnOnce(BalerInstance)) {
        let instance = self.handle.instance(commands.instance());
        // SAFETY: only a locked manager runs callbacks, `commands` is borrowed until the end, and C does not unwind.
        unsafe { self.pools.manager.lend(std::ptr::from_mut(commands).cast(), || callback(instance)) };
    }
}

impl Prefab for Object {
    type Context = Context;
    type Args = Args;

    fn create(context: &mut Context, asset: &AssetHandle) -> Result<Self, BoxError> {
        let BalerPrefab { data, create, .. } = context.pools.prefab;
        let mut object = Self { pointer: GamePointer(std::ptr::null_mut()), asset: BalerAsset::of(asset.clone()) };
        if let Some(create) = create {
            // SAFETY: the header's contract for the function.
            object.pointer.0 = unsafe { create(data, object.asset) };
        }
        if object.pointer.0.is_null() { Err("`create` returned null".into()) } else { Ok(object) }
    }

    fn on_spawn(&mut self, context: &mut Context, args: Args, commands: &mut Commands<'_, Self>) {
        if let BalerPrefab { data, on_spawn: Some(on_spawn), .. } = context.pools.prefab {
            // SAFETY: the header's contract for the function.
            context.lend(commands, |instance| unsafe { on_spawn(data, self.pointer.0, instance, args.as_ptr()) });
        }
    }

    fn on_despawn(&mut self, context: &mut Context, commands: &mut Commands<'_, Self>) {
        if let BalerPrefab { data, on_despawn: Some(on_despawn), .. } = context.pools.prefab {
            // SAFETY: the header's contract for the function.
            context.lend(commands, |instance| unsafe { on_despawn(data, self.pointer.0, instance) });
        }
    }

    fn destroy(self, context: &mut Context) {
        if let BalerPrefab { data, destroy: Some(destroy), .. } = context.pools.prefab {
            // SAFETY: the header's contract for the function.
            unsafe { destroy(data, self.pointer.0) };
        }
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        _ = self.asset.remove();
    }
}
