//! Applies a patch as a player will, before it is published.

use std::path::PathBuf;

use baler_manifest::site::{Maker, Materials, Outline, Span, Window};
use baler_manifest::{Cause, Manifest};
use bytes::Bytes;

use super::old::Old;
use super::rope::{Reader, Store};

struct Files<'a, W> {
    old: &'a Old<'a>,
    reader: Reader<'a>,
    windows: W,
}

/// Fails unless the `outline` and the files of its `windows` give every byte of `new`.
pub(super) fn check(
    outline: &[u8],
    windows: &[PathBuf],
    old: &Old<'_>,
    new: &Manifest,
    store: &Store,
) -> Result<(), Cause> {
    let outline = Outline::parse(outline, old.manifest)?;
    let windows = outline.patch.parts.iter().flat_map(|part| &part.windows).zip(windows);
    let mut maker = Maker::new(old.manifest.codec(), Files { old, reader: store.reader(), windows });
    let mut hashes = Vec::new();
    for target in outline.patch.targets() {
        for ((asset, _), hash) in target.contents().zip(maker.make(target, |_| Ok(()))?) {
            new.asset_at(asset as usize).map_or(Ok(()), |asset| asset.hash().check(hash))?;
            hashes.push(hash);
        }
    }
    let mut hashes = hashes.into_iter();
    new.hash().check(outline.manifest(|_| hashes.next().unwrap_or_default(), |kept| kept)?.hash())
}

impl<'a, W: Iterator<Item = (&'a Window, &'a PathBuf)> + Clone> Materials for Files<'a, W> {
    type Error = Cause;

    fn read_old(&mut self, span: Span, out: &mut Vec<u8>) -> Result<(), Cause> {
        Ok(self.old.extents(span).try_for_each(|extent| self.reader.append(extent, out))?)
    }

    fn next_window(&mut self) -> Result<(&Window, Bytes), Cause> {
        let (window, path) = self.windows.next().ok_or(Cause::Damaged("it has too few windows"))?;
        Ok((window, std::fs::read(path)?.into()))
    }

    fn upcoming(&self) -> Option<&Window> {
        self.windows.clone().next().map(|(window, _)| window)
    }

    fn blame(&self, cause: Cause) -> Cause {
        cause
    }
}
