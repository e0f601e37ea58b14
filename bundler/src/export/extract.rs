//! Writes a build's assets out as plain files.

use std::fs::File;
use std::io;
use std::path::Path;

use baler_loader::Build;
use baler_manifest::format::check_name;
use baler_manifest::{Asset, Bundle, Manifest, fold_case};
use rayon::prelude::*;

use super::files::{copy, make_folders, write_whole};
use crate::{Error, windows_names};

/// What is at an asset's path before the extraction.
#[derive(Clone, Copy, PartialEq)]
enum Existing {
    Nothing,
    Same,
    Other,
}

/// Writes nothing outside `folder`, and no file whose content has not passed its check. Unless it `overwrites`, it
/// writes nothing at all if a file with other content is in the way.
pub(crate) fn extract(build: &Build, folder: &Path, overwrites: bool) -> Result<(), Error> {
    check_names(build.manifest(), folder)?;
    let assets: Vec<Asset<'_>> = build.manifest().assets().collect();
    let existing: Vec<Existing> = assets.par_iter().map(|&asset| existing(asset, &folder.join(asset.path()))).collect();
    let mut in_the_way = assets.iter().filter(|asset| !overwrites && existing[asset.index()] == Existing::Other);
    if let Some(first) = in_the_way.next() {
        let others = Some(in_the_way.count()).filter(|&count| count > 0).map(|count| format!(", as have {count} more"));
        let why = format!("it has other content{}; `--overwrite` replaces such files", others.unwrap_or_default());
        return Err(Error::refusal(&folder.join(first.path()), &why));
    }

    make_folders(assets.iter().map(|asset| asset.path()), folder)?;
    let bundles: Vec<Bundle<'_>> = build.manifest().bundles().collect();
    bundles.into_par_iter().try_for_each(|bundle| {
        let reader = build.open_bundle(bundle)?;
        bundle.assets().filter(|asset| existing[asset.index()] != Existing::Same).try_for_each(|asset| {
            let mut stream = reader.stream(asset)?;
            write_whole(&folder.join(asset.path()), |file| copy(&mut stream, file))
        })
    })
}

fn existing(asset: Asset<'_>, path: &Path) -> Existing {
    let hash = || -> io::Result<_> { Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize()) };
    let has_content = || hash().is_ok_and(|hash| hash.as_bytes().starts_with(&asset.hash().to_bytes()));
    match path.symlink_metadata() {
        Err(_) => Existing::Nothing,
        Ok(metadata) if metadata.is_file() && metadata.len() == asset.size() && has_content() => Existing::Same,
        Ok(_) => Existing::Other,
    }
}

fn check_names(manifest: &Manifest, folder: &Path) -> Result<(), Error> {
    let mut folded = foldhash::HashMap::default();
    for name in manifest.assets().map(Asset::path) {
        let refuse = |why: &str| Err(Error::refusal(folder, &format!("cannot extract `{name}` here: {why}")));
        if let Err(cause) = check_name(name) {
            return refuse(&cause.to_string());
        }
        if let Some(why) = windows_names::objection(name).filter(|_| cfg!(windows)) {
            return refuse(why);
        }
        if cfg!(any(windows, target_os = "macos"))
            && let Some(other) = folded.insert(fold_case(name), name)
        {
            return refuse(&format!("it would overwrite `{other}`"));
        }
    }
    Ok(())
}
