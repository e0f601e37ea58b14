//! The export of a build that was made from Godot's own pack: the build that ships, and the executable's small pack.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use baler_loader::Build;
use baler_manifest::format::{Folder, MAX_FRAME, Pointer, Replacement, closure};
use baler_manifest::godot::{GAME_LABEL, SETTINGS_FILE, SHIPPED_FOLDER, write_pack};
use baler_manifest::{Bundle, Cause, ContentKey};
use rayon::prelude::*;

use super::{boot, plugin};
use crate::Error;
use crate::export::{ExportError, Exported};

/// The files to mount, one on each line, for a game that runs without the extension.
const LIST: &str = "packs.txt";
/// Holds the name of the small pack that these packs belong to.
const OWNER: &str = "boot.txt";

/// Whether a build was made with `--godot-pack`. Only then are the project's settings a sidecar.
pub(super) fn is_from_pack(build: &Build) -> bool {
    build.manifest().exact_asset(SETTINGS_FILE).is_some_and(|settings| settings.owner().is_some())
}

/// `boot_pack` is the pack beside the executable, which is replaced last. The game gets the content `keys`.
pub(crate) fn export<'a>(
    build: &'a Build,
    folder: &Path,
    boot_pack: &Path,
    keys: &[ContentKey],
) -> Result<Exported<'a>, ExportError> {
    if !is_from_pack(build) {
        return Err(ExportError::NotFromPack);
    }
    let (manifest, name) = (build.manifest(), boot_pack.file_name().unwrap_or_default().to_string_lossy());
    let owner = std::fs::read_to_string(folder.join(SHIPPED_FOLDER).join(OWNER)).ok();
    if let Some(other) = owner.filter(|other| *other != name && boot_pack.with_file_name(other).is_file()) {
        return Err(ExportError::OtherPreset(folder.join(SHIPPED_FOLDER).display().to_string(), other));
    }
    let assets = manifest.labelled(GAME_LABEL).flat_map(|asset| asset.dependencies().chain([asset]));
    let mut bundles = Vec::from_iter(closure(assets.map(|asset| asset.bundle()), Bundle::dependencies));
    bundles.sort_unstable_by_key(|bundle| bundle.index());
    boot::sort_for_mounting(&mut bundles);
    let boot = boot::pack(build, plugin::has_library(folder), keys)?;

    let out = Folder::new(folder.join(SHIPPED_FOLDER)).lock(|| {}).map_err(Error::from)?;
    let pointer =
        Pointer { manifest: manifest.hash(), encoding: "godot1".to_owned(), identity: build.identity().clone() };
    out.add_manifest(&pointer, manifest).map_err(Error::from)?;
    // Each is written anew, so no damage survives an export. A game that runs keeps the file that it has open.
    bundles.par_iter().try_for_each(|&bundle| {
        let (staged, path) =
            (out.staging(&bundle.index().to_string()), out.folder().path().join(pointer.bundle_file(bundle)));
        let (file, pack) = (build.open_stored(bundle)?, File::create(&staged).map_err(Error::at(&staged))?);
        let pack = BufWriter::with_capacity(MAX_FRAME, pack);
        write_pack(bundle, file.size(), |range| file.read(range), pack).map_err(|cause| match cause {
            Cause::Io(error) => Error::at(&staged)(error),
            damage => Error::at(Path::new(&build.bundle_file(bundle)))(damage),
        })?;
        baler_common::internal::files::rename_over_open(&staged, &path).map_err(Error::at(&path))
    })?;
    let list: String = bundles.iter().map(|&bundle| pointer.bundle_file(bundle) + "\n").collect();
    let text = if bundles.len() < manifest.bundles().len() { pointer.to_partial_text() } else { pointer.to_text() };
    let switch = || {
        out.prepare_pointer(&pointer, manifest, &text)?.map_or(Ok(()), Replacement::finish)?;
        out.replace(&out.folder().path().join(LIST), list.as_bytes())?;
        out.replace(&out.folder().path().join(OWNER), name.as_bytes())?;
        out.replace(&out.folder().path().join(".gdignore"), b"")
    };
    switch().map_err(Error::from)?;
    boot.write_as(build, boot_pack)?;
    out.clear_old_builds(pointer.manifest, list.lines(), None).map_err(Error::from)?;

    let assets = bundles.iter().flat_map(|bundle| bundle.assets()).filter(|asset| asset.owner().is_none()).count();
    Ok(Exported { bundles: bundles.len(), assets, ..Exported::default() })
}
