//! What the core needs of a storage that keeps a release as plain files, and so stores no bundles.

use std::io::Write;

use baler_manifest::{Asset, Bundle};

use crate::internal::LocalContent;
use crate::update::Result;

/// Writes one content, and fails unless it has its hash.
pub(crate) type Fill<'a> = &'a mut dyn FnMut(&mut dyn Write) -> Result<()>;

/// The files of one release.
pub(crate) trait Unpacker: Send + Sync {
    /// Whether this machine has the files of all that the bundle holds.
    fn holds(&self, bundle: Bundle<'_>) -> bool;
    /// Reads those files, and says whether they are as they were published.
    fn is_sound(&self, bundle: Bundle<'_>) -> bool;
    /// Adds the content that lies here for an update to build on.
    fn add_content(&self, local: &mut LocalContent);
    /// Readies the disk for the `lacking` ones of the `wanted` bundles, or fails if it has no room.
    fn begin(&self, lacking: &[Bundle<'_>], wanted: &[bool]) -> Result<()>;
    /// Calls `fill` for each file that lacks the content of `asset`.
    fn write(&self, asset: Asset<'_>, fill: Fill<'_>) -> Result<()>;
    /// Puts the files of the `wanted` bundles in their places, for good.
    fn finish(&self, wanted: &[bool]) -> Result<()>;
}
