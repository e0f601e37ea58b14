//! Lets a large file that has changed share its other parts with the old one, where the file system can.
//!
//! The old file must stay whole, so it is never patched in place. Btrfs and XFS share blocks between files, and any
//! other file system copies them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use baler_manifest::Hash;
use baler_manifest::format::Operation;

use super::Install;

const BLOCK: u64 = 4096;

/// Fills a `range` of the file `to` with a part that this machine has. Says whether it did. The caller checks the bytes.
pub(super) fn clone_part(install: &Install, part: Hash, to: &Path, range: &Range<u64>) -> bool {
    // Only on Linux does `io::copy` ask the file system, and only whole blocks can be shared.
    let found = install.parts().get(&part).cloned();
    let Some((from, start)) = found.filter(|it| cfg!(target_os = "linux") && it.1 % BLOCK == range.start % BLOCK)
    else {
        return false;
    };
    let clone = || {
        let (mut from, mut to) =
            (File::open(from)?, File::options().create(true).truncate(false).write(true).open(to)?);
        from.seek(SeekFrom::Start(start))?;
        to.seek(SeekFrom::Start(range.start))?;
        let first = range.start.next_multiple_of(BLOCK).min(range.end);
        let last = (range.end / BLOCK * BLOCK).max(first);
        let lengths = [first - range.start, last - first, range.end - last];
        lengths.into_iter().try_for_each(|len| io::copy(&mut (&from).take(len), &mut to).map(drop))
    };
    install.disk.run(Operation::Create, to, clone).is_ok()
}
