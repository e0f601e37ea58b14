//! The level manager, and the level that is current.

use std::ffi::{c_char, c_void};

use baler_loader::level::{CurrentLevel, LevelError, LevelEvent, LevelManager, LevelOwner, TicketStatus};

use crate::boundary::{call, duration, give, text};
use crate::options::{Options, end_of, read_options};
use crate::reentry::{Access, Guarded};
use crate::status::{BalerStatus, Failure, Outcome, c_string};
use crate::table::{Id, names_a};
use crate::{BalerGroup, BalerLoader, BalerNames, BalerPoolOptions, BalerPools};

/// Keeps one level current, and switches to others without blocking. Release it with baler_levels_release.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BalerLevels {
    /// Opaque. Zero is null.
    pub id: u64,
}
names_a!(BalerLevels, Levels, "levels");

/// Hears of a level, on the thread that called the manager. It may ask about that level with baler_level_ functions,
/// and ask for switches. The manager's other functions give BALER_IN_CALLBACK.
pub type BalerLevelCallback = Option<unsafe extern "C" fn(data: *mut c_void, levels: BalerLevels, name: *const c_char)>;

/// How the game builds its levels and takes them down. Either function may be null.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct BalerLevelHost {
    /// Zero.
    pub flags: u32,
    /// What each function is given. It must last until the manager is released.
    pub data: *mut c_void,
    /// Builds a level, whose assets are resident.
    pub on_enter: BalerLevelCallback,
    /// Takes a level down, while its assets and pools are still there.
    pub on_exit: BalerLevelCallback,
}

// SAFETY: it starts with its flags, and holds only numbers and pointers.
unsafe impl Options for BalerLevelHost {
    const FIRST_SIZE: usize = end_of!(Self, on_exit: BalerLevelCallback);
}

pub(crate) struct Levels {
    host: BalerLevelHost,
    pub manager: Guarded<LevelManager, Lent<'static>>,
}

// SAFETY: the header says that the callbacks run, with their data, on whichever thread calls the manager. A level's
// scope could hold anything, but here it holds only the guards of pools, which are `Send`.
unsafe impl Send for Levels {}
// SAFETY: the same, and the manager's lock lets only one thread in at a time.
unsafe impl Sync for Levels {}

pub(crate) struct Lent<'a> {
    /// In a callback it only queues switches.
    manager: &'a mut LevelManager,
    level: &'a mut CurrentLevel,
}

/// A locked manager, with the game that it calls.
struct Owner<'a> {
    handle: BalerLevels,
    levels: &'a Levels,
    manager: &'a mut LevelManager,
}

impl Owner<'_> {
    fn tell(&mut self, callback: BalerLevelCallback, level: &mut CurrentLevel) {
        let (Some(callback), name) = (callback, c_string(level.name())) else { return };
        let (data, mut lent) = (self.levels.host.data, Lent { manager: self.manager, level });
        // SAFETY: the manager is locked, `lent` lasts until the end, and the header's contract for the function.
        unsafe { self.levels.manager.lend((&raw mut lent).cast(), || callback(data, self.handle, name.as_ptr())) };
    }
}

impl LevelOwner for Owner<'_> {
    fn levels(&mut self) -> &mut LevelManager {
        self.manager
    }

    fn enter(&mut self, level: &mut CurrentLevel) {
        self.tell(self.levels.host.on_enter, level);
    }

    fn exit(&mut self, level: &mut CurrentLevel) {
        self.tell(self.levels.host.on_exit, level);
    }
}

impl BalerLevels {
    fn run(self, body: impl FnOnce(&mut Owner<'_>) -> Outcome) -> Outcome {
        let levels = &*self.get()?;
        levels.manager.with(|manager| body(&mut Owner { handle: self, levels, manager }))
    }

    /// For the calls that a callback may make too.
    pub(crate) fn with_queue<T>(self, body: impl FnOnce(&mut LevelManager) -> Outcome<T>) -> Outcome<T> {
        self.get()?.manager.with_either(|access| match access {
            Access::Manager(manager) => body(manager),
            Access::Lent(lent) => body(lent.manager),
        })
    }

    fn with_level<T>(self, body: impl FnOnce(&mut CurrentLevel) -> Outcome<T>) -> Outcome<T> {
        self.get()?.manager.with_either(|access| match access {
            Access::Manager(manager) => body(manager.current_mut().ok_or(LevelError::NoCurrent)?),
            Access::Lent(lent) => body(lent.level),
        })
    }
}

/// Makes a manager with no current level, from the JSON asset `table`. It joins the tables of all mounts, and follows
/// their changes. It keeps the loader working until it is released. `host` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_levels_open(
    loader: BalerLoader,
    table: *const c_char,
    host: *const BalerLevelHost,
    out: *mut BalerLevels,
) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe {
        give(out, || {
            let (loader, host) = (loader.get()?, read_options(host));
            Failure::unless_known(host.flags, 0)?;
            let manager = Guarded::new(LevelManager::open(&loader.loader, text(table, "table")?)?);
            Ok(BalerLevels::new(Levels { host, manager }))
        })
    }
}

/// The names of the table's levels in order, as of the latest update or request for a switch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_levels_list(levels: BalerLevels, out: *mut BalerNames) -> BalerStatus {
    let names = |manager: &mut LevelManager| Ok(BalerNames::of(manager.table().levels.iter().map(|row| &row.name)));
    // SAFETY: the header's contract.
    unsafe { give(out, || levels.with_queue(names)) }
}

/// Goes on with the switches, and never waits for a level. Call it once a frame, with the game's clock in seconds. It
/// fails when a switch ends in failure, or a changed table has faults. The old level or table then stays, and later
/// switches go on.
#[unsafe(no_mangle)]
pub extern "C" fn baler_levels_update(levels: BalerLevels, now: f64) -> BalerStatus {
    let failure = |event| match event {
        LevelEvent::Ended(_, TicketStatus::Failed(error)) | LevelEvent::TableRefused(error) => Some(error),
        _ => None,
    };
    call(|| {
        let now = duration(now, "now")?;
        levels.run(|owner| Failure::of_all(LevelManager::update_in(owner, now).into_iter().filter_map(failure)))
    })
}

/// Stops all switches, exits the current level, and frees the manager.
#[unsafe(no_mangle)]
pub extern "C" fn baler_levels_release(levels: BalerLevels) -> BalerStatus {
    call(|| {
        levels.run(|owner| {
            LevelManager::shutdown_in(owner);
            levels.remove().map(drop)
        })
    })
}

/// The current level's name, as the one name in a list. Without a current level, each baler_level_ function gives
/// BALER_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_level_name(levels: BalerLevels, out: *mut BalerNames) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || levels.with_level(|level| Ok(BalerNames::of([level.name()])))) }
}

/// A new group of the current level's scene and then its other assets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_level_assets(levels: BalerLevels, out: *mut BalerGroup) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || levels.with_level(|level| Ok(BalerGroup::new(level.assets().clone())))) }
}

/// One of the current level's arguments, as the one string in a list. A JSON string comes without its quotes, and any
/// other value as JSON. The list is empty if the level has no such argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_level_arg(levels: BalerLevels, key: *const c_char, out: *mut BalerNames) -> BalerStatus {
    let as_text = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    // SAFETY: the header's contract.
    unsafe {
        give(out, || levels.with_level(|level| Ok(BalerNames::of(level.args().get(text(key, "key")?).map(as_text)))))
    }
}

/// Whether baler_levels_reload would bring other assets, after a hot reload or an update. A change to the level's row
/// in the table counts from the next baler_levels_update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_level_is_stale(levels: BalerLevels, out: *mut bool) -> BalerStatus {
    // SAFETY: the header's contract.
    unsafe { give(out, || levels.with_level(|level| Ok(level.is_stale()))) }
}

/// As baler_pool_add, for a pool that is removed when the current level has been exited. Its objects are destroyed at the
/// pool manager's next update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_level_add_pool(
    levels: BalerLevels,
    pools: BalerPools,
    pool: *const c_char,
    options: *const BalerPoolOptions,
) -> BalerStatus {
    call(|| {
        // SAFETY: the header's contract.
        let (pool, settings) = unsafe { (text(pool, "pool")?, read_options(options).pool_settings()?) };
        levels.with_level(|level| {
            level.scope().hold(pools.with(|manager, _| Ok(manager.add_scoped_pool(pool, settings)?))?);
            Ok(())
        })
    })
}
