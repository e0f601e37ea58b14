//! Makes a bundle's file from held content and downloaded frames. It gets its name once every byte is checked.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use baler_manifest::format::{BundleIndex, BundleWriter, Compression, Encoded, Hasher, MAX_FRAME};
use baler_manifest::site::{Installed, StoredBundle, pack_content};
use baler_manifest::{Asset, Bundle, BundleKind, Cause, Hash};

use super::offer::Offer;
use super::plan::Route;
use super::transfer::Transfer;
use super::{Error, Monitor, Result};
use crate::internal::{ContentReader, LocalContent};

pub(super) struct Assembly<'a> {
    pub offer: &'a Offer,
    pub bundle: Bundle<'a>,
    pub monitor: &'a Monitor,
    /// The folder for its unfinished files.
    pub scratch: &'a Path,
    /// Parts its files from those of any other assembly of the bundle in that folder.
    pub tag: &'a str,
}

enum Output<W: Write> {
    Raw(W),
    Bundle(BundleWriter<W>),
}

/// A transfer that has arrived.
struct Arrived<'a> {
    transfer: &'a Transfer,
    path: &'a Path,
    file: File,
    /// Where each range starts in the file.
    starts: Vec<u64>,
}

impl Assembly<'_> {
    pub fn download_path(&self, transfer: &Transfer) -> PathBuf {
        transfer.path(self.scratch, &format!("{}{}", self.tag, self.bundle.name()))
    }

    pub fn run(&self, route: &Route, held: &LocalContent) -> Result<()> {
        match self.follow(route, held) {
            Err(error) if error.is_in_held_content => {
                self.follow(&Route::whole(self.offer.stored(self.bundle, self.monitor)?), held)
            }
            result => result,
        }
    }

    fn follow(&self, route: &Route, held: &LocalContent) -> Result<()> {
        let (settings, bundle) = (&self.offer.settings, self.bundle);
        let disk = &settings.install.disk;
        let target = settings.install.path(&Installed::pointer_to(bundle.manifest().hash()).bundle_file(bundle));
        let staged = self.scratch.join(format!("{}-{}.bundle", self.tag, bundle.index()));
        let stage = |held: &LocalContent, frames: Option<(&BundleIndex, &mut Arrived<'_>)>| {
            self.write(held, frames, BufWriter::with_capacity(MAX_FRAME, disk.create(&staged)?), &staged)?;
            Ok(disk.place(&staged, &target)?)
        };
        let Some(transfer) = route.transfer() else { return stage(held, None) };
        let path = self.download_path(transfer);
        transfer.to_disk(&settings.hosts, self.monitor, (disk, &path), || {
            let mut arrived = Arrived::open(transfer, &path)?;
            match route {
                Route::Held => stage(held, None),
                Route::Ranges(index, _) => stage(held, Some((index, &mut arrived))),
                Route::Whole(stored, _) => {
                    let index = arrived.index(*stored, bundle)?;
                    if bundle.kind() == BundleKind::Raw {
                        return stage(&LocalContent::default(), Some((&index, &mut arrived)));
                    }
                    self.write(&LocalContent::default(), Some((&index, &mut arrived)), io::sink(), &path)?;
                    drop(arrived);
                    Ok(disk.place(&path, &target)?)
                }
            }
        })?;
        if path.exists() {
            disk.remove(&path);
        }
        Ok(())
    }

    fn write(
        &self,
        held: &LocalContent,
        mut frames: Option<(&BundleIndex, &mut Arrived<'_>)>,
        out: impl Write,
        path: &Path,
    ) -> Result<()> {
        let mut out = match self.bundle.kind() {
            BundleKind::Raw => Output::Raw(out),
            _ => Output::Bundle(BundleWriter::new(out).map_err(Error::on_disk(path))?),
        };
        let mut reader = held.reader();
        for asset in self.bundle.contents() {
            match &mut frames {
                Some((index, arrived)) if !held.has(asset.hash()) => {
                    self.join(asset, (index, arrived), (held, &mut reader), (&mut out, path))?;
                }
                _ => self.copy(asset, &mut reader, &mut out, path)?,
            }
        }
        let finished = match out {
            Output::Raw(mut out) => out.flush(),
            Output::Bundle(writer) => writer.finish().map(drop),
        };
        finished.map_err(Error::on_disk(path))
    }

    /// Writes a content that is held.
    fn copy(
        &self,
        asset: Asset<'_>,
        reader: &mut ContentReader<'_>,
        out: &mut Output<impl Write>,
        path: &Path,
    ) -> Result<()> {
        let mut read = |start, len, plain: &mut Vec<u8>| {
            self.monitor.go_on()?;
            reader.read(asset.hash(), start, len, plain).map_err(Error::in_held_content)
        };
        let hash = match out {
            Output::Bundle(writer) => pack_content(writer, asset.size(), read, Error::on_disk(path))?,
            Output::Raw(out) => {
                let (mut hasher, mut plain) = (Hasher::default(), Vec::new());
                for start in (0..asset.size()).step_by(MAX_FRAME) {
                    plain.clear();
                    read(start, (asset.size() - start).min(MAX_FRAME as u64), &mut plain)?;
                    hasher.update(&plain);
                    out.write_all(&plain).map_err(Error::on_disk(path))?;
                }
                hasher.finish()
            }
        };
        if hash == asset.hash() { Ok(()) } else { Err(Error::in_held_content("it does not match its hash")) }
    }

    /// Writes a content from downloaded frames and held chunks.
    fn join(
        &self,
        asset: Asset<'_>,
        (index, arrived): (&BundleIndex, &mut Arrived<'_>),
        (held, reader): (&LocalContent, &mut ContentReader<'_>),
        (out, path): (&mut Output<impl Write>, &Path),
    ) -> Result<()> {
        const WRONG: &str = "it does not match its signed hash";
        let damaged = Error::in_download(&arrived.transfer.file);
        let (mut hasher, mut plain) = (Hasher::default(), Vec::new());
        for frame in index.entry(asset.slot(), asset.size()).map_err(&damaged)?.frames() {
            self.monitor.go_on()?;
            plain.clear();
            let stored = arrived.read(frame.range())?;
            let encoded: Encoded<'_> = if let Some(stored) = &stored {
                let encoded = frame.check(stored).map_err(&damaged)?;
                frame.decode(stored, &mut plain).map_err(&damaged)?;
                Cause::unless(frame.chunk_hash.is_none_or(|hash| hash == Hash::of(&plain)), WRONG).map_err(&damaged)?;
                encoded
            } else {
                let chunk = frame.chunk_hash.and_then(|hash| held.chunks(self.bundle.manifest()).get(&hash));
                let chunk = chunk.ok_or_else(|| Error::in_held_content("a chunk is gone"))?;
                reader.read(chunk.content, chunk.start, chunk.len, &mut plain).map_err(Error::in_held_content)?;
                if Hash::of(&plain) != chunk.hash {
                    return Err(Error::in_held_content("a chunk does not match its hash"));
                }
                Compression::FAST.encode(&plain).map_err(Error::on_disk(path))?
            };
            hasher.update(&plain);
            let written = match out {
                Output::Raw(out) => out.write_all(&plain),
                Output::Bundle(writer) => writer.frame(&encoded, frame.chunk_hash),
            };
            written.map_err(Error::on_disk(path))?;
        }
        if let Output::Bundle(writer) = out {
            writer.end_entry(asset.hash());
        }
        Cause::unless(hasher.finish() == asset.hash(), WRONG).map_err(damaged)
    }
}

impl<'a> Arrived<'a> {
    fn open(transfer: &'a Transfer, path: &'a Path) -> Result<Self> {
        let starts = transfer.ranges.iter().scan(0, |end, it| Some(std::mem::replace(end, *end + it.end - it.start)));
        Ok(Self { transfer, path, file: File::open(path).map_err(Error::on_disk(path))?, starts: starts.collect() })
    }

    /// A range of the site's file, unless it was not asked for.
    fn read(&mut self, range: Range<u64>) -> Result<Option<Vec<u8>>> {
        let index = self.transfer.ranges.partition_point(|asked| asked.end < range.end);
        let Some(asked) = self.transfer.ranges.get(index).filter(|asked| asked.start <= range.start) else {
            return Ok(None);
        };
        let mut bytes = vec![0; (range.end - range.start) as usize];
        let sought = self.file.seek(io::SeekFrom::Start(self.starts[index] + range.start - asked.start));
        sought.and_then(|_| self.file.read_exact(&mut bytes)).map_err(Error::on_disk(self.path))?;
        Ok(Some(bytes))
    }

    /// Checks all but the frames of a whole file.
    fn index(&mut self, stored: StoredBundle, bundle: Bundle<'_>) -> Result<BundleIndex> {
        let header = self.read(0..StoredBundle::header().len() as u64)?.unwrap_or_default();
        let index = self.read(stored.index_range())?.unwrap_or_default();
        let checked = Cause::unless(header == StoredBundle::header(), "its header is altered");
        checked.and_then(|()| stored.open_index(&index, bundle)).map_err(Error::in_download(&self.transfer.file))
    }
}
