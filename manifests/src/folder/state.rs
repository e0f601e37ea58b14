//! Where the builder keeps what it knows of an output folder. All that is in or beside that folder may ship, so this
//! lies in the user's cache, under a hash of the folder's path.

use std::path::{Path, PathBuf};

use baler_common::internal::files;

use crate::Hash;

/// The environment variable that names a folder to use in place of the user's cache.
pub const CACHE_VARIABLE: &str = "BALER_CACHE_DIR";

/// The folders that may hold the states of output folders, the preferred one first.
pub fn state_roots() -> impl Iterator<Item = PathBuf> {
    let chosen = std::env::var_os(CACHE_VARIABLE).and_then(|path| std::path::absolute(path).ok());
    chosen.into_iter().chain(files::cache_folders()).map(|cache| cache.join("outputs-1"))
}

/// Where the state of the folder `out` may be, in the order of [`state_roots`]. A folder that does not exist has none.
pub fn state_folders(out: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let name = out.canonicalize().map(|path| Hash::of(path.as_os_str().as_encoded_bytes()).to_string());
    name.into_iter().flat_map(|name| state_roots().map(move |root| root.join(&name)))
}
