//! Opening, tuning and closing a loader.

use std::collections::HashMap;
use std::ffi::{c_char, c_void};
use std::sync::Mutex;

use baler_loader::{Build, ContentKey, Loader, MountId};

use crate::authorize::disown;
use crate::boundary::{call, give, items, optional_text, text, texts};
use crate::mounts::BalerMount;
use crate::options::{Options, end_of, read_options};
use crate::status::{BalerStatus, Failure, Outcome};
use crate::table::{Id, names_a};

/// Loads assets from one or more builds. Release it with baler_close.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BalerLoader {
    /// Opaque. Zero is null.
    pub id: u64,
}
names_a!(BalerLoader, Opened, "loader");

pub(crate) struct Opened {
    pub loader: Loader,
    pub base: BalerMount,
    /// For the builds that are mounted later.
    pub keys: Vec<ContentKey>,
    pub mounts: Mutex<HashMap<BalerMount, MountId>>,
}

/// A flag: start no threads. baler_work and baler_request_wait then do the background work.
pub const BALER_NO_THREADS: u32 = 1;
/// A flag: do not check content against its hash as it is read.
pub const BALER_NO_VERIFY: u32 = 2;
/// A flag for a loader or an updater: its options have `content_keys`.
pub const BALER_CONTENT_KEYS: u32 = 32;

/// A loader's settings. Zero is each one's default, so start from `{0}`.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct BalerOptions {
    /// BALER_NO_THREADS, BALER_NO_VERIFY and BALER_CONTENT_KEYS, or zero. A later release's new fields will each have a flag.
    pub flags: u32,
    /// How many workers serve background requests. The default is 2 to 4.
    pub threads: u32,
    /// Released assets stay in memory while all assets together fit in this many bytes.
    pub memory_budget: u64,
    /// The largest asset to load whole. The default is 2 GiB; streams have no limit.
    pub max_asset_size: u64,
    /// With BALER_CONTENT_KEYS: the texts of the keys of all builds that it will open or mount, parted by spaces.
    pub content_keys: *const c_char,
}

// SAFETY: it starts with its flags, and holds only numbers and pointers.
unsafe impl Options for BalerOptions {
    const FIRST_SIZE: usize = end_of!(Self, max_asset_size: u64);
    const LATER_FIELDS: &[(u32, usize)] = &[(BALER_CONTENT_KEYS, end_of!(Self, content_keys: *const c_char))];
}

/// What a loader holds.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BalerUsage {
    /// How many assets are resident.
    pub assets: u64,
    /// How many bundles are open.
    pub bundles: u64,
    /// The size of the assets that are held or needed.
    pub held_bytes: u64,
    /// The size of the assets that only the memory budget keeps.
    pub cached_bytes: u64,
}

/// # Safety
/// `texts` is null or leads to a string.
pub(crate) unsafe fn content_keys(texts: *const c_char) -> Outcome<Vec<ContentKey>> {
    // SAFETY: the caller's promise.
    let texts = unsafe { optional_text(texts, "content_keys") }?.unwrap_or_default();
    let keys: Result<_, _> = texts.split_whitespace().map(str::parse).collect();
    keys.map_err(|error| Failure::argument(format_args!("`content_keys`: {error}")))
}

/// `build` opens the first build, with the keys of the options.
///
/// # Safety
/// `options` is as the header's contract says.
pub(crate) unsafe fn open(
    options: *const BalerOptions,
    build: impl FnOnce(&[ContentKey]) -> Outcome<Build>,
) -> Outcome<BalerLoader> {
    // SAFETY: the caller's promise.
    let BalerOptions { flags, threads, memory_budget, max_asset_size, content_keys: texts } =
        unsafe { read_options(options) };
    Failure::unless_known(flags, BALER_NO_THREADS | BALER_NO_VERIFY | BALER_CONTENT_KEYS)?;
    // SAFETY: the same.
    let keys = unsafe { content_keys(texts) }?;
    let mut builder = Loader::builder().verify(flags & BALER_NO_VERIFY == 0).memory_budget(memory_budget);
    if flags & BALER_NO_THREADS != 0 {
        builder = builder.threads(0);
    } else if threads > 0 {
        builder = builder.threads(threads as usize);
    }
    if max_asset_size > 0 {
        builder = builder.max_asset_size(max_asset_size);
    }
    let (loader, base) = (builder.with_build(build(&keys)?), BalerMount::next());
    let mounts = Mutex::new(loader.mounts().into_iter().map(|(id, _)| (base, id)).collect());
    Ok(BalerLoader::new(Opened { loader, base, keys, mounts }))
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn baler_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Opens an output folder or a single-file build. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_open(
    path: *const c_char,
    options: *const BalerOptions,
    out: *mut BalerLoader,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || open(options, |keys| Ok(Build::open_with_keys(text(path, "path")?, keys)?))) }
}

/// Opens a plain folder of loose files, which needs no build step. baler_reload finds its changes. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_open_loose(
    folder: *const c_char,
    options: *const BalerOptions,
    out: *mut BalerLoader,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || open(options, |_| Ok(Build::open_loose(text(folder, "folder")?)?))) }
}

/// Opens a single-file build that lies inside the file at `path`, as a stored entry of an APK does. It starts `offset`
/// bytes into that file, and is `size` bytes long. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_open_at(
    path: *const c_char,
    offset: u64,
    size: u64,
    options: *const BalerOptions,
    out: *mut BalerLoader,
) -> BalerStatus {
    let range = offset..offset.saturating_add(size);
    // SAFETY: the header's contract.
    unsafe { give(out, || open(options, |keys| Ok(Build::open_at(text(path, "path")?, range, keys)?))) }
}

/// Opens a copy of a single-file build that is in memory. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_open_memory(
    data: *const c_void,
    size: usize,
    options: *const BalerOptions,
    out: *mut BalerLoader,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe {
        give(out, || {
            open(options, |keys| {
                Ok(Build::from_bytes_with_keys(items(data.cast::<u8>(), size, "data")?.to_vec(), keys)?)
            })
        })
    }
}

/// Cancels the pending requests and stops the workers. Assets, groups and streams stay valid until they are released.
#[unsafe(no_mangle)]
pub extern "C" fn baler_close(loader: BalerLoader) -> BalerStatus {
    call(|| loader.remove().map(drop).map(|()| disown(loader)))
}

/// Under BALER_NO_THREADS, does up to `steps` steps of background work, and gives how many it did. A step reads at most
/// 512 KiB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_work(loader: BalerLoader, steps: usize, out: *mut usize) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || Ok(loader.get()?.loader.update(steps))) }
}

/// Sets the variants that later loads prefer, best first, such as "pt-BR", "pt" and "quality=high".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_set_variants(
    loader: BalerLoader,
    preferences: *const *const c_char,
    count: usize,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe {
        call(|| {
            loader.get()?.loader.set_variants(texts(preferences, count, "preferences")?);
            Ok(())
        })
    }
}

/// Changes the memory budget, and frees what no longer fits.
#[unsafe(no_mangle)]
pub extern "C" fn baler_set_memory_budget(loader: BalerLoader, bytes: u64) -> BalerStatus {
    call(|| loader.get().map(|opened| opened.loader.set_memory_budget(bytes)))
}

/// From now on, records what the loader does in the file at `path`. It replaces nothing but an earlier trace.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_trace(loader: BalerLoader, path: *const c_char) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { call(|| Ok(loader.get()?.loader.trace(text(path, "path")?)?)) }
}

/// Names what the game is about to do, such as a level, for its trace.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_mark(loader: BalerLoader, name: *const c_char) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe {
        call(|| {
            loader.get()?.loader.mark(text(name, "name")?);
            Ok(())
        })
    }
}

/// What is resident now. It walks all of that, so it suits a debug display.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_usage(loader: BalerLoader, out: *mut BalerUsage) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe {
        give(out, || {
            let snapshot = loader.get()?.loader.snapshot();
            let (assets, bundles) = (snapshot.assets.len() as u64, snapshot.bundles.len() as u64);
            Ok(BalerUsage { assets, bundles, held_bytes: snapshot.held_bytes, cached_bytes: snapshot.cached_bytes })
        })
    }
}
