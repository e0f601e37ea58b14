//! File operations whose rules differ between systems, in the one form that is right on all of them.

mod boot;
mod lock;
mod name;
mod places;
mod process;
mod program;
mod rename;
mod stamp;
mod temporary;
mod volume;

pub use boot::boot_time;
pub use lock::{LockMode, is_locked, lock, open_lock_file, try_lock};
pub use places::{cache_folders, make_private_folder};
pub use process::is_running;
pub use program::{is_executable, is_run_from, make_link, set_executable};
pub use rename::{move_file, remove, rename, rename_over_open, sync_folder};
pub use stamp::Stamp;
pub use temporary::{StagedFile, TemporaryFolder, clear_litter, write_whole};
pub use volume::{free_space, sync_file_system};
