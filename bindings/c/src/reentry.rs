//! Guards a manager whose callbacks can call back into the library.
//!
//! While a manager runs a callback it is borrowed, so a call from that callback must not reach it. Such a call works on
//! what the manager lent to the callback, or it fails.

use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use crate::status::{BalerStatus, Failure, Outcome};
use crate::table::lock;

pub(crate) struct Guarded<Manager, Lent> {
    manager: Mutex<Manager>,
    /// The thread that has the lock, or 0. A thread only asks whether that is itself, so no ordering is needed.
    holder: AtomicUsize,
    lent: AtomicPtr<Lent>,
}

/// Unlike `thread::current`, this also works in a destructor at exit.
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

/// Clears the holder, also after a panic.
struct Holding<'a>(&'a AtomicUsize);

impl Drop for Holding<'_> {
    fn drop(&mut self) {
        self.0.store(0, Relaxed);
    }
}

impl<Manager, Lent> Guarded<Manager, Lent> {
    pub fn new(manager: Manager) -> Self {
        Self { manager: Mutex::new(manager), holder: AtomicUsize::new(0), lent: AtomicPtr::default() }
    }

    fn is_in_callback(&self) -> bool {
        self.holder.load(Relaxed) == this_thread()
    }

    /// Waits for other threads. It fails in one of the manager's own callbacks.
    pub fn with<T>(&self, body: impl FnOnce(&mut Manager) -> Outcome<T>) -> Outcome<T> {
        if self.is_in_callback() {
            return Err(Failure::new(BalerStatus::BalerInCallback, "this call cannot be made from that callback"));
        }
        let mut manager = lock(&self.manager);
        self.holder.store(this_thread(), Relaxed);
        let _holding = Holding(&self.holder);
        body(&mut manager)
    }

    /// Runs one of the game's callbacks, whose calls can use `lent`.
    ///
    /// # Safety
    /// This thread is inside [`with`](Self::with). `lent` is valid and otherwise unused until `callback` returns, and
    /// `callback` does not unwind.
    pub unsafe fn lend(&self, lent: *mut Lent, callback: impl FnOnce()) {
        self.lent.store(lent, Relaxed);
        callback();
        self.lent.store(null_mut(), Relaxed);
    }

    /// Gives `body` what was lent if this thread is in a callback that has something, and else the manager.
    pub fn with_either<T>(&self, body: impl FnOnce(Access<'_, Manager, Lent>) -> Outcome<T>) -> Outcome<T> {
        let lent = if self.is_in_callback() { self.lent.swap(null_mut(), Relaxed) } else { null_mut() };
        // SAFETY: the promise made to `lend`, further up this thread's stack. The swap keeps the borrow unique.
        let Some(borrowed) = (unsafe { lent.as_mut() }) else {
            return self.with(|manager| body(Access::Manager(manager)));
        };
        let result = body(Access::Lent(borrowed));
        self.lent.store(lent, Relaxed);
        result
    }
}

pub(crate) enum Access<'a, Manager, Lent> {
    Manager(&'a mut Manager),
    Lent(&'a mut Lent),
}
