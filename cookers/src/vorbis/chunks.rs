//! The chunks that WAV and AIFF files are made of.

/// A stretch of a file, with the file's byte order.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub bytes: &'a [u8],
    pub is_big_endian: bool,
}

pub(super) struct Chunk<'a> {
    pub id: &'a [u8; 4],
    pub body: Fields<'a>,
}

impl<'a> Fields<'a> {
    /// The unsigned number of `len` bytes, or zero if it lies past the end.
    pub fn number(self, at: usize, len: usize) -> u64 {
        let bytes = self.skip(at).bytes.get(..len).unwrap_or_default().iter();
        let push = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.is_big_endian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) }
    }

    pub fn skip(self, len: usize) -> Self {
        Self { bytes: self.bytes.get(len..).unwrap_or_default(), ..self }
    }

    /// The whole records of `size` bytes, up to `count` of them.
    pub fn records(self, size: usize, count: u64) -> impl Iterator<Item = Self> {
        self.bytes.chunks_exact(size).take(count as usize).map(move |bytes| Self { bytes, ..self })
    }

    /// The id of the chunk that starts here, if one does.
    pub fn id(self) -> Option<&'a [u8; 4]> {
        self.bytes
            .first_chunk()
            .filter(|id| self.bytes.len() >= 8 && id.iter().all(|byte| (b' '..=b'~').contains(byte)))
    }

    /// Takes the next chunk, if it is whole.
    pub fn take_chunk(&mut self) -> Option<Chunk<'a>> {
        self.take_chunk_of(self.number(4, 4))
    }

    /// The same, whatever length the chunk states.
    pub fn take_chunk_of(&mut self, len: u64) -> Option<Chunk<'a>> {
        let (id, len) = (self.id()?, usize::try_from(len).ok()?);
        let body = Self { bytes: self.skip(8).bytes.get(..len)?, ..*self };
        *self = self.skip(8 + len);
        // Some writers leave out the byte that pads a chunk to an even length.
        if len % 2 == 1 && self.id().is_none_or(|_| self.number(4, 4) > self.bytes.len() as u64) {
            *self = self.skip(1);
        }
        Some(Chunk { id, body })
    }

    /// Takes all the whole chunks that follow.
    pub fn take_chunks(&mut self) -> Vec<Chunk<'a>> {
        std::iter::from_fn(|| self.take_chunk()).collect()
    }
}

pub(super) fn find<'a>(chunks: &[Chunk<'a>], id: &[u8; 4]) -> Option<Fields<'a>> {
    chunks.iter().find(|chunk| chunk.id == id).map(|chunk| chunk.body)
}
