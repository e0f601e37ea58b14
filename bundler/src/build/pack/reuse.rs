//! Reuses what is in the output folder already: whole bundles, and compressed content from the last build's.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use baler_common::internal::files::Stamp;
use baler_manifest::format::{
    BundleCheck, BundleIndex, BundleWriter, Codec, Entry, Folder, Pointer, read_range as read,
};
use baler_manifest::{Bundle, BundleKind, Hash, Manifest};

use super::packed::Entries;
use crate::error::Error;

/// Checks that the file at `path` is whole and holds `entries`, and returns its stamp.
pub(super) fn check(codec: &Codec, path: &Path, kind: BundleKind, entries: &Entries) -> Result<Stamp, Error> {
    let file = fs::File::open(path).map_err(Error::at(path))?;
    let stamp = Stamp::of_file(&file).map_err(Error::at(path))?;
    let check = BundleCheck::of_entries(codec, kind, entries.iter().copied()).checksums_only();
    check.run(stamp.size(), |range| read(&file, range)).map(|()| stamp).map_err(Error::at(path))
}

/// A stricter [`check`], for a bundle from elsewhere: every frame is decoded, and every content hashed.
pub(super) fn decodes_to(codec: &Codec, path: &Path, entries: &Entries) -> bool {
    BundleCheck::of_entries(codec, BundleKind::Shared, entries.iter().copied()).run_on_file(path).is_ok()
}

/// No bundle of `entries` is longer: a frame is barely longer than its content, and the index is under a thousandth.
pub(super) fn most_bytes(entries: &Entries) -> u64 {
    entries.iter().map(|&(_, size)| size + size / 1000 + 64).sum::<u64>() + 64
}

/// The build that the folder holds now, if it was compressed and encrypted as this one is.
pub(super) struct LastBuild {
    folder: Folder,
    pointer: Pointer,
    manifest: Manifest,
    /// An asset for each compressed content.
    holders: foldhash::HashMap<Hash, u32>,
    /// Each is read once, however many new bundles take from it.
    indexes: Vec<OnceLock<Option<BundleIndex>>>,
}

/// The bundle of the last build that a thread took from last. Neighbours mostly come from the same one.
pub(super) type Donor = Option<(usize, Option<fs::File>)>;

impl LastBuild {
    pub fn open(folder: &Folder, codec: &Codec) -> Option<Self> {
        let pointer = folder.pointer().ok().filter(|pointer| pointer.encoding == codec.encoding())?;
        let manifest = Manifest::open_with_keys(folder.path(), &Vec::from_iter(codec.key().cloned())).ok();
        let manifest = manifest.filter(|manifest| manifest.content_key() == codec.key())?;
        let mut holders = foldhash::HashMap::with_capacity_and_hasher(manifest.assets().len(), Default::default());
        let compressed = manifest.assets().filter(|asset| asset.bundle().kind() != BundleKind::Raw);
        holders.extend(compressed.map(|asset| (asset.hash(), asset.index() as u32)));
        let indexes = manifest.bundles().map(|_| OnceLock::new()).collect();
        Some(Self { folder: folder.clone(), pointer, manifest, holders, indexes })
    }

    /// Adds the content with `hash` to `writer` without compressing it, if this build has it whole.
    pub fn copy(&self, hash: Hash, donor: &mut Donor, writer: &mut BundleWriter<impl Write>) -> io::Result<bool> {
        let Some((file, entry)) = self.find(hash, donor) else { return Ok(false) };
        // Frames cannot be taken back once written, so several are checked beforehand.
        if entry.frames().len() > 1 && !is_whole(file, entry) {
            return Ok(false);
        }
        for frame in entry.frames() {
            let stored = read(file, frame.range()).unwrap_or_default();
            match frame.check(&stored) {
                Ok(encoded) => writer.frame(&encoded, frame.chunk_hash)?,
                Err(_) if frame.plain_offset == 0 => return Ok(false),
                Err(_) => return Err(io::Error::other("a bundle of the last build changed while it was read")),
            }
        }
        writer.end_entry(hash);
        Ok(true)
    }

    fn find<'a>(&'a self, hash: Hash, donor: &'a mut Donor) -> Option<(&'a fs::File, Entry<'a>)> {
        let asset = self.manifest.asset_at(*self.holders.get(&hash)? as usize)?;
        let bundle = asset.bundle();
        donor.take_if(|(open, _)| *open != bundle.index());
        let open = || fs::File::open(self.folder.path().join(self.pointer.bundle_file(bundle))).ok();
        let file = donor.get_or_insert_with(|| (bundle.index(), open())).1.as_ref()?;
        let index = self.indexes[bundle.index()].get_or_init(|| read_index(file, bundle)).as_ref()?;
        Some((file, index.entry(asset.slot(), asset.size()).ok()?))
    }
}

fn read_index(file: &fs::File, bundle: Bundle<'_>) -> Option<BundleIndex> {
    BundleIndex::read(bundle.manifest().codec(), file.metadata().ok()?.len(), |range| read(file, range))
        .ok()?
        .expect(bundle.hash())
        .ok()
}

fn is_whole(file: &fs::File, entry: Entry<'_>) -> bool {
    entry.frames().iter().all(|frame| read(file, frame.range()).is_ok_and(|bytes| frame.check(&bytes).is_ok()))
}
