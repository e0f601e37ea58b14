//! Sniffs, hashes and scans source files, reading as little as it can.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use baler_manifest::whole_game::LARGEST_WHOLE_FILE;
use rayon::prelude::*;

use super::source::SourceFile;
use crate::build::cache::FileFacts;
use crate::build::inputs::Inputs;
use crate::build::sniff::{self, ContentKind, Digester, HEAD_SIZE, WHOLE_SIZE};
use crate::error::Error;

/// Small files are kept for packing, as opening them again would cost more than all else that is done with them.
const MAX_KEPT_FILE: u64 = 256 << 10;
const MAX_KEPT: i64 = 64 << 20;

pub(super) struct Examiner<'a> {
    inputs: &'a Inputs<'a>,
    /// Whether an earlier build may have compressed content to reuse, which is found by hash.
    has_earlier_build: bool,
    room: AtomicI64,
}

/// How much of a file is to be read.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Head,
    Hash,
    Scan,
}

impl<'a> Examiner<'a> {
    pub fn new(inputs: &'a Inputs<'a>, has_earlier_build: bool) -> Self {
        Self { inputs, has_earlier_build, room: MAX_KEPT.into() }
    }

    /// Afterwards each file is sniffed and scanned, and has a hash if another may have the same content.
    pub fn hash_and_scan(&self, files: &mut [SourceFile]) -> Result<(), Error> {
        self.examine(files, true)
    }

    /// Leaves the scanning to a later [`Self::hash_and_scan`].
    pub fn hash(&self, files: &mut [SourceFile]) -> Result<(), Error> {
        self.examine(files, false)
    }

    fn examine(&self, files: &mut [SourceFile], scans: bool) -> Result<(), Error> {
        // A rebuild that knows every hash has no use for the sizes.
        let mut is_size_shared = foldhash::HashMap::default();
        if files.iter().any(|source| source.hash().is_none()) {
            for source in &*files {
                is_size_shared.entry(source.file.size()).and_modify(|shared| *shared = true).or_insert(false);
            }
        }
        let need = |source: &SourceFile| {
            let lacks_scan = !(source.is_examined && source.facts.is_scanned);
            if scans && lacks_scan && source.is_scannable(&self.inputs.scanners) {
                Some(Need::Scan)
            } else if source.hash().is_none() && (self.wants_hash(source) || is_size_shared[&source.file.size()]) {
                Some(Need::Hash)
            } else {
                (!source.is_examined).then_some(Need::Head)
            }
        };
        files.par_iter_mut().with_max_len(64).try_for_each_init(Vec::new, |buffer, source| match need(source) {
            None => Ok(()),
            Some(Need::Head) => self.read_head(source),
            Some(need) => self.read_whole(source, need == Need::Scan, buffer),
        })
    }

    fn wants_hash(&self, SourceFile { file, is_examined, .. }: &SourceFile) -> bool {
        let in_base = self.inputs.base.as_ref().and_then(|base| base.manifest().exact_asset(&file.name));
        // It is hashed as it is cut into parts.
        if self.inputs.is_plain_files() && file.size() > LARGEST_WHOLE_FILE {
            return false;
        }
        self.inputs.shared.is_some()
            || !self.inputs.settings.cook.is_empty()
            || self.inputs.base.is_some() && crate::scan::image_uses::is_model(&file.name)
            || !is_examined && (self.has_earlier_build || file.size() <= WHOLE_SIZE)
            || in_base.is_some_and(|asset| asset.size() == file.size())
    }

    fn read_head(&self, source: &mut SourceFile) -> Result<(), Error> {
        let (file, mut head) = (&source.file, [0; HEAD_SIZE]);
        if !sniff::is_large_media(&file.name, file.size()) {
            file.open(&self.inputs.root)?.fill(&mut head)?;
        }
        source.facts = FileFacts::new(sniff::content_kind(&file.name, file.size(), &head), None);
        source.is_examined = true;
        Ok(())
    }

    fn read_whole(&self, source: &mut SourceFile, scans: bool, buffer: &mut Vec<u8>) -> Result<(), Error> {
        let (file, scanners) = (&source.file, &self.inputs.scanners);
        let len = file.size().min(MAX_KEPT_FILE) as usize;
        if buffer.len() < len {
            *buffer = vec![0; len];
        }
        // Of a file that does not fit the buffer, this gathers what the scanners need.
        let is_gathered = scans && file.size() > MAX_KEPT_FILE;
        let (mut kind, mut gathered, mut needed) = (None, Vec::new(), 0);
        let digest = file.open(&self.inputs.root)?.digest(Digester::new(true), &mut buffer[..len], |piece| {
            if kind.is_none() && is_gathered {
                needed = scanners.bytes_needed(&file.name, piece).unwrap_or(u64::MAX).min(file.size()) as usize;
                gathered.reserve_exact(needed);
            }
            kind.get_or_insert_with(|| sniff::content_kind(&file.name, file.size(), piece));
            gathered.extend_from_slice(&piece[..piece.len().min(needed - gathered.len())]);
            Ok(())
        })?;
        let bytes = if is_gathered { &gathered } else { &buffer[..len] };

        if source.facts.digest() != Some(digest) {
            source.facts = FileFacts::new(kind.unwrap_or_default(), Some(digest));
            let fits = file.size() <= MAX_KEPT_FILE && self.room.fetch_sub(len as i64 + 16, Relaxed) > 0;
            source.bytes = fits.then(|| bytes.into());
        }
        if scans && !source.facts.is_scanned {
            // A scan's strings go into caches, where no part of a key may end up.
            let is_readable = source.facts.kind != ContentKind::LfsPointer && !digest.holds_key;
            let scanned = is_readable.then(|| scanners.scan(&file.name, bytes));
            source.facts.scanned = scanned.filter(|scanned| !scanned.is_empty()).map(Box::new);
            source.facts.is_scanned = true;
        }
        (source.is_examined, source.was_read) = (true, true);
        Ok(())
    }
}
