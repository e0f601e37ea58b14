//! Tells the game of each failure, including those that an adapter can pass on only as a number.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{PoisonError, RwLock};

use crate::game_data::GamePointer;
use crate::status::{BalerStatus, Failure};

/// Receives a failure on the thread whose call failed, before that call returns. The message lasts until it returns.
pub type BalerLog = Option<unsafe extern "C" fn(data: *mut c_void, status: BalerStatus, message: *const c_char)>;

/// It is locked while the callback runs, so that the data of a replaced callback can be freed at once.
static LOG: RwLock<(BalerLog, GamePointer)> = RwLock::new((None, GamePointer(std::ptr::null_mut())));

thread_local! {
    /// Keeps a callback whose own calls fail from being called for ever.
    static IS_LOGGING: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn log(status: BalerStatus, message: &CStr) {
    if status != BalerStatus::BalerPending && !IS_LOGGING.replace(true) {
        if let (Some(function), data) = &*LOG.read().unwrap_or_else(PoisonError::into_inner) {
            // SAFETY: the header's contract for the function.
            unsafe { function(data.0, status, message.as_ptr()) };
        }
        IS_LOGGING.set(false);
    }
}

/// Sets the function that hears of every failed call in the process. Null removes it. Once this has returned, the
/// earlier function is not running and is never called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn baler_set_log(function: BalerLog, data: *mut c_void) -> BalerStatus {
    if IS_LOGGING.get() {
        return Failure::new(BalerStatus::BalerInCallback, "the log callback cannot replace itself").report(log);
    }
    *LOG.write().unwrap_or_else(PoisonError::into_inner) = (function, GamePointer(data));
    BalerStatus::BalerOk
}
