//! What Bevy's paths stand for in a loader.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use baler_loader::Loader;

pub(crate) const META: &str = ".meta";

/// A path as a name with forward slashes and no dots for folders. Bevy joins paths with the system's separator.
pub(crate) fn name_of(path: &Path) -> Option<String> {
    let mut parts = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(part) => parts.push(part.to_str()?),
            Component::CurDir => {}
            Component::ParentDir => _ = parts.pop()?,
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(parts.join("/"))
}

/// In lower case. Empty if there is none.
pub(crate) fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Empty, or with its slash.
pub(crate) fn folder(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |slash| slash + 1)]
}

/// The path of the file that `name` stands for.
pub(crate) fn file_of(loader: &Loader, name: &str) -> Option<String> {
    Some(loader.find(name).ok()?.asset().path().to_owned())
}

/// The same, with the extension that its format has now: `wood.png.ktx2` for a cooked `wood.png`.
pub(crate) fn typed_file_of(loader: &Loader, name: &str) -> Option<String> {
    let found = loader.find(name).ok()?;
    let path = found.asset().path();
    Some(found.asset().converted_format().map_or_else(|| path.to_owned(), |format| format!("{path}.{format}")))
}

/// The `.meta` beside the file that `name` stands for, or else one for the name itself, which all its variants share.
pub(crate) fn meta_of(loader: &Loader, name: &str) -> Option<String> {
    let found = loader.find(name).ok()?;
    [found.asset().path(), name].into_iter().map(|owner| format!("{owner}{META}")).find(|meta| loader.contains(meta))
}

/// The names of the files and folders directly in `folder`, without `.meta` files and variants that do not fit.
pub(crate) fn children(loader: &Loader, folder: &str) -> BTreeSet<String> {
    let depth = if folder.is_empty() { 0 } else { folder.split('/').count() };
    let names = loader.list(folder);
    let loadable = names.iter().filter(|name| !name.ends_with(META) && loader.contains(name));
    loadable.filter_map(|name| name.split('/').nth(depth)).map(str::to_owned).collect()
}
