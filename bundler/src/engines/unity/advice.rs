//! Warns of bundles that make players download more than they need.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use baler_delta::streams::is_unity_lzma;

use crate::engines::output::{Description, FileNumber, ShippedFiles};
use crate::warning::{Warning, WarningKind};

/// `listed` are the bundles that an index names. Any other that is no root is from an earlier build.
pub(super) fn give(files: &ShippedFiles<'_>, listed: &BTreeSet<FileNumber>, description: &mut Description) {
    let warn = |kind, bundles: Vec<FileNumber>, what: &str, hint: &str| {
        let message = match bundles.len().checked_sub(1)? {
            0 => format!("this bundle is {what}"),
            others => format!("this bundle and {others} more are {what}"),
        };
        Some(Warning::new(kind, files.name(bundles[0]), message, hint))
    };
    description.warnings.extend(warn(
        WarningKind::LargePatches,
        listed.union(&description.unlisted).copied().filter(|&bundle| is_lzma(&files.path(bundle))).collect(),
        "compressed with LZMA, so a small edit makes a large patch",
        "build with `BuildAssetBundleOptions.ChunkBasedCompression`; in Addressables, set each group's \
         \"Asset Bundle Compression\" to LZ4",
    ));
    description.warnings.extend(warn(
        WarningKind::StaleBundle,
        description.not_roots.difference(listed).copied().collect(),
        "left from an earlier build, and listed in no catalog or manifest",
        "empty the folder before Unity builds, or set `unreferenced = \"skip\"` in `[build]` to leave them out",
    ));
    description.warnings.extend(warn(
        WarningKind::StaleBundle,
        description.unlisted.difference(listed).copied().collect(),
        "not in the folder's own manifest, so either left from an earlier build or built by a separate call",
        "they ship; if the game does not load them, empty the folder before Unity builds, or `exclude` them",
    ));
}

/// Packing reports a file that cannot be read.
fn is_lzma(path: &Path) -> bool {
    let Ok((size, mut file)) = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file))) else {
        return false;
    };
    is_unity_lzma(size, |range: Range<u64>| {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(&mut bytes)).ok().map(|()| bytes)
    })
}
