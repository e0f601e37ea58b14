//! One patch of version 1.

use std::io::BufWriter;

use baler_manifest::format::{Hasher, MAX_FRAME};
use baler_manifest::site::{Kind, Maker, Outline, Part};
use baler_manifest::{Bundle, Hash, Manifest};
use foldhash::{HashMap, HashSet};

use super::checked;
use super::windows::Windows;
use crate::internal::{LocalContent, Scratch, ScratchWriter};
use crate::update::Result;
use crate::update::core::context::Context;
use crate::update::core::paths;
use crate::update::core::platform::{Platform, Storage};
use crate::update::core::release::VerifiedRelease;
use crate::update::core::route::REQUEST_COST;
use crate::update::monitor::Monitor;

/// A patch, and which of its parts will be applied.
pub(in crate::update::core) struct Patching {
    outline: Outline,
    is_chosen: Vec<bool>,
}

impl Patching {
    /// The release's patch from the first of `manifests` that has one, with all parts chosen.
    pub async fn fetch<'a>(
        release: &VerifiedRelease<impl Platform>,
        mut manifests: impl Iterator<Item = &'a Manifest>,
        monitor: &Monitor,
    ) -> Result<Option<Self>> {
        let found = manifests.find_map(|old| Some((old, release.claims.patch_from(old.hash())?.outline)));
        let Some((old, blob)) = found else { return Ok(None) };
        let outline = release.blob(Kind::Patch, blob, monitor, |bytes| Outline::parse(bytes, old)).await?;
        Ok(Some(Self { is_chosen: vec![true; outline.patch.parts.len()], outline }))
    }

    /// A browser holds only what has been loaded, so a patch never makes its whole release,
    pub fn suffices(&mut self, _: &LocalContent) -> bool {
        false
    }

    /// and never gives it all the hashes for a manifest.
    pub fn made_manifest(&self, _: Hash) -> Option<Manifest> {
        None
    }

    /// The new manifest, from hashes that are downloaded and not computed.
    pub async fn fetch_manifest(
        &mut self,
        release: &VerifiedRelease<impl Platform>,
        monitor: &Monitor,
    ) -> Result<Manifest> {
        let parse = |stored: &[u8]| {
            let bytes = self.outline.old().codec().unseal(stored)?;
            Ok(bytes.as_chunks().0.iter().copied().map(Hash::from_bytes).collect::<Vec<_>>())
        };
        let hashes = release.blob(Kind::Patch, self.outline.patch.hashes, monitor, parse).await?;
        let mut hashes = hashes.into_iter();
        checked(self.outline.manifest(|_| hashes.next().unwrap_or_default(), |kept| kept), release.claims.manifest)
    }

    /// Keeps the parts that can be applied, and that make something that `lacking` needs. Returns the places of those
    /// that also make other content, and so may cost more than they save.
    pub fn want(&mut self, new: &Manifest, lacking: &[Bundle<'_>], local: &LocalContent) -> Vec<usize> {
        let contents = lacking.iter().flat_map(|bundle| bundle.contents()).map(|asset| asset.hash());
        let needed: HashSet<Hash> = contents.filter(|&content| !local.has(content)).collect();
        let mut doubtful = Vec::new();
        for (place, (part, is_chosen)) in self.outline.patch.parts.iter().zip(&mut self.is_chosen).enumerate() {
            let useful = made_by(part, new).filter(|content| needed.contains(content)).count();
            *is_chosen = useful > 0 && part.spans().all(|span| local.has(old_content(&self.outline, span.asset)));
            let is_doubtful = useful < part.targets.len() && part.stored_size() > REQUEST_COST;
            doubtful.extend((*is_chosen && is_doubtful).then_some(place));
        }
        doubtful
    }

    pub fn allow(&mut self, part: usize, is_allowed: bool, _: &LocalContent) {
        self.is_chosen[part] = is_allowed;
    }

    /// The content that the chosen parts will make.
    pub fn promised(&self, new: &Manifest) -> HashSet<Hash> {
        self.parts().flat_map(|part| made_by(part, new)).collect()
    }

    /// How many bytes are still to be downloaded.
    pub fn left(&self, storage: &impl Storage) -> u64 {
        Windows::of(self.parts(), 0).left(storage)
    }

    /// Downloads the chosen parts, and adds what they make to `local`.
    pub async fn apply(
        &mut self,
        context: &Context<impl Platform>,
        local: &mut LocalContent,
        monitor: &Monitor,
    ) -> Result<()> {
        let (storage, windows, path) = (&context.platform, Windows::of(self.parts(), 0), paths::PATCHED);
        windows.fetch(context, monitor).await?;
        let codec = self.outline.old().codec();
        let mut out = ScratchWriter::new(codec, BufWriter::with_capacity(MAX_FRAME, storage.create(path)?));
        let materials = windows.materials(storage, local.reader(), |asset| old_content(&self.outline, asset));
        let (mut maker, mut starts, mut end) = (Maker::new(codec, materials), HashMap::default(), 0);
        for target in self.parts().flat_map(|part| &part.targets) {
            let mut hasher = Hasher::default();
            maker.follow(target, |bytes| {
                monitor.check_cancelled()?;
                hasher.update(bytes);
                out.write(bytes).map(|()| true).map_err(storage.blame(path))
            })?;
            starts.insert(hasher.finish(), end);
            end += target.size();
        }
        drop(maker);
        out.finish().map_err(storage.blame(path))?;
        local.add_patched(Scratch { codec: codec.clone(), file: storage.open(path)? }, starts);
        Ok(())
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.outline.patch.parts.iter().zip(&self.is_chosen).filter_map(|(part, is_chosen)| is_chosen.then_some(part))
    }
}

fn made_by(part: &Part, new: &Manifest) -> impl Iterator<Item = Hash> {
    part.targets.iter().filter_map(|target| Some(new.asset_at(target.asset as usize)?.hash()))
}

fn old_content(outline: &Outline, asset: u32) -> Hash {
    outline.old().asset_at(asset as usize).map(|asset| asset.hash()).unwrap_or_default()
}
