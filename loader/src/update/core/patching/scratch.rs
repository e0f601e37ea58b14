//! The temporary files that hold what patches make. Each goes once no later patch of the chain reads it.

use std::io::BufWriter;

use baler_manifest::Hash;
use baler_manifest::format::{Codec, MAX_FRAME};
use foldhash::HashMap;

use crate::internal::{LocalContent, Scratch, ScratchWriter};
use crate::update::Result;
use crate::update::core::paths;
use crate::update::core::platform::Storage;

/// The place in the chain of the last patch that reads a file. `None` for one that stays until the update ends.
type LastReader = Option<usize>;

pub(super) struct ScratchFiles<'a, S> {
    pub storage: &'a S,
    pub codec: &'a Codec,
    pub local: &'a mut LocalContent,
    /// Those that `local` has, in its order.
    added: Vec<(String, LastReader)>,
    created: usize,
}

/// A file that is being written. It is created at its first byte, since most patches need only one.
pub(super) struct ScratchFile<'a, S: Storage> {
    storage: &'a S,
    codec: &'a Codec,
    path: String,
    last_reader: LastReader,
    out: Option<ScratchWriter<BufWriter<S::File>>>,
    starts: HashMap<Hash, u64>,
    end: u64,
}

impl<'a, S: Storage> ScratchFiles<'a, S> {
    pub fn new(storage: &'a S, codec: &'a Codec, local: &'a mut LocalContent) -> Self {
        Self { storage, codec, local, added: Vec::new(), created: 0 }
    }

    pub fn create(&mut self, last_reader: LastReader) -> ScratchFile<'a, S> {
        self.created += 1;
        let (Self { storage, codec, .. }, path) = (&*self, path(self.created));
        ScratchFile { storage, codec, path, last_reader, out: None, starts: HashMap::default(), end: 0 }
    }

    /// Makes the contents of a finished file readable.
    pub fn add(&mut self, file: ScratchFile<'_, S>) -> Result<()> {
        let ScratchFile { path, last_reader, out: Some(out), starts, .. } = file else { return Ok(()) };
        out.finish().map_err(self.storage.blame(&path))?;
        self.local.add_patched(Scratch { codec: self.codec.clone(), file: self.storage.open(&path)? }, starts);
        self.added.push((path, last_reader));
        Ok(())
    }

    pub fn remove(&mut self, is_done: impl Fn(LastReader) -> bool) {
        self.local.remove_patched(|place| is_done(self.added[place].1));
        self.added.extract_if(.., |file| is_done(file.1)).for_each(|(path, _)| self.storage.remove(&path));
    }

    /// Removes every file, finished or not.
    pub fn clear(mut self) {
        self.remove(|_| true);
        (1..=self.created).for_each(|number| self.storage.remove(&path(number)));
    }
}

impl<S: Storage> ScratchFile<'_, S> {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let out = match &mut self.out {
            Some(out) => out,
            none => none.insert(ScratchWriter::new(
                self.codec,
                BufWriter::with_capacity(MAX_FRAME, self.storage.create(&self.path)?),
            )),
        };
        out.write(bytes).map_err(self.storage.blame(&self.path))
    }

    /// Says which content the next `size` of the written bytes are.
    pub fn name(&mut self, content: Hash, size: u64) {
        self.starts.insert(content, self.end);
        self.end += size;
    }
}

fn path(number: usize) -> String {
    format!("{}-{number}", paths::PATCHED)
}
