//! Checks a whole bundle file against what it should hold, and copies it while doing so.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use super::index::BundleIndex;
use super::layout::header;
use crate::codec::{Codec, Frame, MAX_FRAME};
use crate::error::{Cause, Error};
use crate::hash::content_hash;
use crate::hash::{Hash, Hasher};
use crate::manifest::{Bundle, BundleKind};

/// What a bundle's file must hold. Checking it covers every byte, in bounded memory.
#[derive(Debug)]
pub struct BundleCheck<'a> {
    codec: &'a Codec,
    is_raw: bool,
    entries: Vec<(Hash, u64)>,
    decodes: bool,
}

/// Which side of a checked copy failed.
#[derive(Debug, thiserror::Error)]
pub enum CopyError {
    /// The bundle is damaged, or could not be read.
    #[error(transparent)]
    Read(#[from] Cause),
    /// The copy could not be written.
    #[error(transparent)]
    Write(io::Error),
}

impl<'a> BundleCheck<'a> {
    /// Expects the file of a manifest's `bundle`.
    pub fn new(codec: &'a Codec, bundle: Bundle<'_>) -> Self {
        Self::of_entries(codec, bundle.kind(), bundle.contents().map(|asset| (asset.hash(), asset.size())))
    }

    /// Expects a bundle with these contents, each a hash and a size, in stored order.
    pub fn of_entries(codec: &'a Codec, kind: BundleKind, entries: impl IntoIterator<Item = (Hash, u64)>) -> Self {
        Self { codec, is_raw: kind == BundleKind::Raw, entries: entries.into_iter().collect(), decodes: true }
    }

    /// Relies on the frames' checksums instead of decoding and hashing them, which is several times faster.
    ///
    /// That finds accidental damage, but not a file that was written with the wrong content. A raw bundle has no
    /// checksums, so it is still hashed.
    pub fn checksums_only(self) -> Self {
        Self { decodes: false, ..self }
    }

    /// Checks a bundle of `len` bytes. `read` gives a range of it.
    pub fn run<B: AsRef<[u8]>>(&self, len: u64, read: impl FnMut(Range<u64>) -> io::Result<B>) -> Result<(), Cause> {
        self.walk(len, read, |_| Ok(()))
    }

    /// Checks the file at `path`.
    pub fn run_on_file(&self, path: &Path) -> Result<(), Error> {
        let (file, len) = open(path)?;
        self.run(len, |range| read_range(&file, range)).map_err(Error::at(path))
    }

    /// As [`run`](Self::run), and writes the very bytes that it checks to `out`. After an error, discard the copy.
    pub fn copy<B: AsRef<[u8]>>(
        &self,
        len: u64,
        read: impl FnMut(Range<u64>) -> io::Result<B>,
        out: impl Write,
    ) -> Result<(), CopyError> {
        let mut out = BufWriter::new(out);
        self.walk(len, read, |bytes| out.write_all(bytes).map_err(CopyError::Write))?;
        out.into_inner().map(drop).map_err(|error| CopyError::Write(error.into_error()))
    }

    /// Copies the file at `from` to `out`, which errors call `to`. Returns its length.
    pub fn copy_file(&self, from: &Path, out: impl Write, to: &Path) -> Result<u64, Error> {
        let (file, len) = open(from)?;
        match self.copy(len, |range| read_range(&file, range), out) {
            Ok(()) => Ok(len),
            Err(CopyError::Read(cause)) => Err(Error::new(from, cause)),
            Err(CopyError::Write(error)) => Err(Error::new(to, error)),
        }
    }

    /// Gives `take` all the bytes of the file, in order.
    fn walk<B: AsRef<[u8]>, E: From<Cause>>(
        &self,
        len: u64,
        mut read: impl FnMut(Range<u64>) -> io::Result<B>,
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut read = |range: Range<u64>| {
            let bytes = read(range.clone())?;
            let is_whole = bytes.as_ref().len() as u64 == range.end - range.start;
            if is_whole { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
        };
        if self.is_raw {
            return self.walk_raw(len, read, take);
        }
        let index = BundleIndex::read(self.codec, len, &mut read)?.expect(content_hash(&self.entries))?;
        Cause::unless(index.entry_count() == self.entries.len(), "it has the wrong number of entries")?;
        take(&header(self.codec).to_bytes())?;

        let mut blocks = Blocks { read: &mut read, end: index.frames_end(), current: None };
        let mut buffer = Vec::new();
        for (&(hash, size), slot) in self.entries.iter().zip(0..) {
            let mut hasher = self.decodes.then(Hasher::default);
            for frame in index.entry(slot, size)?.frames() {
                let stored = blocks.frame(frame).map_err(Cause::Io)?;
                if let Some(hasher) = &mut hasher {
                    hasher.update(self.codec.decode(frame, stored, &mut buffer)?.plain);
                } else {
                    frame.check(stored)?;
                }
                take(stored)?;
            }
            hasher.map_or(Ok(()), |hasher| hash.check(hasher.finish()))?;
        }

        let tail = read(index.frames_end()..len).map_err(Cause::Io)?;
        Cause::unless(index.is_stored_as(tail.as_ref()), "it changed while it was read")?;
        take(tail.as_ref())
    }

    fn walk_raw<B: AsRef<[u8]>, E: From<Cause>>(
        &self,
        len: u64,
        mut read: impl FnMut(Range<u64>) -> io::Result<B>,
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let hash = match self.entries[..] {
            [(hash, size)] if size == len => hash,
            _ => return Err(Cause::Damaged("it has the wrong length").into()),
        };
        let mut hasher = Hasher::default();
        for start in (0..len).step_by(MAX_FRAME) {
            let block = read(start..len.min(start + MAX_FRAME as u64)).map_err(Cause::Io)?;
            hasher.update(block.as_ref());
            take(block.as_ref())?;
        }
        Ok(hash.check(hasher.finish())?)
    }
}

/// Reads ahead, so that a bundle of many small frames takes few reads.
struct Blocks<R, B> {
    read: R,
    end: u64,
    current: Option<(Range<u64>, B)>,
}

impl<R: FnMut(Range<u64>) -> io::Result<B>, B: AsRef<[u8]>> Blocks<R, B> {
    const READ_AHEAD: u64 = 64 << 10;

    /// Frames must be asked for in order.
    fn frame(&mut self, frame: &Frame) -> io::Result<&[u8]> {
        let wanted = frame.range();
        let block = match self.current.take().filter(|(range, _)| wanted.end <= range.end) {
            Some(block) => block,
            None => {
                let range = wanted.start..wanted.end.max(self.end.min(wanted.start + Self::READ_AHEAD));
                (range.clone(), (self.read)(range)?)
            }
        };
        let (range, bytes) = &*self.current.insert(block);
        Ok(&bytes.as_ref()[(wanted.start - range.start) as usize..(wanted.end - range.start) as usize])
    }
}

/// Reads a range of a file, for the functions here that take a `read`. The caller bounds its length.
pub fn read_range(mut file: impl Read + Seek, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    file.seek(SeekFrom::Start(range.start))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn open(path: &Path) -> Result<(File, u64), Error> {
    let file = File::open(path).map_err(Error::at(path))?;
    let len = file.metadata().map_err(Error::at(path))?.len();
    Ok((file, len))
}
