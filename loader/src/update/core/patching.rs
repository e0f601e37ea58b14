//! Chooses the parts of a patch that pay, and applies them.

use std::io::BufWriter;

use baler_manifest::format::{Hasher, MAX_FRAME};
use baler_manifest::site::{Kind, Maker, Materials, Outline, Part, Span, Window};
use baler_manifest::{Bundle, Cause, Hash, Manifest};
use bytes::Bytes;
use foldhash::{HashMap, HashSet};

use super::context::Context;
use super::paths;
use super::platform::{Platform, Storage};
use super::release::VerifiedRelease;
use super::route::REQUEST_COST;
use super::transfer::Transfer;
use crate::internal::{ContentReader, LocalContent, Scratch, ScratchWriter};
use crate::update::Result;
use crate::update::error::Error;
use crate::update::monitor::Monitor;

/// A patch, and which of its parts will be applied.
pub(super) struct Patching {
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
        let patch_from = |old: &Manifest| release.claims.patches.iter().find(|patch| patch.0 == old.hash());
        let Some((old, blob)) = manifests.find_map(|old| Some((old, patch_from(old)?.1))) else { return Ok(None) };
        let outline = release.blob(Kind::Patch, blob, monitor, |bytes| Outline::parse(bytes, old)).await?;
        Ok(Some(Self { is_chosen: vec![true; outline.patch.parts.len()], outline }))
    }

    /// Whether the patch alone will make the whole release.
    pub fn suffices(&self, local: &LocalContent) -> bool {
        self.outline.old().assets().all(|asset| local.has(asset.hash()))
    }

    pub fn manifest(&self, hashes: &[Hash], signed: Hash) -> Result<Manifest> {
        self.outline.manifest(hashes, signed).map_err(Error::in_download("a patch"))
    }

    /// The new manifest, from hashes that are downloaded and not computed.
    pub async fn fetch_manifest(
        &self,
        release: &VerifiedRelease<impl Platform>,
        monitor: &Monitor,
    ) -> Result<Manifest> {
        let parse = |stored: &[u8]| {
            let bytes = self.outline.old().codec().unseal(stored)?;
            Ok(bytes.as_chunks().0.iter().copied().map(Hash::from_bytes).collect::<Vec<_>>())
        };
        self.manifest(
            &release.blob(Kind::Patch, self.outline.patch.hashes, monitor, parse).await?,
            release.claims.manifest,
        )
    }

    /// Keeps the parts that can be applied, and that make something that `lacking` needs. Returns the places of those
    /// that also make other content, and so may cost more than they save.
    pub fn choose(&mut self, new: &Manifest, lacking: &[Bundle<'_>], local: &LocalContent) -> Vec<usize> {
        let contents = lacking.iter().flat_map(|bundle| bundle.contents()).map(|asset| asset.hash());
        let needed: HashSet<Hash> = contents.filter(|&content| !local.has(content)).collect();
        let mut doubtful = Vec::new();
        for (place, (part, is_chosen)) in self.outline.patch.parts.iter().zip(&mut self.is_chosen).enumerate() {
            let useful = made_by(part, new).filter(|content| needed.contains(content)).count();
            *is_chosen = useful > 0 && part.spans().all(|span| local.has(old_content(&self.outline, span)));
            // Finding out the other route's cost takes requests of its own.
            let is_doubtful = useful < part.targets.len() && part.stored_size() > REQUEST_COST;
            doubtful.extend((*is_chosen && is_doubtful).then_some(place));
        }
        doubtful
    }

    pub fn set_chosen(&mut self, part: usize, is_chosen: bool) {
        self.is_chosen[part] = is_chosen;
    }

    /// The content that the chosen parts will make.
    pub fn promised(&self, new: &Manifest) -> HashSet<Hash> {
        self.parts().flat_map(|part| made_by(part, new)).collect()
    }

    /// How many bytes are still to be downloaded.
    pub fn left(&self, storage: &impl Storage) -> u64 {
        self.downloads().iter().map(|(_, transfer, path)| transfer.left(storage, path)).sum()
    }

    /// Downloads the chosen parts, and adds what they make to `local`. Returns each target's hash.
    pub async fn apply(
        &self,
        context: &Context<impl Platform>,
        local: &mut LocalContent,
        monitor: &Monitor,
    ) -> Result<Vec<Hash>> {
        let (storage, downloads) = (&context.platform, self.downloads());
        let fetch = async |download: &Download<'_>| {
            download.1.to_file(context, monitor, &download.2, &|| read_window(storage, download).map(drop)).await
        };
        context.platform.map(&downloads, fetch).await?;

        let codec = self.outline.old().codec();
        let mut out = ScratchWriter::new(codec, BufWriter::with_capacity(MAX_FRAME, storage.create(paths::PATCHED)?));
        let (outline, reader) = (&self.outline, local.reader());
        let mut maker = Maker::new(codec, Downloaded { storage, outline, reader, downloads: &downloads, given: 0 });
        let (mut hashes, mut starts, mut end) = (Vec::new(), HashMap::default(), 0);
        for target in self.parts().flat_map(|part| &part.targets) {
            let mut hasher = Hasher::default();
            maker.make(target, |bytes| {
                monitor.check_cancelled()?;
                hasher.update(bytes);
                out.write(bytes).map_err(storage.blame(paths::PATCHED))
            })?;
            hashes.push(hasher.finish());
            starts.insert(hasher.finish(), end);
            end += target.size();
        }
        out.finish().map_err(storage.blame(paths::PATCHED))?;
        local.add_patched(Scratch { codec: codec.clone(), file: storage.open(paths::PATCHED)? }, starts);
        Ok(hashes)
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.outline.patch.parts.iter().zip(&self.is_chosen).filter_map(|(part, is_chosen)| is_chosen.then_some(part))
    }

    fn downloads(&self) -> Vec<Download<'_>> {
        let mut downloads = Vec::new();
        for window in self.parts().flat_map(|part| &part.windows) {
            let transfer = Transfer::blob(Kind::Patch, window.stored);
            let path = transfer.path(paths::DOWNLOADS, &downloads.len().to_string());
            downloads.push((window, transfer, path));
        }
        downloads
    }
}

type Download<'a> = (&'a Window, Transfer, String);

/// The installed content, and the windows that have been downloaded.
struct Downloaded<'a, S> {
    storage: &'a S,
    outline: &'a Outline,
    reader: ContentReader<'a>,
    downloads: &'a [Download<'a>],
    /// How many of them have been given.
    given: usize,
}

impl<S: Storage> Materials for Downloaded<'_, S> {
    type Error = Error;

    fn read_old(&mut self, span: Span, out: &mut Vec<u8>) -> Result<()> {
        self.reader.read(old_content(self.outline, span), span.start, span.len, out).map_err(Error::in_local_content)
    }

    fn next_window(&mut self) -> Result<(&Window, Bytes)> {
        let download = self.downloads.get(self.given).expect("an outline's windows are as long as its steps");
        self.given += 1;
        Ok((download.0, read_window(self.storage, download)?))
    }

    fn blame(&self, cause: Cause) -> Error {
        Error::in_download(&self.downloads[self.given - 1].1.file)(cause)
    }
}

fn made_by(part: &Part, new: &Manifest) -> impl Iterator<Item = Hash> {
    part.targets.iter().filter_map(|target| Some(new.asset_at(target.asset as usize)?.hash()))
}

fn old_content(outline: &Outline, span: Span) -> Hash {
    outline.old().asset_at(span.asset as usize).map(|asset| asset.hash()).unwrap_or_default()
}

fn read_window(storage: &impl Storage, (window, transfer, path): &Download<'_>) -> Result<Bytes> {
    let file = storage.open(path)?;
    let bytes = file.read(0..file.size()).map_err(storage.blame(path))?;
    window.stored.check(&bytes).map_err(Error::in_download(&transfer.file))?;
    Ok(bytes)
}

/// A patch only saves bytes, so one that cannot be had or used is done without.
pub(super) fn unless_unusable<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.has_other_routes() => Ok(None),
        result => result.map(Some),
    }
}
