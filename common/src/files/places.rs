//! The folders in which each system lets a user keep what can be made again.

use std::fs::DirBuilder;
use std::io;
use std::path::{Path, PathBuf};

/// Baler's folder in the user's cache, and then one in the system's temporary folder, for a user who has no home that
/// can be written. Neither need exist.
pub fn cache_folders() -> impl Iterator<Item = PathBuf> {
    user_cache().map(|cache| cache.join("baler")).into_iter().chain(own_temporary_folder())
}

/// Makes a folder and those above it, for this user alone.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

fn user_cache() -> Option<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    if cfg!(windows) {
        variable("LOCALAPPDATA")
    } else if cfg!(target_vendor = "apple") {
        Some(variable("HOME")?.join("Library/Caches"))
    } else {
        variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")))
    }
}

/// All users share the temporary folder, so one that another has made under this name is not used.
#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library does not give the user's id")]
fn own_temporary_folder() -> Option<PathBuf> {
    use std::os::unix::fs::MetadataExt;

    // SAFETY: the call takes nothing and cannot fail.
    let user = unsafe { libc::geteuid() };
    let path = std::env::temp_dir().join(format!("baler-{user}"));
    path.symlink_metadata().map_or(true, |it| it.is_dir() && it.uid() == user).then_some(path)
}

#[cfg(not(unix))]
fn own_temporary_folder() -> Option<PathBuf> {
    cfg!(windows).then(|| std::env::temp_dir().join("baler"))
}
