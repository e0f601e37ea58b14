//! The executable's own pack, which holds only what the engine needs before Baler can mount the rest.

use baler_loader::Build;
use baler_manifest::format::is_marker;
use baler_manifest::godot::{
    SETTINGS_FILE, UID_CACHE, read_settings, read_uids, text_setting, uid_text, write_settings, write_uids,
};
use baler_manifest::{Asset, Bundle, ContentKey};
use memchr::memmem;

use super::pck::{Content, Pack};
use super::project::{PROJECT_FILE, Version};
use crate::export::{ExportError, Reader};
use crate::scan::paths;

const AUTOLOAD: &str = "addons/baler/baler.gd";
const EXTENSION: &str = "addons/baler/baler.gdextension";
const EXTENSION_LIST: &str = ".godot/extension_list.cfg";
const CLASS_LIST: &str = ".godot/global_script_class_cache.cfg";

/// Godot reads its lists of uids and classes again at each mount, so the pack that has the long ones comes last.
pub(super) fn sort_for_mounting(bundles: &mut [Bundle<'_>]) {
    bundles.sort_by_key(|&bundle| bundle.manifest().exact_asset(SETTINGS_FILE).is_some_and(|it| it.bundle() == bundle));
}

/// `has_library` says whether the export has the extension for its own system.
pub(super) fn pack<'a>(build: &'a Build, has_library: bool, keys: &[ContentKey]) -> Result<Pack<'a>, ExportError> {
    let (manifest, mut reader) = (build.manifest(), Reader::new(build));
    let mut read =
        |name| manifest.exact_asset(name).map(|asset| reader.read(asset)).transpose().map(Option::unwrap_or_default);
    let (settings, uids, classes) = (read(SETTINGS_FILE)?, read(UID_CACHE)?, read(CLASS_LIST)?);
    let pairs = read_settings(&settings).map_err(crate::Error::at(SETTINGS_FILE.as_ref()))?;
    let autoload = manifest.exact_asset(AUTOLOAD).filter(|_| pairs.iter().any(|(name, _)| *name == "autoload/Baler"));

    let mut pack = Pack::new("boot", Version::Godot4);
    let mut assets = vec![autoload.ok_or(ExportError::NoAddon)?];
    assets.extend([SETTINGS_FILE, EXTENSION_LIST].into_iter().filter_map(|name| manifest.exact_asset(name)));
    assets.extend(manifest.assets().filter(|asset| paths::has_extension(asset.path(), "gdextension")));
    if has_library && manifest.exact_asset(EXTENSION).is_some() {
        // The extension mounts the packs before the engine loads any resource.
        pack.add(&format!("res://{UID_CACHE}"), Content::Bytes(uids_named_in(&uids, &settings)));
        pack.add(&format!("res://{CLASS_LIST}"), Content::Bytes("list=[]\n".into()));
    } else {
        assets.extend([UID_CACHE, CLASS_LIST].into_iter().filter_map(|name| manifest.exact_asset(name)));
        // What the settings name, such as the theme and translations, loads before any autoload. Stand-ins do not.
        let remaps = pairs.iter().find(|(name, _)| name.ends_with("translation_remaps")).map_or(&[][..], |it| it.1);
        let named = manifest.exact_asset(PROJECT_FILE).into_iter().flat_map(Asset::weak_dependencies);
        let named = named.filter(|asset| memmem::find(remaps, asset.path().as_bytes()).is_none());
        let classes = String::from_utf8_lossy(&classes);
        let early = named.chain(format_handlers(&classes).into_iter().filter_map(|path| manifest.exact_asset(path)));
        assets.extend(early.flat_map(|asset| asset.all_dependencies().chain([asset])));
    }
    for file in assets.iter().flat_map(|&asset| asset.sidecars().chain([asset])).filter(|&file| !is_marker(file)) {
        pack.add(&format!("res://{}", file.path()), Content::Asset(file));
    }
    if !keys.is_empty() {
        // Only this pack gets the keys, and it is never published.
        let keys = text_setting(&Vec::from_iter(keys.iter().map(ContentKey::reveal)).join(" "));
        let settings = write_settings(&[&pairs[..], &[("baler/updates/content_keys", &keys[..])]].concat());
        pack.add(&format!("res://{SETTINGS_FILE}"), Content::Bytes(settings));
    }
    Ok(pack)
}

/// A uid cache with only the entries that `settings` name.
fn uids_named_in(cache: &[u8], settings: &[u8]) -> Vec<u8> {
    let is_named = |&(id, _): &(u64, _)| memmem::find(settings, uid_text(id).as_bytes()).is_some();
    write_uids(&Vec::from_iter(read_uids(cache).filter(is_named)))
}

/// The scripts of the custom resource loaders and savers in Godot's list of classes.
fn format_handlers(list: &str) -> Vec<&str> {
    fn field<'a>(entry: &'a str, key: &str) -> Option<&'a str> {
        entry.split_once(&format!("\"{key}\":"))?.1.split('"').nth(1)
    }
    let entries: Vec<&str> = list.split('{').collect();
    let (mut bases, mut scripts) = (vec!["ResourceFormatLoader", "ResourceFormatSaver"], Vec::new());
    while let Some(base) = bases.pop() {
        for entry in entries.iter().filter(|entry| field(entry, "base") == Some(base)) {
            if let Some(path) =
                field(entry, "path").and_then(|it| it.strip_prefix("res://")).filter(|it| !scripts.contains(it))
            {
                scripts.push(path);
                bases.extend(field(entry, "class"));
            }
        }
    }
    scripts
}
