//! One patch of a chain: downloads its chosen parts, and applies them.

use std::io::BufWriter;

use baler_manifest::format::{Codec, MAX_FRAME};
use baler_manifest::site::{Kind, Maker, Materials, Outline, Part, Patch, Span, Window};
use baler_manifest::{Cause, Hash};
use bytes::Bytes;
use foldhash::HashMap;

use super::context::Context;
use super::paths;
use super::platform::{Platform, Storage};
use super::transfer::Transfer;
use crate::internal::{ContentReader, LocalContent, Scratch, ScratchWriter};
use crate::update::Result;
use crate::update::error::Error;
use crate::update::monitor::Monitor;

/// The true hash for each [stand-in](Outline::stand_in) whose content has been made or listed.
pub(super) type Known = HashMap<Hash, Hash>;

pub(super) struct Hop {
    pub patch: Patch,
    /// One for each part.
    pub choices: Vec<Choice>,
    /// Its place in the chain.
    number: usize,
    /// The hash of the manifest that it was read against.
    old: Hash,
    /// The content of each old asset that it reads, by index. A long chain would not fit in memory with its manifests.
    bases: Vec<(u32, Hash)>,
}

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub is_allowed: bool,
    pub is_chosen: bool,
}

type Download<'a> = (&'a Window, Transfer, String);

impl Hop {
    pub fn new(outline: &Outline, number: usize) -> Self {
        let (patch, old) = (outline.patch.clone(), outline.old());
        let mut is_read = vec![false; old.assets().len()];
        patch.parts.iter().flat_map(|part| patch.reads(part)).for_each(|span| is_read[span.asset as usize] = true);
        let bases = old.assets().filter(|it| is_read[it.index()]).map(|it| (it.index() as u32, it.hash())).collect();
        let choices = patch.parts.iter().map(|it| Choice { is_allowed: true, is_chosen: !it.is_fallback }).collect();
        Self { patch, choices, number, old: old.hash(), bases }
    }

    pub fn stand_in(&self, asset: u32) -> Hash {
        Outline::stand_in(self.old, asset)
    }

    pub fn chosen(&self) -> impl Iterator<Item = &Part> {
        self.patch.parts.iter().zip(&self.choices).filter_map(|(part, choice)| choice.is_chosen.then_some(part))
    }

    pub fn made_by(&self, part: &Part, known: &Known) -> Vec<Hash> {
        let assets = part.targets.iter().flat_map(|target| target.contents());
        assets.map(|(asset, _)| resolve(self.stand_in(asset), known)).collect()
    }

    pub fn bases_of(&self, part: &Part, known: &Known) -> Vec<Hash> {
        self.patch.reads(part).into_iter().map(|span| self.base(span.asset, known)).collect()
    }

    /// The content of an old asset, or the name under which a source is kept.
    fn base(&self, asset: u32, known: &Known) -> Hash {
        match self.bases.binary_search_by_key(&asset, |base| base.0) {
            Ok(place) => resolve(self.bases[place].1, known),
            Err(_) => self.stand_in(!asset),
        }
    }

    /// How many bytes are still to be downloaded.
    pub fn left(&self, storage: &impl Storage) -> u64 {
        self.downloads().iter().map(|(_, transfer, path)| transfer.left(storage, path)).sum()
    }

    pub async fn download(&self, context: &Context<impl Platform>, monitor: &Monitor) -> Result<()> {
        let fetch = async |download: &Download<'_>| {
            let check = || read_window(&context.platform, download).map(drop);
            download.1.to_file(context, monitor, &download.2, &check).await
        };
        context.platform.map(&self.downloads(), fetch).await.map(drop)
    }

    /// Adds what the chosen parts make to `local`, and its hashes to `known`.
    pub fn apply(
        &self,
        codec: &Codec,
        storage: &impl Storage,
        local: &mut LocalContent,
        known: &mut Known,
        monitor: &Monitor,
    ) -> Result<()> {
        #[cfg(feature = "update")]
        self.unpack_sources(codec, storage, local, known, monitor)?;
        let path = &paths::patched(self.number);
        let mut out = ScratchWriter::new(codec, BufWriter::with_capacity(MAX_FRAME, storage.create(path)?));
        let (reader, downloads) = (local.reader(), &self.downloads());
        let mut maker = Maker::new(codec, Downloaded { storage, hop: self, known, reader, downloads, given: 0 });
        let (mut made, mut starts, mut end) = (Vec::new(), HashMap::default(), 0);
        for target in self.chosen().flat_map(|part| &part.targets) {
            let hashes = maker.make(target, |bytes| {
                monitor.check_cancelled()?;
                out.write(bytes).map_err(storage.blame(path))
            })?;
            for ((asset, size), hash) in target.contents().zip(hashes) {
                made.push((asset, hash));
                starts.insert(hash, end);
                end += size;
            }
        }
        out.finish().map_err(storage.blame(path))?;
        // A listed hash stays, so that content which came out wrong is fetched in another way.
        for (asset, hash) in made {
            known.insert(self.stand_in(asset), known.get(&self.stand_in(asset)).copied().unwrap_or(hash));
        }
        local.add_patched(Scratch { codec: codec.clone(), file: storage.open(path)? }, starts);
        Ok(())
    }

    /// Adds the sources that the chosen parts read to `local`.
    #[cfg(feature = "update")]
    fn unpack_sources(
        &self,
        codec: &Codec,
        storage: &impl Storage,
        local: &mut LocalContent,
        known: &Known,
        monitor: &Monitor,
    ) -> Result<()> {
        let read = foldhash::HashSet::from_iter(self.chosen().flat_map(Part::spans).map(|span| span.asset));
        let sources = Vec::from_iter(self.patch.sources.iter().filter(|source| read.contains(&source.asset)));
        if sources.is_empty() {
            return Ok(());
        }
        let path = &format!("{}-sources", paths::patched(self.number));
        let mut out = ScratchWriter::new(codec, BufWriter::with_capacity(MAX_FRAME, storage.create(path)?));
        let (mut reader, mut starts, mut end) = (local.reader(), HashMap::default(), 0);
        for source in sources {
            let start = end;
            let write = |bytes: &[u8]| {
                end += bytes.len() as u64;
                monitor.check_cancelled().and_then(|()| out.write(bytes).map_err(storage.blame(path)))
            };
            let is_sound = source.unpack(|span, out| self.read(&mut reader, span, known, out), write)?;
            Cause::unless(is_sound && end - start == source.size, "an old file does not unpack").map_err(damaged)?;
            starts.insert(self.base(source.asset, known), start);
        }
        out.finish().map_err(storage.blame(path))?;
        local.add_patched(Scratch { codec: codec.clone(), file: storage.open(path)? }, starts);
        Ok(())
    }

    fn read(&self, reader: &mut ContentReader<'_>, span: Span, known: &Known, out: &mut Vec<u8>) -> Result<()> {
        reader.read(self.base(span.asset, known), span.start, span.len, out).map_err(Error::in_local_content)
    }

    fn downloads(&self) -> Vec<Download<'_>> {
        let mut downloads = Vec::new();
        for window in self.chosen().flat_map(|part| &part.windows) {
            let transfer = Transfer::blob(Kind::Patch, window.stored);
            let path = transfer.path(paths::DOWNLOADS, &format!("{}-{}", self.number, downloads.len()));
            downloads.push((window, transfer, path));
        }
        downloads
    }
}

pub(super) fn damaged(cause: Cause) -> Error {
    Error::in_download("a patch")(cause)
}

fn resolve(content: Hash, known: &Known) -> Hash {
    known.get(&content).copied().unwrap_or(content)
}

/// The content on this machine, and the windows that have been downloaded.
struct Downloaded<'a, S> {
    storage: &'a S,
    hop: &'a Hop,
    known: &'a Known,
    reader: ContentReader<'a>,
    downloads: &'a [Download<'a>],
    /// How many of them have been given.
    given: usize,
}

impl<S: Storage> Materials for Downloaded<'_, S> {
    type Error = Error;

    fn read_old(&mut self, span: Span, out: &mut Vec<u8>) -> Result<()> {
        self.hop.read(&mut self.reader, span, self.known, out)
    }

    fn next_window(&mut self) -> Result<(&Window, Bytes)> {
        let download = self.downloads.get(self.given).expect("an outline's windows are as long as its steps");
        self.given += 1;
        Ok((download.0, read_window(self.storage, download)?))
    }

    fn blame(&self, cause: Cause) -> Error {
        damaged(cause)
    }
}

fn read_window(storage: &impl Storage, (window, transfer, path): &Download<'_>) -> Result<Bytes> {
    let file = storage.open(path)?;
    let bytes = file.read(0..file.size()).map_err(storage.blame(path))?;
    window.stored.check(&bytes).map_err(Error::in_download(&transfer.file))?;
    Ok(bytes)
}
