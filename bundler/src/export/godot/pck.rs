//! A pack of plain files, for a game that has no updater and for the executable's own pack.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use baler_loader::Build;
use baler_manifest::godot::{PackEntry, write_directory};
use baler_manifest::{Asset, Hash};

use super::project::Version;
use crate::export::files::{copy, write_whole};
use crate::export::{Reader, hashed_slug};

const ALIGNMENT: u64 = 16;

pub(super) enum Content<'a> {
    Asset(Asset<'a>),
    Bytes(Vec<u8>),
}

impl Content<'_> {
    fn identity(&self) -> (Hash, u64) {
        match self {
            Self::Asset(asset) => (asset.hash(), asset.size()),
            Self::Bytes(bytes) => (Hash::of(bytes), bytes.len() as u64),
        }
    }
}

pub(super) struct Pack<'a> {
    name: &'a str,
    version: Version,
    files: BTreeMap<String, Content<'a>>,
}

/// Where one content lies, from the end of the directory.
#[derive(Clone, Copy, Default)]
struct Place {
    offset: u64,
    md5: [u8; 16],
}

type Places = foldhash::HashMap<Hash, Place>;

impl<'a> Pack<'a> {
    pub fn new(name: &'a str, version: Version) -> Self {
        Self { name, version, files: BTreeMap::new() }
    }

    pub fn add(&mut self, res_path: &str, content: Content<'a>) {
        self.files.insert(res_path.to_owned(), content);
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// It changes whenever the bytes do, so a pack may be cached for ever.
    pub fn file_name(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.head(&Places::default(), 0)).update(self.name.as_bytes());
        for content in self.files.values() {
            hasher.update(&content.identity().0.to_bytes());
        }
        hashed_slug(self.name, hasher.finalize()) + ".pck"
    }

    pub fn size(&self) -> u64 {
        let sizes: foldhash::HashMap<Hash, u64> = self.files.values().map(Content::identity).collect();
        self.head_size() + sizes.values().map(|size| size.next_multiple_of(ALIGNMENT)).sum::<u64>()
    }

    /// A whole pack that is there already is left alone: a running game may have it open.
    pub fn write(&self, build: &Build, folder: &Path) -> Result<(), crate::Error> {
        let path = folder.join(self.file_name());
        let has_size = path.symlink_metadata().is_ok_and(|there| there.is_file() && there.len() == self.size());
        if has_size && self.is_stored_at(&path).unwrap_or(false) {
            return Ok(());
        }
        self.write_as(build, &path)
    }

    pub fn write_as(&self, build: &Build, path: &Path) -> Result<(), crate::Error> {
        write_whole(path, |file| self.fill(&mut Reader::new(build), file))
    }

    /// Checks each content against its hash, and then the directory against those contents.
    fn is_stored_at(&self, path: &Path) -> io::Result<bool> {
        let (mut places, mut offset, mut head) = (Places::default(), 0, vec![0; self.head_size() as usize]);
        let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
        file.read_exact(&mut head)?;
        for (hash, size) in self.files.values().map(Content::identity) {
            if places.contains_key(&hash) {
                continue;
            }
            let mut summed = Summed { out: blake3::Hasher::new(), md5: md5::Context::new() };
            copy(&mut file.by_ref().take(size), &mut summed)?;
            if !summed.out.finalize().as_bytes().starts_with(&hash.to_bytes()) {
                return Ok(false);
            }
            places.insert(hash, Place { offset, md5: summed.md5.finalize().0 });
            let padded = size.next_multiple_of(ALIGNMENT);
            file.seek_relative((padded - size) as i64)?;
            offset += padded;
        }
        Ok(head == self.head(&places, head.len() as u64))
    }

    /// The directory holds each file's MD5, so it is written last.
    fn fill(&self, reader: &mut Reader<'_>, file: &File) -> io::Result<()> {
        let (mut places, mut offset, base) = (Places::default(), 0, self.head_size());
        let mut out = BufWriter::new(file);
        out.seek(SeekFrom::Start(base))?;
        for content in self.files.values() {
            let (hash, size) = content.identity();
            if places.contains_key(&hash) {
                continue;
            }
            let mut summed = Summed { out: &mut out, md5: md5::Context::new() };
            match content {
                Content::Asset(asset) => copy(&mut reader.bundle_of(*asset)?.stream(*asset)?, &mut summed)?,
                Content::Bytes(bytes) => summed.write_all(bytes)?,
            }
            places.insert(hash, Place { offset, md5: summed.md5.finalize().0 });
            let padded = size.next_multiple_of(ALIGNMENT);
            out.write_all(&[0; ALIGNMENT as usize][..(padded - size) as usize])?;
            offset += padded;
        }
        out.rewind()?;
        out.write_all(&self.head(&places, base))?;
        out.flush()
    }

    fn head_size(&self) -> u64 {
        self.head(&Places::default(), 0).len() as u64
    }

    /// The header and the directory, for files that start at `base`.
    fn head(&self, places: &Places, base: u64) -> Vec<u8> {
        let entries = self.files.iter().map(|(path, content)| {
            let (hash, size) = content.identity();
            let Place { offset, md5 } = places.get(&hash).copied().unwrap_or_default();
            let padding = "\0".repeat(path.len().next_multiple_of(4) - path.len());
            PackEntry { path: format!("{path}{padding}").into(), offset, size, md5 }
        });
        let mut head = write_directory(self.version as u32, base, &Vec::from_iter(entries));
        head.resize(head.len().next_multiple_of(ALIGNMENT as usize), 0);
        head
    }
}

struct Summed<W> {
    out: W,
    md5: md5::Context,
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.md5.consume(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
