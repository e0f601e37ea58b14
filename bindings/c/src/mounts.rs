//! Overlays, and switching to newer builds.

use std::ffi::c_char;
use std::sync::atomic::{AtomicU64, Ordering};

use baler_loader::{Build, Changes, ContentKey};

use crate::boundary::{call, give, text};
use crate::status::{BalerStatus, Failure, Outcome};
use crate::table::{Id, lock};
use crate::{BalerLoader, BalerNames};

/// One build of one loader. It needs no release: it ends with baler_unmount or with its loader.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct BalerMount {
    /// Opaque. Zero is null.
    pub id: u64,
}

impl BalerMount {
    /// No two are alike, so one loader's mount means nothing to another.
    pub(crate) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self { id: NEXT.fetch_add(1, Ordering::Relaxed) }
    }
}

fn not_mounted() -> Failure {
    Failure::new(BalerStatus::BalerBadHandle, "the mount is null, unmounted, or another loader's")
}

/// `build` opens the build, with the loader's keys.
pub(crate) fn mount(
    loader: BalerLoader,
    priority: i32,
    build: impl FnOnce(&[ContentKey]) -> Outcome<Build>,
) -> Outcome<BalerMount> {
    let (opened, mount) = (loader.get()?, BalerMount::next());
    let id = opened.loader.mount(build(&opened.keys)?, priority);
    lock(&opened.mounts).insert(mount, id);
    Ok(mount)
}

pub(crate) fn switch(loader: BalerLoader, mount: BalerMount, build: Build) -> Outcome<BalerNames> {
    let opened = loader.get()?;
    let id = *lock(&opened.mounts).get(&mount).ok_or_else(not_mounted)?;
    Ok(affected(opened.loader.switch(id, build)?))
}

fn affected(Changes { added, removed, changed, dependents, .. }: Changes) -> BalerNames {
    let mut names = [added, removed, changed, dependents].concat();
    names.sort_unstable();
    BalerNames::of(&names)
}

/// Adds a build, whose assets hide those with the same names at a lower priority, or mounted earlier at the same one.
/// The first build has priority 0. Assets that are loaded already stay as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_mount(
    loader: BalerLoader,
    path: *const c_char,
    priority: i32,
    out: *mut BalerMount,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || mount(loader, priority, |keys| Ok(Build::open_with_keys(text(path, "path")?, keys)?))) }
}

/// As baler_mount, for a plain folder of loose files, such as a mod.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_mount_loose(
    loader: BalerLoader,
    folder: *const c_char,
    priority: i32,
    out: *mut BalerMount,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || mount(loader, priority, |_| Ok(Build::open_loose(text(folder, "folder")?)?))) }
}

/// The mount of the build that the loader was opened on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_base_mount(loader: BalerLoader, out: *mut BalerMount) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(loader.get()?.base)) }
}

/// Takes a build away from later loads.
#[unsafe(no_mangle)]
pub extern "C" fn baler_unmount(loader: BalerLoader, mount: BalerMount) -> BalerStatus {
    call(|| {
        let opened = loader.get()?;
        let id = lock(&opened.mounts).remove(&mount).ok_or_else(not_mounted)?;
        opened.loader.unmount(id);
        Ok(())
    })
}

/// Puts the build at `path` in a mount's place. Gives the names to load again, as baler_reload does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_switch(
    loader: BalerLoader,
    mount: BalerMount,
    path: *const c_char,
    out: *mut BalerNames,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || switch(loader, mount, Build::open_with_keys(text(path, "path")?, &loader.get()?.keys)?)) }
}

/// Switches each mount whose folder holds a newer build, after a rebuild. Gives the names that were added,
/// removed or changed, and all that load them. With nothing new it costs one small read for each build, and
/// a listing of each folder of loose files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_reload(loader: BalerLoader, out: *mut BalerNames) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(affected(loader.get()?.loader.reload()?))) }
}
