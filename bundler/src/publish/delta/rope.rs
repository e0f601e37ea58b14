//! Bytes that lie in several places, read as if they were one file.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use baler_loader::internal::{ContentReader, LocalContent};
use baler_manifest::format::read_range;
use baler_manifest::{Asset, Hash};

/// A range of a content, or of the [`Store`]'s own file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Extent {
    content: Option<Hash>,
    start: u64,
    pub len: u64,
}

#[derive(Clone, Default)]
pub(super) struct Rope {
    extents: Vec<Extent>,
    /// Where each ends.
    ends: Vec<u64>,
}

/// The contents of both builds, and a temporary file for what is unpacked from them.
pub(super) struct Store {
    pub local: LocalContent,
    unpacked: Mutex<File>,
}

pub(super) struct Reader<'a> {
    store: &'a Store,
    contents: ContentReader<'a>,
}

impl Extent {
    pub fn of(asset: Asset<'_>) -> Self {
        Self { content: Some(asset.hash()), start: 0, len: asset.size() }
    }

    pub fn part(self, range: Range<u64>) -> Self {
        Self { start: self.start + range.start, len: range.end - range.start, ..self }
    }

    /// It and `next`, which the store's file has right after it.
    pub fn and(self, next: Self) -> Self {
        Self { len: self.len + next.len, ..self }
    }
}

impl Rope {
    pub fn len(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn count(&self) -> usize {
        self.extents.len()
    }

    pub fn pop(&mut self) {
        self.extents.pop();
        self.ends.pop();
    }

    /// Where the extent with this number lies.
    pub fn range_of(&self, number: usize) -> Range<u64> {
        self.ends[number] - self.extents[number].len..self.ends[number]
    }

    /// The number of the extent that has the byte at `place`.
    pub fn number_at(&self, place: u64) -> usize {
        self.ends.partition_point(|&end| end <= place)
    }

    /// The number of each extent that has a part of `range`, and where in it that part lies.
    pub fn pieces(&self, range: Range<u64>) -> impl Iterator<Item = (usize, Range<u64>)> {
        let ranges = (self.number_at(range.start)..self.count()).map(|number| (number, self.range_of(number)));
        let inside = move |own: Range<u64>| range.start.max(own.start) - own.start..range.end.min(own.end) - own.start;
        let touched = ranges.take_while(move |(_, own)| own.start < range.end);
        touched.map(move |(number, own)| (number, inside(own))).filter(|(_, part)| !part.is_empty())
    }

    pub fn slice(&self, range: Range<u64>) -> impl Iterator<Item = Extent> {
        self.pieces(range).map(|(number, part)| self.extents[number].part(part))
    }
}

impl Extend<Extent> for Rope {
    fn extend<I: IntoIterator<Item = Extent>>(&mut self, extents: I) {
        for extent in extents {
            self.ends.push(self.len() + extent.len);
            self.extents.push(extent);
        }
    }
}

impl FromIterator<Extent> for Rope {
    fn from_iter<I: IntoIterator<Item = Extent>>(extents: I) -> Self {
        let mut rope = Self::default();
        rope.extend(extents);
        rope
    }
}

impl Store {
    pub fn new(local: LocalContent, folder: &Path) -> io::Result<Self> {
        Ok(Self { local, unpacked: Mutex::new(tempfile::tempfile_in(folder)?) })
    }

    /// Appends `bytes` to its file.
    pub fn keep(&self, bytes: &[u8]) -> io::Result<Extent> {
        let mut file = self.file();
        let start = file.seek(io::SeekFrom::End(0))?;
        file.write_all(bytes).map(|()| Extent { content: None, start, len: bytes.len() as u64 })
    }

    /// A reader for one thread.
    pub fn reader(&self) -> Reader<'_> {
        Reader { store: self, contents: self.local.reader() }
    }

    fn file(&self) -> MutexGuard<'_, File> {
        self.unpacked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reader<'_> {
    pub fn append(&mut self, Extent { content, start, len }: Extent, out: &mut Vec<u8>) -> io::Result<()> {
        match content {
            Some(content) => self.contents.read(content, start, len, out),
            None => read_range(&*self.store.file(), start..start + len).map(|bytes| out.extend(bytes)),
        }
    }

    pub fn read(&mut self, rope: &Rope, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity((range.end - range.start) as usize);
        rope.slice(range).try_for_each(|extent| self.append(extent, &mut bytes)).map(|()| bytes)
    }
}
