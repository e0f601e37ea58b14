//! Makes a patch's targets from old content and its windows.

use bytes::Bytes;

use super::{Span, Step, Target, Window};
use crate::Cause;
use crate::codec::{Codec, MAX_FRAME};

/// What a patch is applied to.
pub trait Materials {
    /// How it fails.
    type Error;

    /// Appends a range of an old asset to `out`.
    fn read_old(&mut self, span: Span, out: &mut Vec<u8>) -> Result<(), Self::Error>;
    /// The next window that has not been given yet, and its file.
    fn next_window(&mut self) -> Result<(&Window, Bytes), Self::Error>;
    /// The error for damage in the window that was given last.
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

    /// Gives `emit` the target's content, in pieces.
    pub fn make(
        &mut self,
        target: &Target,
        mut emit: impl FnMut(&[u8]) -> Result<(), M::Error>,
    ) -> Result<(), M::Error> {
        for step in &target.steps {
            match *step {
                Step::Copy(span) => {
                    let (mut plain, end) = (Vec::new(), span.start + span.len);
                    for start in (span.start..end).step_by(MAX_FRAME) {
                        plain.clear();
                        self.materials
                            .read_old(Span { start, len: (end - start).min(MAX_FRAME as u64), ..span }, &mut plain)?;
                        emit(&plain)?;
                    }
                }
                Step::Fresh(mut left) => {
                    while left > 0 {
                        if self.used == self.fresh.len() {
                            self.decode_next()?;
                        }
                        let len = left.min((self.fresh.len() - self.used) as u64) as usize;
                        emit(&self.fresh[self.used..][..len])?;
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
        let (size, spans) = (window.size, window.base.clone());
        let mut base = Vec::with_capacity(spans.iter().map(|span| span.len as usize).sum());
        spans.into_iter().try_for_each(|span| self.materials.read_old(span, &mut base))?;
        self.fresh = self.codec.decode_delta(&stored, &base, size).map_err(|cause| self.materials.blame(cause))?;
        self.used = 0;
        Ok(())
    }
}
