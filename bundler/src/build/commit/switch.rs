//! Writes everything under temporary names, then renames: the pointer last.

use std::path::{Path, PathBuf};

use baler_common::internal::files::{self, StagedFile, Stamp};
use baler_manifest::Bundle;
use baler_manifest::format::{FolderWriter, Pointer, Replacement, SingleFile};
use rayon::prelude::*;

use crate::build::index::BundleId;
use crate::build::inputs::Inputs;
use crate::build::pack::{Packed, State, staged_path};
use crate::error::Error;

/// Returns the stamp of each bundle's file.
pub(super) fn switch(
    inputs: &Inputs<'_>,
    out: &FolderWriter,
    pointer: &Pointer,
    packed: &Packed,
) -> Result<Vec<Stamp>, Error> {
    let stage_single_file = |path| Ok::<_, Error>((stage_single_file(out, pointer, packed, path)?, path));
    let single_file = inputs.options.single_file.as_deref().map(stage_single_file).transpose()?;
    let staged = packed.bundles.entries().filter_map(|(id, bundle)| match bundle.state {
        State::Staged => Some((staged_path(out, id), bundle.file.as_str())),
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
        let id = BundleId::from(bundle.index() as u32);
        match packed.bundles[id].state {
            State::Staged => staged_path(out, id),
            State::Kept(_) => out.folder().path().join(&packed.bundles[id].file),
        }
    };
    SingleFile::write(pointer, &packed.manifest, path_of, staged.file(), path)?;
    Ok(staged)
}

fn stamps(out: &FolderWriter, packed: &Packed) -> Result<Vec<Stamp>, Error> {
    let stamp_of = |path: PathBuf| path.metadata().and_then(|it| Stamp::of_path(&path, &it)).map_err(Error::at(&path));
    let stamps = packed.bundles.par_iter().with_min_len(1024).map(|bundle| match bundle.state {
        State::Kept(stamp) => Ok(stamp),
        State::Staged => stamp_of(out.folder().path().join(&bundle.file)),
    });
    stamps.collect()
}
