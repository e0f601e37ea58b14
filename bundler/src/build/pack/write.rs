//! Writes one bundle's file, in memory that does not grow with its assets.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use baler_manifest::Hash;
use baler_manifest::format::{BundleWriter, Codec, MAX_FRAME, chunks};
use rayon::prelude::*;

use super::reuse::LastBuild;
use crate::build::cook::{Artifact, Storage};
use crate::build::diagnostics::secret_key_fault;
use crate::build::sniff::{Digest, Digester};
use crate::build::stamped_file::Reader;
use crate::error::Error;

/// How much of a large asset is in memory at once, for each thread that may help with it.
const WINDOW_PER_THREAD: usize = 1 << 20;
const MAX_WINDOW: usize = 8 << 20;

type Writer = BundleWriter<BufWriter<fs::File>>;

/// Returns each content's hash and size. What `last_build` has is copied from there, and not compressed again.
pub(super) fn write_bundle<'a>(
    codec: &Codec,
    contents: impl Iterator<Item = &'a Artifact<'a>>,
    last_build: impl Fn() -> Option<&'a LastBuild>,
    path: &Path,
    buffer: &mut Vec<u8>,
) -> Result<Vec<(Hash, u64)>, Error> {
    let file = BufWriter::with_capacity(MAX_FRAME, fs::File::create(path).map_err(Error::at(path))?);
    let mut writer = BundleWriter::new(codec, file).map_err(Error::at(path))?;
    let (mut donor, mut entries) = (None, Vec::new());
    for artifact in contents {
        let hash = if let Some(hash) = artifact.hash()
            && let Some(last_build) = last_build()
            && last_build.copy(hash, &mut donor, &mut writer).map_err(Error::at(path))?
        {
            hash
        } else {
            compress(codec, artifact, &mut writer, path, buffer)?
        };
        entries.push((hash, artifact.size));
    }
    writer.finish().map_err(Error::at(path))?;
    Ok(entries)
}

/// Returns the content's hash and size.
pub(super) fn write_raw(artifact: &Artifact<'_>, path: &Path, buffer: &mut Vec<u8>) -> Result<(Hash, u64), Error> {
    let mut out = fs::File::create(path).map_err(Error::at(path))?;
    let mut write = |piece: &[u8]| out.write_all(piece).map_err(Error::at(path));
    let mut reader = match artifact.storage {
        Storage::Memory(bytes) => return write(bytes).map(|()| (hash_in_memory(artifact, bytes), artifact.size)),
        Storage::Cooked { store, key } => {
            let hash = artifact.hash().unwrap_or_default();
            return write(&store.read(key, hash)?).map(|()| (hash, artifact.size));
        }
        Storage::File { folder, file } => file.open(folder)?,
        Storage::Part { folder, file, start } => file.open_part(folder, start, artifact.size)?,
    };
    let digest = reader.digest(digester(artifact), window(buffer), write)?;
    Ok((confirm(artifact, &reader, digest)?, artifact.size))
}

fn compress(
    codec: &Codec,
    artifact: &Artifact<'_>,
    writer: &mut Writer,
    path: &Path,
    buffer: &mut Vec<u8>,
) -> Result<Hash, Error> {
    let mut add = |bytes: &[u8], hash: Hash| writer.add(bytes, hash).map(|()| hash).map_err(Error::at(path));
    let mut reader = match artifact.storage {
        Storage::Memory(bytes) => return add(bytes, hash_in_memory(artifact, bytes)),
        Storage::Cooked { store, key } => {
            let hash = artifact.hash().unwrap_or_default();
            return add(&store.read(key, hash)?, hash);
        }
        Storage::File { folder, file } => file.open(folder)?,
        Storage::Part { folder, file, start } => file.open_part(folder, start, artifact.size)?,
    };
    let (window, mut digester) = (window(buffer), digester(artifact));
    if artifact.size <= MAX_FRAME as u64 {
        let digest = reader.digest(digester, window, |_| Ok(()))?;
        return add(&window[..artifact.size as usize], confirm(artifact, &reader, digest)?);
    }

    let mut carried = 0;
    while !reader.is_done() {
        let len = carried + reader.fill(&mut window[carried..])?;
        let (bytes, is_last) = (&window[..len], reader.is_done());
        let encode = || {
            let chunks: Vec<&[u8]> = chunks(bytes, is_last).collect();
            let frames = chunks.par_iter().map(|chunk| Ok((codec.encode(chunk)?, Hash::of(chunk))));
            (frames.collect::<io::Result<Vec<_>>>(), chunks.iter().map(|chunk| chunk.len()).sum::<usize>())
        };
        let ((frames, used), ()) = rayon::join(encode, || digester.update(&bytes[carried..], is_last));
        for (frame, hash) in frames.map_err(Error::at(path))? {
            writer.frame(&frame, Some(hash)).map_err(Error::at(path))?;
        }
        window.copy_within(used..len, 0);
        carried = len - used;
    }
    let hash = confirm(artifact, &reader, digester.finish())?;
    writer.end_entry(hash);
    Ok(hash)
}

fn window(buffer: &mut Vec<u8>) -> &mut [u8] {
    if buffer.is_empty() {
        *buffer = vec![0; MAX_WINDOW.min(WINDOW_PER_THREAD * rayon::current_num_threads())];
    }
    buffer
}

fn digester(artifact: &Artifact<'_>) -> Digester {
    Digester::new(artifact.digest.is_none())
}

fn hash_in_memory(artifact: &Artifact<'_>, bytes: &[u8]) -> Hash {
    artifact.hash().unwrap_or_else(|| Hash::of(bytes))
}

/// What is packed must be what was scanned and planned for, and hold no key.
fn confirm(artifact: &Artifact<'_>, reader: &Reader, digest: Digest) -> Result<Hash, Error> {
    if artifact.hash().is_some_and(|known| known != digest.hash) {
        Err(reader.changed())
    } else if digest.holds_key {
        Err(Error::Unshippable { faults: vec![secret_key_fault(artifact.name)] })
    } else {
        Ok(digest.hash)
    }
}
