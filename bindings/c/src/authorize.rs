//! Lets a game in C add its credentials to the updater's requests.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, RwLock};

use baler_loader::update::{Credentials, Request};

use crate::boundary::{call, optional_text};
use crate::game_data::GamePointer;
use crate::status::{BalerStatus, c_string};
use crate::table::{Id, lock};

/// A flag for an updater: its options have `authorize` and `authorize_data`.
pub const BALER_AUTHORIZE: u32 = 64;

/// Gives the credentials for a request, as lines: `Name: value` adds a header, and a URL replaces the request's. Null
/// fails the request. `was_refused` says that the host has answered 401 or 403, so a token should be renewed.
/// It is called on several threads at once. The text is copied before that thread calls it again.
pub type BalerAuthorize =
    Option<unsafe extern "C" fn(data: *mut c_void, url: *const c_char, was_refused: bool) -> *const c_char>;

/// A request's thread can outlive every handle, so the callback is revoked when the last of them is released.
pub(crate) struct Callback {
    function: BalerAuthorize,
    data: GamePointer,
    is_revoked: AtomicBool,
    /// Each call shares it, so that revoking can wait for them.
    calls: RwLock<()>,
}

/// Revokes the callback when it is dropped.
struct Owner(Arc<Callback>);

/// By the id of an updater, an update or a loader: the callbacks that it may still call.
static OWNERS: Mutex<BTreeMap<u64, Vec<Arc<Owner>>>> = Mutex::new(BTreeMap::new());

thread_local! {
    static IS_IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.revoke();
    }
}

/// Lets the handle `heir` keep the callbacks of `from` alive too, and gives it back.
pub(crate) fn inherit<I: Id>(from: impl Id, heir: I) -> I {
    let mut owners = lock(&OWNERS);
    for owner in owners.get(&from.id()).cloned().unwrap_or_default() {
        let kept = owners.entry(heir.id()).or_default();
        kept.retain(|other| !Arc::ptr_eq(other, &owner));
        kept.push(owner);
    }
    heir
}

/// For a handle that has been released.
pub(crate) fn disown(handle: impl Id) {
    // Revoking may wait, so it happens outside the lock.
    let owners = lock(&OWNERS).remove(&handle.id());
    drop(owners);
}

/// Makes every updater that has `function` fail its requests from now on, and waits for the calls that are under way.
/// It is for a runtime that is about to unload that function's code.
#[unsafe(no_mangle)]
pub extern "C" fn baler_revoke_authorize(function: BalerAuthorize) -> BalerStatus {
    let address = |function: BalerAuthorize| function.map(|function| function as usize);
    call(|| {
        let callbacks = Vec::from_iter(lock(&OWNERS).values().flatten().map(|owner| owner.0.clone()));
        callbacks.iter().filter(|it| address(it.function) == address(function)).for_each(|it| it.revoke());
        Ok(())
    })
}

impl Callback {
    /// `None` if there is no function.
    pub fn new(function: BalerAuthorize, data: *mut c_void) -> Option<Arc<Self>> {
        let (is_revoked, calls) = Default::default();
        function.map(|_| Arc::new(Self { function, data: GamePointer(data), is_revoked, calls }))
    }

    pub fn give_to(self: Arc<Self>, updater: impl Id) {
        lock(&OWNERS).insert(updater.id(), vec![Arc::new(Owner(self))]);
    }

    fn revoke(&self) {
        self.is_revoked.store(true, SeqCst);
        if !IS_IN_CALLBACK.get() {
            drop(self.calls.write());
        }
    }

    pub fn authorize(&self, request: &mut Request, credentials: Credentials) -> io::Result<()> {
        let (_call, url) = (self.calls.read(), c_string(&request.url));
        let function = self.function.filter(|_| !self.is_revoked.load(SeqCst));
        let function = function.ok_or_else(|| io::Error::other("the game no longer gives credentials"))?;
        let was_in_callback = IS_IN_CALLBACK.replace(true);
        // SAFETY: the header's contract for the function, and for the string that it returns.
        let text =
            unsafe { optional_text(function(self.data.0, url.as_ptr(), credentials == Credentials::Refused), "") };
        IS_IN_CALLBACK.set(was_in_callback);
        let text = text.ok().flatten().ok_or_else(|| io::Error::other("the game gave no credentials"))?;
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            match line.split_once(':') {
                Some((_, rest)) if rest.starts_with("//") => request.url = line.to_owned(),
                Some((name, value)) => request.headers.push((name.to_owned(), value.trim().to_owned())),
                None => return Err(io::Error::other("a line of the game's credentials is neither a header nor a URL")),
            }
        }
        Ok(())
    }
}
