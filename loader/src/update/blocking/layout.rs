//! The form in which an install keeps its bundles.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use baler_manifest::format::{Disk, MAX_FRAME};
use baler_manifest::{Bundle, Cause};

use crate::SourceFile;
use crate::update::Result;
use crate::update::error::{Error, Reason};

/// How a release lies on the disk. The updater decides what to fetch, and the layout decides what is stored.
///
/// The default layout stores bundles as they are. A stored file must still open as a bundle, because the next update
/// is patched from it.
pub trait Layout: Send + Sync + 'static {
    /// Stores one bundle, for an update or for a fetch on demand. It runs on several threads at once. After an error,
    /// the install stays on its release.
    fn store(&self, staged: StagedBundle<'_>) -> Result<()>;
}

/// A bundle whose bytes have all been checked, in a temporary file.
pub struct StagedBundle<'a> {
    pub(super) disk: &'a Disk,
    pub(super) bundle: Bundle<'a>,
    pub(super) from: PathBuf,
    pub(super) to: PathBuf,
}

/// The default layout.
pub(super) struct Bundles;

impl Layout for Bundles {
    fn store(&self, staged: StagedBundle<'_>) -> Result<()> {
        staged.keep()
    }
}

impl StagedBundle<'_> {
    /// Moves the file into the install.
    pub fn keep(self) -> Result<()> {
        self.disk.place(&self.from, &self.to).map_err(Error::on_disk)
    }

    /// Stores what `write` makes of the file, in its place. The result appears in the install only once it is whole.
    pub fn convert(
        self,
        write: impl FnOnce(Bundle<'_>, &SourceFile, &mut dyn Write) -> Result<(), Cause>,
    ) -> Result<()> {
        let converted = self.from.with_added_extension("converted");
        let out = BufWriter::with_capacity(MAX_FRAME, self.disk.create(&converted).map_err(Error::on_disk)?);
        // Both files are closed before they are moved, as Windows needs.
        let write_all = |mut out: BufWriter<_>| {
            write(self.bundle, &SourceFile::open(&self.from)?, &mut out)?;
            Ok(out.flush()?)
        };
        write_all(out).map_err(|cause| Error::new(converted.display(), Reason::Disk(cause)))?;
        self.disk.remove(&self.from);
        Self { from: converted, ..self }.keep()
    }
}
