//! Writes everything under temporary names, then renames: the pointer last.

use std::path::{Path, PathBuf};

use baler_common::internal::files::{self, StagedFile, Stamp};
use baler_manifest::Bundle;
use baler_manifest::format::{FolderWriter, Pointer, Replacement, SingleFile};
use rayon::prelude::*;

use crate::build::index::BundleId;
use crate::build::inputs::Inputs;
use crate::build::pack::{Packed, State};
use crate::error::Error;

/// Returns each bundle's file with its stamp.
pub(super) fn switch<'a>(
    inputs: &Inputs<'_>,
    out: &FolderWriter,
    pointer: &Pointer,
    packed: &'a Packed,
) -> Result<Vec<(&'a str, Stamp)>, Error> {
    let stage_single_file = |path| Ok::<_, Error>((stage_single_file(out, pointer, packed, path)?, path));
    let single_file = inputs.options.single_file.as_deref().map(stage_single_file).transpose()?;
    let staged = packed.bundles.iter().filter_map(|bundle| match &bundle.state {
        State::Staged(path) => Some((path.as_path(), bundle.file.as_str())),
        State::Kept(_) => None,
    });
    let next_pointer = out.add_build(pointer, &packed.manifest, staged)?;
    let stamps = stamps(out, packed)?;

    single_file.map_or(Ok(()), |(staged, path)| staged.persist(path).map_err(Error::at(path)))?;
    next_pointer.map_or(Ok(()), Replacement::finish)?;
    Ok(stamps)
}

fn stage_single_file(out: &FolderWriter, pointer: &Pointer, packed: &Packed, path: &Path) -> Result<StagedFile, Error> {
    files::clear_litter(&path.with_file_name("."));
    let staged = StagedFile::create_beside(path).map_err(Error::at(path))?;
    let path_of = |bundle: Bundle<'_>| -> PathBuf {
        let bundle = &packed.bundles[BundleId::from(bundle.index() as u32)];
        match &bundle.state {
            State::Staged(path) => path.clone(),
            State::Kept(_) => out.folder().path().join(&bundle.file),
        }
    };
    SingleFile::write(pointer, &packed.manifest, path_of, staged.file(), path)?;
    Ok(staged)
}

fn stamps<'a>(out: &FolderWriter, packed: &'a Packed) -> Result<Vec<(&'a str, Stamp)>, Error> {
    let stamp_of = |path: PathBuf| path.metadata().and_then(|it| Stamp::of_path(&path, &it)).map_err(Error::at(&path));
    let stamps = packed.bundles.par_iter().with_min_len(1024).map(|bundle| match bundle.state {
        State::Kept(stamp) => Ok((bundle.file.as_str(), stamp)),
        State::Staged(_) => Ok((bundle.file.as_str(), stamp_of(out.folder().path().join(&bundle.file))?)),
    });
    stamps.collect()
}
