//! The game's own pointers, which Baler only hands back to the game's callbacks.

use std::ffi::c_void;

pub(crate) struct GamePointer(pub *mut c_void);

// SAFETY: Baler never follows the pointer, and the header says on which threads each callback gets it.
unsafe impl Send for GamePointer {}
// SAFETY: the same.
unsafe impl Sync for GamePointer {}

/// A struct of callbacks whose data Baler releases, since only Baler knows when its threads are done with it.
pub(crate) struct GameData<Functions> {
    pub functions: Functions,
    pub data: *mut c_void,
    pub release: Option<unsafe extern "C" fn(*mut c_void)>,
}

// SAFETY: the header says that these callbacks run, with their data, on any thread.
unsafe impl<Functions: Copy> Send for GameData<Functions> {}
// SAFETY: the same, and on several at once.
unsafe impl<Functions: Copy> Sync for GameData<Functions> {}

impl<Functions> Drop for GameData<Functions> {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the header's contract for the function.
            unsafe { release(self.data) };
        }
    }
}
