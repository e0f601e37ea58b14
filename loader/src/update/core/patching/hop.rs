//! One patch of a chain, and how its chosen parts are applied.

use std::io::BufWriter;

use baler_manifest::format::{Codec, Hasher, MAX_FRAME};
use baler_manifest::site::{Maker, Outline, Part, Patch, Span};
use baler_manifest::{Cause, Hash, Manifest};
use foldhash::{HashMap, HashSet};

use super::damaged;
use super::windows::Windows;
use crate::internal::{LocalContent, Scratch, ScratchWriter};
use crate::update::Result;
use crate::update::core::paths;
use crate::update::core::platform::Storage;
use crate::update::error::Error;
use crate::update::monitor::Monitor;

/// The true hash for each [`stand_in`] whose content has been made or listed.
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
        stand_in(self.old, asset)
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

    pub fn windows(&self) -> Windows<'_> {
        Windows::of(self.chosen(), self.number << 20)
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
        self.unpack_sources(codec, storage, local, known, monitor)?;
        let path = &format!("{}-{}", paths::PATCHED, self.number);
        let mut out = ScratchWriter::new(codec, BufWriter::with_capacity(MAX_FRAME, storage.create(path)?));
        let windows = self.windows();
        let mut maker = Maker::new(codec, windows.materials(storage, local.reader(), |asset| self.base(asset, known)));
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
        drop(maker);
        out.finish().map_err(storage.blame(path))?;
        // A listed hash stays, so that content which came out wrong is fetched in another way.
        for (asset, hash) in made {
            known.insert(self.stand_in(asset), known.get(&self.stand_in(asset)).copied().unwrap_or(hash));
        }
        local.add_patched(Scratch { codec: codec.clone(), file: storage.open(path)? }, starts);
        Ok(())
    }

    /// Adds the sources that the chosen parts read to `local`.
    fn unpack_sources(
        &self,
        codec: &Codec,
        storage: &impl Storage,
        local: &mut LocalContent,
        known: &Known,
        monitor: &Monitor,
    ) -> Result<()> {
        let read = HashSet::from_iter(self.chosen().flat_map(Part::spans).map(|span| span.asset));
        let sources = Vec::from_iter(self.patch.sources.iter().filter(|source| read.contains(&source.asset)));
        if sources.is_empty() {
            return Ok(());
        }
        let path = &format!("{}-{}-sources", paths::PATCHED, self.number);
        let mut out = ScratchWriter::new(codec, BufWriter::with_capacity(MAX_FRAME, storage.create(path)?));
        let (mut reader, mut starts, mut end) = (local.reader(), HashMap::default(), 0);
        for source in sources {
            let start = end;
            let read = |span: Span, out: &mut Vec<u8>| {
                reader.read(self.base(span.asset, known), span.start, span.len, out).map_err(Error::in_local_content)
            };
            let write = |bytes: &[u8]| {
                end += bytes.len() as u64;
                monitor.check_cancelled().and_then(|()| out.write(bytes).map_err(storage.blame(path)))
            };
            let is_sound = source.unpack(read, write)?;
            Cause::unless(is_sound && end - start == source.size, "an old file does not unpack").map_err(damaged)?;
            starts.insert(self.base(source.asset, known), start);
        }
        out.finish().map_err(storage.blame(path))?;
        local.add_patched(Scratch { codec: codec.clone(), file: storage.open(path)? }, starts);
        Ok(())
    }
}

fn resolve(content: Hash, known: &Known) -> Hash {
    known.get(&content).copied().unwrap_or(content)
}

/// The manifest that `outline` gives. Unless all of its stand-ins are `known`, it is not the signed one, but the next patch can be
/// read against it.
pub(super) fn manifest_after(outline: &Outline, known: &Known) -> Result<Manifest, Cause> {
    let old = outline.old().hash();
    outline.manifest(|asset| resolve(stand_in(old, asset), known), |kept| resolve(kept, known))
}

/// What stands for the hash of an asset that the patch from the manifest `old` makes, until that hash is known.
fn stand_in(old: Hash, asset: u32) -> Hash {
    Hasher::default().update(&old.to_bytes()).update(&asset.to_le_bytes()).finish()
}
