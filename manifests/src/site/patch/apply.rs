//! Makes a patch's targets from old content and its windows.

use bytes::Bytes;

use super::{Span, Step, Target, Window};
use crate::Cause;
use crate::codec::{Codec, MAX_FRAME};
#[cfg(feature = "delta")]
use crate::hash::{Hash, Hasher};

/// What a patch is applied to.
pub trait Materials {
    /// How it fails.
    type Error;

    /// Appends a range of an old asset, or of a source, to `out`.
    fn read_old(&mut self, span: Span, out: &mut Vec<u8>) -> Result<(), Self::Error>;
    /// The next window that has not been given yet, and its file.
    fn next_window(&mut self) -> Result<(&Window, Bytes), Self::Error>;
    /// The error for damage in the patch.
    fn blame(&self, cause: Cause) -> Self::Error;
}

/// Makes targets in the order of their parts, with one window in memory.
pub struct Maker<'a, M> {
    codec: &'a Codec,
    materials: M,
    fresh: Vec<u8>,
    used: usize,
}

impl<'a, M: Materials> Maker<'a, M> {
    /// `codec` is the old manifest's.
    pub fn new(codec: &'a Codec, materials: M) -> Self {
        Self { codec, materials, fresh: Vec::new(), used: 0 }
    }

    /// Gives `emit` the target's contents, in pieces. Returns their hashes.
    #[cfg(feature = "delta")]
    pub fn make(
        &mut self,
        target: &Target,
        mut emit: impl FnMut(&[u8]) -> Result<(), M::Error>,
    ) -> Result<Vec<Hash>, M::Error> {
        let (mut sizes, mut hashes) = (target.contents().map(|(_, size)| size), Vec::new());
        let (mut left, mut hasher, mut is_sound) = (sizes.next(), Hasher::default(), true);
        let mut take = |mut bytes: &[u8]| {
            while let Some(piece) = left.and_then(|left| bytes.split_off(..left.min(bytes.len() as u64) as usize)) {
                hasher.update(piece);
                emit(piece)?;
                left = left.map(|left| left - piece.len() as u64);
                if left != Some(0) {
                    break;
                }
                hashes.push(std::mem::take(&mut hasher).finish());
                left = sizes.next();
            }
            Ok(bytes.is_empty())
        };
        let mut repacker = target.is_unpacked.then(baler_delta::streams::Repacker::default);
        self.follow(target, |bytes| {
            if let Some(repacker) = &mut repacker {
                let mut bytes = bytes;
                while let Some(packed) = repacker.next(&mut bytes).transpose().filter(|_| is_sound) {
                    is_sound = packed.map_or(Ok(false), |packed| take(&packed))?;
                }
                return Ok(is_sound);
            }
            take(bytes).inspect(|&fits| is_sound = fits)
        })?;
        // An empty content has no step.
        take(&[])?;
        let whole = Cause::unless(is_sound && left.is_none(), "its steps do not give their target");
        whole.map(|()| hashes).map_err(|cause| self.materials.blame(cause))
    }

    /// Gives `emit` what the target's steps make, until it returns false.
    pub fn follow(
        &mut self,
        target: &Target,
        mut emit: impl FnMut(&[u8]) -> Result<bool, M::Error>,
    ) -> Result<(), M::Error> {
        for step in &target.steps {
            match *step {
                Step::Copy(span) => {
                    let mut plain = Vec::new();
                    for piece in pieces(span) {
                        plain.clear();
                        self.materials.read_old(piece, &mut plain)?;
                        if !emit(&plain)? {
                            return Ok(());
                        }
                    }
                }
                Step::Fresh(mut left) => {
                    while left > 0 {
                        if self.used == self.fresh.len() {
                            self.decode_next()?;
                        }
                        let len = left.min((self.fresh.len() - self.used) as u64) as usize;
                        if !emit(&self.fresh[self.used..][..len])? {
                            return Ok(());
                        }
                        self.used += len;
                        left -= len as u64;
                    }
                }
            }
        }
        Ok(())
    }

    fn decode_next(&mut self) -> Result<(), M::Error> {
        let (window, stored) = self.materials.next_window()?;
        let (size, is_near, spans) = (window.size, window.is_near, window.base.clone());
        self.fresh = Vec::new();
        let mut base = Vec::with_capacity(spans.iter().map(|span| span.len as usize).sum());
        for span in spans {
            pieces(span).try_for_each(|piece| self.materials.read_old(piece, &mut base))?;
        }
        let plain = match is_near {
            #[cfg(feature = "delta")]
            true => self.codec.unseal(&stored).and_then(|coded| {
                let plain = baler_delta::near::decode(&coded, &base, size as usize);
                plain.map_err(|_| Cause::Damaged("a window does not decode"))
            }),
            _ => self.codec.decode_delta(&stored, &base, size),
        };
        self.fresh = plain.map_err(|cause| self.materials.blame(cause))?;
        self.used = 0;
        Ok(())
    }
}

/// A span in pieces, since a reader may need room for another copy of what it reads.
fn pieces(span: Span) -> impl Iterator<Item = Span> {
    let end = span.start + span.len;
    (span.start..end).step_by(MAX_FRAME).map(move |start| Span {
        start,
        len: (end - start).min(MAX_FRAME as u64),
        ..span
    })
}
