//! One patch of a chain, and how its chosen parts are applied.

use baler_manifest::format::Hasher;
use baler_manifest::site::{Maker, Outline, Part, Patch, Span};
use baler_manifest::{Cause, Hash, Manifest};
use foldhash::{HashMap, HashSet};

use super::damaged;
use super::scratch::ScratchFiles;
use super::windows::Windows;
use crate::update::Result;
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

    /// The content that it makes for an asset.
    pub fn made(&self, asset: u32, known: &Known) -> Hash {
        resolve(self.stand_in(asset), known)
    }

    pub fn made_by(&self, part: &Part, known: &Known) -> Vec<Hash> {
        let assets = part.targets.iter().flat_map(|target| target.contents());
        assets.map(|(asset, _)| self.made(asset, known)).collect()
    }

    pub fn bases_of(&self, part: &Part, known: &Known) -> Vec<Hash> {
        let assets = HashSet::from_iter(self.patch.reads(part).into_iter().map(|span| span.asset));
        assets.into_iter().map(|asset| self.base(asset, known)).collect()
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

    /// Adds what the chosen parts make to `scratch`, and its hashes to `known`. `lasting` has the assets that are
    /// needed beyond the next patch.
    pub fn apply(
        &self,
        lasting: &HashSet<u32>,
        scratch: &mut ScratchFiles<'_, impl Storage>,
        known: &mut Known,
        monitor: &Monitor,
    ) -> Result<()> {
        self.unpack_sources(scratch, known, monitor)?;
        let mut files = [scratch.create(Some(self.number + 1)), scratch.create(None)];
        let (windows, mut made) = (self.windows(), Vec::new());
        let materials = windows.materials(scratch.storage, scratch.local.reader(), |asset| self.base(asset, known));
        let mut maker = Maker::new(scratch.codec, materials);
        for target in self.chosen().flat_map(|part| &part.targets) {
            let file = &mut files[usize::from(target.contents().any(|(asset, _)| lasting.contains(&asset)))];
            let hashes = maker.make(target, |bytes| monitor.check_cancelled().and_then(|()| file.write(bytes)))?;
            for ((asset, size), hash) in target.contents().zip(hashes) {
                made.push((asset, hash));
                file.name(hash, size);
            }
        }
        drop(maker);
        // A listed hash stays, so that content which came out wrong is fetched in another way.
        for (asset, hash) in made {
            known.entry(self.stand_in(asset)).or_insert(hash);
        }
        files.into_iter().try_for_each(|file| scratch.add(file))?;
        scratch.remove(|last_reader| last_reader == Some(self.number));
        Ok(())
    }

    /// Adds the sources that the chosen parts read.
    fn unpack_sources(
        &self,
        scratch: &mut ScratchFiles<'_, impl Storage>,
        known: &Known,
        monitor: &Monitor,
    ) -> Result<()> {
        let read = HashSet::from_iter(self.chosen().flat_map(Part::spans).map(|span| span.asset));
        let (mut file, mut reader) = (scratch.create(Some(self.number)), scratch.local.reader());
        for source in self.patch.sources.iter().filter(|source| read.contains(&source.asset)) {
            let mut size = 0;
            let read = |span: Span, out: &mut Vec<u8>| {
                reader.read(self.base(span.asset, known), span.start, span.len, out).map_err(Error::in_local_content)
            };
            let write = |bytes: &[u8]| {
                size += bytes.len() as u64;
                monitor.check_cancelled().and_then(|()| file.write(bytes))
            };
            let is_sound = source.unpack(read, write)?;
            Cause::unless(is_sound && size == source.size, "an old file does not unpack").map_err(damaged)?;
            file.name(self.base(source.asset, known), size);
        }
        drop(reader);
        scratch.add(file)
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
