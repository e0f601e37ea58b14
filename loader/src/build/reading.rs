//! Brings one whole asset into memory, a piece at a time.

use std::hint::black_box;

use baler_manifest::format::Hasher;
use baler_manifest::{Asset, Cause, Hash};
use bytes::Bytes;

use super::BundleReader;
use crate::{Error, ErrorKind};

/// BLAKE3 is fastest on input that starts at a multiple of a large power of two.
const HASH_BLOCK: usize = 64 << 10;
const PAGE: usize = 4096;

/// What is done with the bytes as they arrive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReadMode {
    Verify,
    /// Pages mapped content in, so that the game's first look at it does not wait for the disk.
    Touch,
    Trust,
}

/// How far an asset has been read.
#[derive(Default)]
pub(crate) struct Reading {
    next_piece: usize,
    done: usize,
    lent: Option<Bytes>,
    decoded: Vec<u8>,
    /// For content of several pieces: the hasher, and how many bytes it has had.
    hashing: Option<Box<(Hasher, usize)>>,
    /// What reads a whole game's file, in the place of its bundle.
    pub own_reader: Option<BundleReader>,
}

impl Reading {
    /// The plain bytes so far.
    pub fn done(&self) -> u64 {
        self.done as u64
    }

    /// Reads the next piece. After the last one, returns the content.
    pub fn step(&mut self, bundle: &BundleReader, asset: Asset<'_>, mode: ReadMode) -> Result<Option<Bytes>, Error> {
        let blame = |cause| bundle.blame(asset, cause);
        let layout = bundle.layout(asset).map_err(blame)?;
        if self.next_piece == 0 {
            self.lent = layout.lend().map_err(blame)?;
            if self.lent.is_none() {
                self.make_room(asset, layout.size(asset))?;
            }
        }
        if self.lent.is_none() {
            layout.decode(self.next_piece, &mut self.decoded).map_err(blame)?;
        }
        let start = std::mem::replace(&mut self.done, layout.plain_range(self.next_piece).end as usize);
        self.next_piece += 1;
        let is_last = self.next_piece == layout.pieces();
        match (mode, &self.lent) {
            _ if layout.is_checked() => {}
            (ReadMode::Verify, _) => self.hash(is_last, asset.hash()).map_err(blame)?,
            (ReadMode::Touch, Some(lent)) => {
                black_box(lent[start..self.done].iter().step_by(PAGE).fold(0, |sum, byte| sum ^ byte));
            }
            _ => {}
        }
        Ok(is_last.then(|| self.lent.take().unwrap_or_else(|| std::mem::take(&mut self.decoded).into())))
    }

    fn make_room(&mut self, asset: Asset<'_>, size: u64) -> Result<(), Error> {
        self.decoded.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX)).map_err(|_| {
            let message = format!("there is no memory for its {size} bytes; read it as a stream");
            Error::new(ErrorKind::TooLarge, message).in_asset(asset)
        })
    }

    fn hash(&mut self, is_last: bool, expected: Hash) -> Result<(), Cause> {
        let plain = &self.lent.as_deref().unwrap_or(&self.decoded)[..self.done];
        if is_last && self.hashing.is_none() {
            return expected.check(Hash::of(plain));
        }
        let (hasher, hashed) = &mut **self.hashing.get_or_insert_default();
        let end = if is_last { plain.len() } else { plain.len() / HASH_BLOCK * HASH_BLOCK };
        hasher.update(&plain[std::mem::replace(hashed, end)..end]);
        if is_last { expected.check(hasher.finish()) } else { Ok(()) }
    }
}
