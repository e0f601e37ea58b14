//! Makes a patch's targets from old content and its windows.

use bytes::Bytes;

#[cfg(feature = "delta")]
use super::pipeline::Pipeline;
use super::{Span, Step, Target, Window};
use crate::Cause;
use crate::codec::{Codec, MAX_FRAME};

/// The most bytes of bases and results in the windows that are decoded side by side.
#[cfg(feature = "delta")]
const MOST_AHEAD: usize = 56 << 20;

/// What a patch is applied to.
pub trait Materials {
    /// How it fails.
    type Error;

    /// Appends a range of an old asset, or of a source, to `out`.
    fn read_old(&mut self, span: Span, out: &mut Vec<u8>) -> Result<(), Self::Error>;
    /// The next window that has not been given yet, and its file.
    fn next_window(&mut self) -> Result<(&Window, Bytes), Self::Error>;
    /// What [`next_window`](Self::next_window) would give, so that it can be decoded before it is needed.
    fn upcoming(&self) -> Option<&Window>;
    /// The error for damage in the patch.
    fn blame(&self, cause: Cause) -> Self::Error;
}

/// Makes targets in the order of their parts, with few windows in memory.
pub struct Maker<'a, M> {
    codec: &'a Codec,
    pub(super) materials: M,
    fresh: Vec<u8>,
    used: usize,
    #[cfg(feature = "delta")]
    windows: Pipeline<Result<Vec<u8>, Cause>>,
}

/// A window, with all that its decoder reads.
struct Coded {
    stored: Bytes,
    base: Vec<u8>,
    size: u64,
    is_near: bool,
}

impl<'a, M: Materials> Maker<'a, M> {
    /// `codec` is the old manifest's.
    pub fn new(codec: &'a Codec, materials: M) -> Self {
        Self {
            codec,
            materials,
            fresh: Vec::new(),
            used: 0,
            #[cfg(feature = "delta")]
            windows: Pipeline::new(MOST_AHEAD),
        }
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
                            (self.fresh, self.used) = (Vec::new(), 0);
                            self.fresh = self.decode_next()?;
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

    #[cfg(not(feature = "delta"))]
    fn decode_next(&mut self) -> Result<Vec<u8>, M::Error> {
        self.read_next()?.decode(self.codec).map_err(|cause| self.materials.blame(cause))
    }

    /// Starts on the windows after it too, as far as there is room.
    #[cfg(feature = "delta")]
    fn decode_next(&mut self) -> Result<Vec<u8>, M::Error> {
        let size_of = |window: &Window| (window.size + window.base.iter().map(|span| span.len).sum::<u64>()) as usize;
        while let Some(size) = self.materials.upcoming().map(size_of).filter(|&size| self.windows.has_room(size)) {
            let (coded, codec) = (self.read_next()?, self.codec.clone());
            self.windows.start(size, move || coded.decode(&codec));
        }
        let plain = self.windows.take().unwrap_or(Err(Cause::Damaged("it has too few windows")));
        plain.map_err(|cause| self.materials.blame(cause))
    }

    fn read_next(&mut self) -> Result<Coded, M::Error> {
        let (window, stored) = self.materials.next_window()?;
        let (size, is_near, spans) = (window.size, window.is_near, window.base.clone());
        let mut base = Vec::with_capacity(spans.iter().map(|span| span.len as usize).sum());
        for span in spans {
            pieces(span).try_for_each(|piece| self.materials.read_old(piece, &mut base))?;
        }
        Ok(Coded { stored, base, size, is_near })
    }
}

impl Coded {
    fn decode(&self, codec: &Codec) -> Result<Vec<u8>, Cause> {
        match self.is_near {
            #[cfg(feature = "delta")]
            true => codec.unseal(&self.stored).and_then(|coded| {
                let plain = baler_delta::near::decode(&coded, &self.base, self.size as usize);
                plain.map_err(|_| Cause::Damaged("a window does not decode"))
            }),
            _ => codec.decode_delta(&self.stored, &self.base, self.size),
        }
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
