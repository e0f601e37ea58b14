//! A file's *unpacked form* is a table, and then the file with the plain bytes of some streams in their places.
//!
//! The table is its length in 4 bytes, and for each stream: the distance from the one before, its format, its plain
//! length, and its recipe as a string.

use super::{Format, MOST_PLAIN};
use crate::Malformed;
use crate::bytes::{Input, put_number, put_string};

/// The most bytes in a table.
pub const MOST_TABLE: usize = 8 << 20;

/// Writes a table.
#[derive(Default)]
pub struct Table(Vec<u8>);

/// Turns an unpacked form into its file as it arrives, with one stream in memory.
#[derive(Default)]
pub struct Repacker {
    table: Vec<u8>,
    /// How much of the table has been used.
    used: usize,
    state: State,
    plain: Vec<u8>,
}

/// The next part of a file.
pub enum Piece<'a> {
    /// Bytes that lie between streams.
    Bytes(&'a [u8]),
    /// A stream that is still to be packed, which any thread can do.
    Stream(PlainStream),
}

/// A stream's plain bytes, and how to pack them.
pub struct PlainStream {
    format: Format,
    plain: Vec<u8>,
    recipe: Vec<u8>,
}

#[derive(Default, Clone, Copy)]
enum State {
    #[default]
    Table,
    /// So many bytes are passed on as they are, before the next stream.
    Between(u64),
    Stream,
    /// The last stream is done.
    Rest,
}

impl Table {
    /// Adds a stream that lies `distance` bytes after the last, unless the table is full.
    pub fn add(&mut self, distance: u64, format: Format, plain_len: usize, recipe: &[u8]) -> bool {
        let has_room = self.0.len() + recipe.len() + 32 <= MOST_TABLE;
        if has_room {
            [distance, format as u64, plain_len as u64].into_iter().for_each(|it| put_number(&mut self.0, it));
            put_string(&mut self.0, recipe);
        }
        has_room
    }

    /// What the unpacked form starts with.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&(self.0.len() as u32).to_le_bytes()[..], &self.0].concat()
    }
}

impl PlainStream {
    /// How many plain bytes it has.
    pub fn plain_len(&self) -> usize {
        self.plain.len()
    }

    /// Its bytes in the file.
    pub fn pack(&self) -> Result<Vec<u8>, Malformed> {
        self.format.pack(&self.plain, &self.recipe)
    }
}

impl Repacker {
    /// Takes bytes from the start of `input`, and returns the piece of the file that they give. It must be called until
    /// it returns `None`.
    pub fn next<'a>(&mut self, input: &mut &'a [u8]) -> Result<Option<Piece<'a>>, Malformed> {
        let mut take = |most: u64| input.split_off(..most.min(input.len() as u64) as usize).unwrap_or_default();
        loop {
            match self.state {
                State::Table => {
                    self.table.extend_from_slice(take(4_u64.saturating_sub(self.table.len() as u64)));
                    let Some(&len) = self.table.first_chunk() else { return Ok(None) };
                    let len = Some(u32::from_le_bytes(len) as usize).filter(|&it| it <= MOST_TABLE).ok_or(Malformed)?;
                    self.table.extend_from_slice(take((4 + len - self.table.len()) as u64));
                    if self.table.len() < 4 + len {
                        return Ok(None);
                    }
                    self.start_next(len)?;
                }
                State::Between(0) => self.state = State::Stream,
                State::Between(left) => {
                    let bytes = take(left);
                    self.state = State::Between(left - bytes.len() as u64);
                    return Ok((!bytes.is_empty()).then_some(Piece::Bytes(bytes)));
                }
                State::Stream => {
                    let mut entry = Input(&self.table[self.used..]);
                    let format = Format::ALL[entry.at_most(Format::ALL.len() - 1)?];
                    let (len, recipe) = (entry.at_most(MOST_PLAIN)?, entry.string()?);
                    self.plain.reserve_exact(len - self.plain.len());
                    self.plain.extend_from_slice(take((len - self.plain.len()) as u64));
                    if self.plain.len() < len {
                        return Ok(None);
                    }
                    let stream =
                        PlainStream { format, plain: std::mem::take(&mut self.plain), recipe: recipe.to_vec() };
                    return self.start_next(entry.0.len()).map(|()| Some(Piece::Stream(stream)));
                }
                State::Rest => return Ok(Some(take(u64::MAX)).filter(|bytes| !bytes.is_empty()).map(Piece::Bytes)),
            }
        }
    }

    /// Goes to the entry at which `left` bytes of the table remain.
    fn start_next(&mut self, left: usize) -> Result<(), Malformed> {
        let mut entry = Input(&self.table[self.table.len() - left..]);
        self.state = if left == 0 { State::Rest } else { State::Between(entry.number()?) };
        self.used = self.table.len() - entry.0.len();
        Ok(())
    }
}
