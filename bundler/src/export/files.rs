//! Writes files into a folder of the user's: each one whole or not at all, and never through a link.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use baler_common::internal::files::{StagedFile, clear_litter};

use crate::Error;

/// Makes the folders that hold `names`, and clears what an interrupted run left in them.
///
/// A link that is there already could lead out of the folder, so none is followed.
pub(super) fn make_folders<'a>(names: impl IntoIterator<Item = &'a str>, folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(Error::at(folder))?;
    clear_litter(folder);
    let mut made = foldhash::HashSet::default();
    for name in names {
        for (end, _) in name.match_indices('/').filter(|&(end, _)| made.insert(&name[..end])) {
            let path = folder.join(&name[..end]);
            match fs::create_dir(&path) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(Error::at(&path)(error)),
                Err(_) if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) => {
                    return Err(Error::refusal(&path, "a folder is needed here, but this is a link or a file"));
                }
                Err(_) => clear_litter(&path),
                Ok(()) => {}
            }
        }
    }
    Ok(())
}

/// Replaces a link without following it.
pub(super) fn write_whole(path: &Path, fill: impl FnOnce(&mut &fs::File) -> io::Result<()>) -> Result<(), Error> {
    let staged = StagedFile::create_beside(path).map_err(Error::at(path))?;
    let written = fill(&mut staged.file()).and_then(|()| staged.persist(path));
    written.map_err(|error| error.downcast::<baler_loader::Error>().map_or_else(Error::at(path), Error::from))
}

/// Unlike `io::copy`, this writes each decoded frame whole.
pub(crate) fn copy(from: &mut impl io::BufRead, to: &mut impl io::Write) -> io::Result<()> {
    loop {
        let piece = from.fill_buf()?;
        if piece.is_empty() {
            return to.flush();
        }
        to.write_all(piece)?;
        let len = piece.len();
        from.consume(len);
    }
}
