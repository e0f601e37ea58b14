//! Takes hold of the output folder, unless writing there would cost the user assets or a build.

use std::io::Read;
use std::path::{Path, PathBuf};

use baler_loader::Build;
use baler_manifest::format::{Folder, FolderWriter, SingleFile};
use baler_manifest::{Cause, Manifest};

use super::inputs::Inputs;
use crate::error::Error;
use crate::report::Progress;

pub(super) fn lock(inputs: &Inputs<'_>, out: &Path) -> Result<FolderWriter, Error> {
    if let Some(why) = objection(inputs, out) {
        return Err(Error::refusal(out, why));
    }
    let single_file = inputs.options.single_file.as_deref();
    if let Some(file) = single_file.filter(|file| file.is_dir() || SingleFile::is_other_file(file)) {
        return Err(Error::refusal(file, "this is no single-file build; name another file, or delete this one"));
    }
    if let Some(file) = inputs.codec.key().and_then(|_| plain_single_file(out, single_file)) {
        return Err(Error::refusal(&file, "this earlier build is not encrypted, so anyone could read it; delete it"));
    }
    let writer = Folder::new(out).lock(|| inputs.show(Progress::Waiting))?;
    // A missing folder fails the build before its work is done. The output's own exists by now.
    if let Some(folder) = single_file.map(|file| file.with_file_name(".")) {
        folder.metadata().map_err(Error::at(&folder))?;
    }
    Ok(writer)
}

fn objection(inputs: &Inputs<'_>, out: &Path) -> Option<&'static str> {
    let (real, folder) = (out.canonicalize().ok()?, Folder::new(out));
    let is_base = |base: &Path| base.canonicalize().is_ok_and(|base| base == real);
    if real == inputs.root {
        Some("the output cannot be the project's own folder; name one inside or beside it")
    } else if real.starts_with(&inputs.root) && !folder.is_build() && folder.holds_files() {
        Some("this folder of the project holds files, which would no longer be assets; build into a new or empty one")
    } else if folder.is_site() {
        Some("it is a published site; build into a folder of its own")
    } else if inputs.options.base.as_deref().is_some_and(is_base) {
        Some("an overlay cannot replace its own base; build it into another folder")
    } else if inputs.codec.key().is_none() && is_encrypted(&folder) {
        Some("it holds an encrypted build, and no content key was given; to build in the clear, delete it first")
    } else {
        None
    }
}

/// One that lies in `out`, and that this build will not replace.
fn plain_single_file(out: &Path, replaced: Option<&Path>) -> Option<PathBuf> {
    let replaced = replaced.and_then(|path| path.canonicalize().ok());
    let mut files = out.read_dir().ok()?.flatten().map(|entry| entry.path());
    files.find(|file| {
        file.is_file()
            && !SingleFile::is_other_file(file)
            && file.canonicalize().ok() != replaced
            && Build::open(file).is_ok()
    })
}

/// A variable that was not set must not put a protected build in the open.
fn is_encrypted(folder: &Folder) -> bool {
    let mut head = Vec::new();
    let is_read = folder.pin().is_ok_and(|pin| pin.file().take(64).read_to_end(&mut head).is_ok());
    is_read && matches!(Manifest::from_bytes(head), Err(Cause::NeedsKey { .. }))
}
