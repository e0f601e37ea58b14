//! Turns what a target's steps give into its contents. Unpacked streams are compressed again on the way.

use baler_delta::Malformed;
use baler_delta::streams::{Piece, Repacker};

use super::pipeline::Pipeline;
use super::{Maker, Materials, Target};
use crate::Cause;
use crate::hash::{Hash, Hasher};

/// The most plain bytes in the streams that are compressed side by side.
const MOST_AHEAD: usize = 12 << 20;

/// Turns an unpacked form into its file.
struct Packing {
    repacker: Repacker,
    pieces: Pipeline<Result<Vec<u8>, Malformed>>,
}

impl<M: Materials> Maker<'_, M> {
    /// Gives `emit` the target's contents, in pieces. Returns their hashes.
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
        let mut packing =
            target.is_unpacked.then(|| Packing { repacker: Repacker::default(), pieces: Pipeline::new(MOST_AHEAD) });
        self.follow(target, |bytes| {
            is_sound = if let Some(packing) = &mut packing { packing.add(bytes, &mut take)? } else { take(bytes)? };
            Ok(is_sound)
        })?;
        if let Some(packing) = packing.as_mut().filter(|_| is_sound) {
            is_sound = packing.pass_on(|_| true, &mut take)?;
        }
        // An empty content has no step.
        take(&[])?;
        let whole = Cause::unless(is_sound && left.is_none(), "its steps do not give their target");
        whole.map(|()| hashes).map_err(|cause| self.materials.blame(cause))
    }
}

/// Each method returns false as soon as the form proves malformed, or `take` refuses some bytes.
impl Packing {
    fn add<E>(&mut self, mut form: &[u8], take: &mut impl FnMut(&[u8]) -> Result<bool, E>) -> Result<bool, E> {
        while let Some(piece) = self.repacker.next(&mut form).transpose() {
            match piece {
                Ok(Piece::Bytes(bytes)) => self.pieces.add(bytes.len(), Ok(bytes.to_vec())),
                Ok(Piece::Stream(stream)) => self.pieces.start(stream.plain_len(), move || stream.pack()),
                Err(Malformed) => return Ok(false),
            }
            if !self.pass_on(|pieces| !pieces.has_room(0), take)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Gives `take` the oldest pieces, for as long as they are `due`.
    fn pass_on<E>(
        &mut self,
        due: impl Fn(&Pipeline<Result<Vec<u8>, Malformed>>) -> bool,
        take: &mut impl FnMut(&[u8]) -> Result<bool, E>,
    ) -> Result<bool, E> {
        while let Some(piece) = due(&self.pieces).then(|| self.pieces.take()).flatten() {
            if !piece.map_or(Ok(false), |bytes| take(&bytes))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
