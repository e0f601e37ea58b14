//! Content that is on this machine already, found by its hash.

use std::io::{self, Read, Seek};
use std::sync::OnceLock;
#[cfg(feature = "update")]
use std::{fs::File, ops::Range, path::PathBuf};

use baler_manifest::format::{BundleIndex, Frame, MAX_FRAME, each_chunk};
use baler_manifest::{Asset, Bundle, BundleKind, Hash, Manifest};
#[cfg(feature = "update")]
use baler_manifest::{format::read_range, whole_game::IN_PARTS};
use foldhash::{HashMap, HashSet};

use super::scratch::Scratch;
use crate::{Build, BundleReader, Stream};

/// The contents of some builds, and those that a patch has made.
#[derive(Default)]
pub struct LocalContent {
    builds: Vec<Build>,
    /// A build, and an asset in it.
    assets: HashMap<Hash, (usize, usize)>,
    /// Files of plain contents, and where each starts.
    patched: Vec<(Scratch, HashMap<Hash, u64>)>,
    /// The contents that lie in plain files.
    #[cfg(feature = "update")]
    files: HashMap<Hash, (PathBuf, Range<u64>)>,
    /// The hash of what every large file's own asset holds, which no install stores.
    #[cfg(feature = "update")]
    in_parts: Option<Hash>,
    chunks: OnceLock<HashMap<Hash, Chunk>>,
}

/// A piece of a large content.
#[derive(Debug, Clone, Copy)]
pub struct Chunk {
    /// Its own hash.
    pub hash: Hash,
    /// The hash of the content that it is a piece of.
    pub content: Hash,
    /// Where it starts in that content.
    pub start: u64,
    /// Its length.
    pub len: u64,
}

/// Reads ranges of local content. It is quickest if they come in order.
pub struct ContentReader<'a> {
    local: &'a LocalContent,
    bundle: Option<(usize, BundleReader)>,
    stream: Option<(Hash, Stream)>,
}

impl LocalContent {
    /// Adds the bundles of `build` that are there. Content that it has already stays where it was.
    pub fn add(&mut self, build: &Build, is_there: impl Fn(Bundle<'_>) -> bool) {
        for asset in build.manifest().bundles().filter(|&bundle| is_there(bundle)).flat_map(Bundle::contents) {
            self.assets.entry(asset.hash()).or_insert((self.builds.len(), asset.index()));
        }
        self.builds.push(build.clone());
    }

    /// Adds the contents that a patch has written to `file`.
    pub fn add_patched(&mut self, file: Scratch, starts: HashMap<Hash, u64>) {
        self.patched.push((file, starts));
    }

    /// Forgets the patched contents in the files that `is_gone` picks, by the order in which they were added.
    #[cfg(feature = "update")]
    pub(crate) fn remove_patched(&mut self, mut is_gone: impl FnMut(usize) -> bool) {
        let mut places = 0..;
        self.patched.retain(|_| !places.next().is_some_and(&mut is_gone));
    }

    /// Adds a content that lies in a range of a plain file. Whoever reads it must check its hash.
    #[cfg(feature = "update")]
    pub(crate) fn add_file(&mut self, content: Hash, path: PathBuf, range: Range<u64>) {
        self.files.entry(content).or_insert((path, range));
    }

    /// Adds the content that all whole games share.
    #[cfg(feature = "update")]
    pub(crate) fn add_whole_game(&mut self) {
        self.in_parts = Some(Hash::of(IN_PARTS));
    }

    /// Whether it has this content.
    pub fn has(&self, content: Hash) -> bool {
        #[cfg(feature = "update")]
        if self.files.contains_key(&content) || self.in_parts == Some(content) {
            return true;
        }
        self.assets.contains_key(&content) || self.patched.iter().any(|it| it.1.contains_key(&content))
    }

    /// A reader for one thread.
    pub fn reader(&self) -> ContentReader<'_> {
        ContentReader { local: self, bundle: None, stream: None }
    }

    /// The chunks of a content in one of the builds. A small content has none.
    pub fn chunks_of(&self, content: Hash) -> io::Result<Vec<Chunk>> {
        let (build, asset) = self.find(content)?;
        if asset.size() <= MAX_FRAME as u64 {
            return Ok(Vec::new());
        }
        if asset.bundle().kind() == BundleKind::Raw {
            return self.cut(content, asset.size());
        }
        let file = self.builds[build].open_stored(asset.bundle())?;
        let index = BundleIndex::read(file.codec(asset.bundle()), file.size(), |range| file.read(range));
        let index = index.map_err(io::Error::other)?;
        let frames = index.entry(asset.slot(), asset.size()).map_err(io::Error::other)?.frames();
        let chunk = |it: &Frame| Chunk {
            hash: it.chunk_hash.unwrap_or(content),
            content,
            start: it.plain_offset,
            len: it.plain_len.into(),
        };
        Ok(frames.iter().map(chunk).collect())
    }

    /// Finds the chunks of a content that has no index, in a pass over it.
    fn cut(&self, content: Hash, size: u64) -> io::Result<Vec<Chunk>> {
        let (mut reader, mut chunks) = (self.reader(), Vec::<Chunk>::new());
        let take = |chunk: &[u8]| {
            let start = chunks.last().map_or(0, |last| last.start + last.len);
            chunks.push(Chunk { hash: Hash::of(chunk), content, start, len: chunk.len() as u64 });
            Ok(())
        };
        each_chunk(size, |start, len, out| reader.read(content, start, len, out), take).map(|()| chunks)
    }

    /// The chunks that may save a download of `new`. They are listed once, at the first call.
    pub fn chunks(&self, new: &Manifest) -> &HashMap<Hash, Chunk> {
        self.chunks.get_or_init(|| {
            let is_large = |asset: &Asset<'_>| asset.size() > MAX_FRAME as u64;
            let kept: HashSet<Hash> = new.assets().filter(is_large).map(Asset::hash).collect();
            // A raw asset has no index, so its chunks cost a pass over it. That pays only if it has changed.
            let pays = |asset: &Asset<'_>| asset.bundle().kind() != BundleKind::Raw || !kept.contains(&asset.hash());
            let assets = self.assets.keys().filter_map(|&content| Some(self.find(content).ok()?.1));
            let chunks = assets.filter(is_large).filter(pays).filter_map(|asset| self.chunks_of(asset.hash()).ok());
            #[cfg(feature = "update")]
            let chunks = chunks.chain(self.files.iter().filter_map(|(&content, (_, range))| {
                let size = range.end - range.start;
                (size > MAX_FRAME as u64 && !kept.contains(&content)).then(|| self.cut(content, size).ok())?
            }));
            chunks.flatten().map(|chunk| (chunk.hash, chunk)).collect()
        })
    }

    fn find(&self, content: Hash) -> io::Result<(usize, Asset<'_>)> {
        let found = self.assets.get(&content);
        let found = found.and_then(|&(build, asset)| Some((build, self.builds[build].manifest().asset_at(asset)?)));
        found
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, format!("content {content} is not on this machine")))
    }
}

impl ContentReader<'_> {
    /// Appends `len` bytes of a content, from `start`, to `out`.
    pub fn read(&mut self, content: Hash, start: u64, len: u64, out: &mut Vec<u8>) -> io::Result<()> {
        if let Some((file, offset)) = self.local.patched.iter().find_map(|it| Some((&it.0, it.1.get(&content)?))) {
            return file.read(offset + start..offset + start + len, out);
        }
        #[cfg(feature = "update")]
        if let Some((path, range)) = self.local.files.get(&content) {
            let from = range.start + start;
            return read_range(&File::open(path)?, from..from + len).map(|bytes| out.extend(bytes));
        } else if self.local.in_parts == Some(content) {
            return read_range(io::Cursor::new(IN_PARTS), start..start + len).map(|bytes| out.extend(bytes));
        }
        let mut stream = match self.stream.take() {
            Some((open, stream)) if open == content => stream,
            _ => self.open(content)?,
        };
        stream.seek(io::SeekFrom::Start(start))?;
        out.try_reserve(len as usize)?;
        let read = stream.by_ref().take(len).read_to_end(out)?;
        self.stream = Some((content, stream));
        if read as u64 == len { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    fn open(&mut self, content: Hash) -> io::Result<Stream> {
        let (build, asset) = self.local.find(content)?;
        let bundle = match self.bundle.take() {
            Some((open, bundle)) if open == build && bundle.bundle() == asset.bundle() => bundle,
            _ => self.local.builds[build].open_bundle(asset.bundle())?,
        };
        Ok(self.bundle.insert((build, bundle)).1.stream(asset)?)
    }
}
