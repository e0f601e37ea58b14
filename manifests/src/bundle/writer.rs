//! Writes a bundle from front to back.

use std::io::{self, Write};

use zerocopy::IntoBytes;

use super::layout::{Footer, FrameRecord, header};
use crate::checksum::crc32;
use crate::codec::{Codec, Encoded, MAX_FRAME, chunks, each_chunk};
use crate::content_key::Purpose;
use crate::hash::content_hash;
use crate::hash::{Hash, Hasher};
use crate::header::Header;

/// Takes each distinct content of a bundle once, in the order of its assets' paths.
pub struct BundleWriter<W: Write> {
    codec: Codec,
    out: W,
    written: u64,
    records: Vec<FrameRecord>,
    chunk_hashes: Vec<[u8; 16]>,
    entries: Vec<(Hash, u64)>,
    /// The plain bytes in the entry that is being written, once it has a frame.
    open_entry: Option<u64>,
}

impl<W: Write> BundleWriter<W> {
    /// Starts a bundle.
    pub fn new(codec: &Codec, mut out: W) -> io::Result<Self> {
        out.write_all(&header(codec).to_bytes())?;
        let written = Header::LEN as u64;
        Ok(Self {
            codec: codec.clone(),
            out,
            written,
            records: Vec::new(),
            chunk_hashes: Vec::new(),
            entries: Vec::new(),
            open_entry: None,
        })
    }

    /// Adds an entry whose content is all in memory, and has `hash`.
    pub fn add(&mut self, plain: &[u8], hash: Hash) -> io::Result<()> {
        if plain.len() <= MAX_FRAME {
            self.frame(&self.codec.encode(plain)?, None)?;
        } else {
            for chunk in chunks(plain, true) {
                self.frame(&self.codec.encode(chunk)?, Some(Hash::of(chunk)))?;
            }
        }
        self.end_entry(hash);
        Ok(())
    }

    /// Adds an entry of `size` bytes in bounded memory, and returns its hash.
    ///
    /// `read` is as for [`each_chunk`], and `write_error` converts this writer's errors.
    pub fn add_streamed<E>(
        &mut self,
        size: u64,
        mut read: impl FnMut(u64, u64, &mut Vec<u8>) -> Result<(), E>,
        write_error: impl Fn(io::Error) -> E,
    ) -> Result<Hash, E> {
        let mut hasher = Hasher::default();
        let mut add = |plain: &[u8], chunk_hash| {
            hasher.update(plain);
            self.codec.encode(plain).and_then(|frame| self.frame(&frame, chunk_hash)).map_err(&write_error)
        };
        if size <= MAX_FRAME as u64 {
            let mut plain = Vec::new();
            read(0, size, &mut plain)?;
            add(&plain, None)?;
        } else {
            each_chunk(size, read, |chunk| add(chunk, Some(Hash::of(chunk))))?;
        }
        let hash = hasher.finish();
        self.end_entry(hash);
        Ok(hash)
    }

    /// Adds a frame to the current entry. Each frame of an entry with several has a `chunk_hash`.
    pub fn frame(&mut self, frame: &Encoded<'_>, chunk_hash: Option<Hash>) -> io::Result<()> {
        self.out.write_all(&frame.stored)?;
        self.written += frame.stored.len() as u64;
        let chunk = chunk_hash.map_or(0, |_| FrameRecord::CHUNK);
        let continues = self.open_entry.map_or(0, |_| FrameRecord::CONTINUES);
        self.records.push(FrameRecord {
            stored_len: (frame.stored.len() as u32).into(),
            plain_len: (frame.plain_len | chunk | continues).into(),
            crc: frame.crc.into(),
        });
        self.chunk_hashes.extend(chunk_hash.map(Hash::to_bytes));
        *self.open_entry.get_or_insert(0) += u64::from(frame.plain_len);
        Ok(())
    }

    /// Ends the current entry, whose frames' plain bytes together have `hash`.
    pub fn end_entry(&mut self, hash: Hash) {
        self.entries.push((hash, self.open_entry.take().unwrap_or(0)));
    }

    /// Writes the index and flushes. Returns the bundle's content hash and its length.
    pub fn finish(mut self) -> io::Result<(Hash, u64)> {
        let content_hash = content_hash(&self.entries);
        let footer = Footer {
            content_hash: content_hash.to_bytes(),
            frames: (self.records.len() as u32).into(),
            chunks: (self.chunk_hashes.len() as u32).into(),
            crc: 0.into(),
        };
        let mut tail = [self.records.as_bytes(), self.chunk_hashes.as_bytes(), footer.as_bytes()].concat();
        tail.truncate(tail.len() - 4);
        tail.extend(crc32(&tail).to_le_bytes());
        if let Some(key) = self.codec.key() {
            tail = key.encrypt(Purpose::Index, tail);
            tail.extend((tail.len() as u32).to_le_bytes());
        }
        self.out.write_all(&tail)?;
        self.out.flush()?;
        Ok((content_hash, self.written + tail.len() as u64))
    }
}
