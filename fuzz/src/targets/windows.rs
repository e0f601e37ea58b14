//! Applies a patch to the fixture build. The input is a length, one window's file, and an outline as `patch` takes it.

use baler_loader::Bytes;
use baler_manifest::Cause;
use baler_manifest::format::Codec;
use baler_manifest::site::{Maker, Materials, Span, Window};

use super::patch;
use crate::Target;
use crate::fixtures::BUILD;

pub const TARGET: Target = Target { name: "windows", run, seeds };

struct Input<'a> {
    windows: std::vec::IntoIter<&'a Window>,
    /// It stands for each window.
    file: Bytes,
}

impl Materials for Input<'_> {
    type Error = Cause;

    fn read_old(&mut self, span: Span, out: &mut Vec<u8>) -> Result<(), Cause> {
        let asset =
            BUILD.manifest().asset_at(span.asset as usize).ok_or(Cause::Damaged("`streams` unpacks sources"))?;
        let bytes = BUILD.open_bundle(asset.bundle()).and_then(|bundle| bundle.read(asset)).unwrap();
        out.extend_from_slice(&bytes[span.start as usize..][..span.len as usize]);
        Ok(())
    }

    fn next_window(&mut self) -> Result<(&Window, Bytes), Cause> {
        Ok((self.windows.next().expect("an outline's windows are as long as its steps"), self.file.clone()))
    }

    fn upcoming(&self) -> Option<&Window> {
        self.windows.as_slice().first().copied()
    }

    fn blame(&self, cause: Cause) -> Cause {
        cause
    }
}

fn run(input: &[u8]) -> Option<()> {
    let (&len, rest) = input.split_first()?;
    let (file, outline) = rest.split_at_checked(len.into())?;
    let patch = patch::outline(outline)?.patch;
    let windows = Vec::from_iter(patch.parts.iter().flat_map(|part| &part.windows)).into_iter();
    let mut maker = Maker::new(BUILD.codec(), Input { windows, file: Bytes::copy_from_slice(file) });
    for target in patch.targets() {
        let mut size = 0;
        let count = |bytes: &[u8]| {
            size += bytes.len() as u64;
            Ok(())
        };
        maker.make(target, count).ok()?;
        assert_eq!(size, target.contents().map(|(_, size)| size).sum::<u64>());
    }
    Some(())
}

fn seeds() -> Vec<Vec<u8>> {
    let file = Codec::default().encode_delta(b"new bytes", &[], 1).unwrap();
    patch::seeds().iter().map(|outline| [&[file.len() as u8][..], &file, outline].concat()).collect()
}
