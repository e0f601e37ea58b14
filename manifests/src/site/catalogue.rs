//! Says which files of a site hold a release's manifest and bundles.

use std::io;
use std::ops::Range;

use super::numbers::{Reader, Writer, repeat};
use super::{Blob, Kind, Release};
use crate::bundle::BundleIndex;
use crate::codec::Codec;
use crate::header::Header;
use crate::manifest::Check;
use crate::{Bundle, Cause, ContentKey, Manifest, limits};

const HEADER: Header = Header { magic: *b"BALERCAT", version: 1, kind: "catalogue" };

/// The stored facts that the manifest leaves out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Catalogue {
    /// The manifest, compressed.
    pub manifest: Blob,
    /// Its plain size.
    pub manifest_size: u64,
    /// In the manifest's order.
    pub bundles: Vec<StoredBundle>,
}

/// A bundle's file on a site. A raw asset is a bundle here too, so that it has chunks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StoredBundle {
    /// All that follows the frames. It has each frame's length and checksum, so its hash names the file.
    pub index: Blob,
    /// The file's length.
    pub size: u64,
}

impl Catalogue {
    /// The most bytes in one.
    pub const MAX_LEN: u64 = 256 << 20;

    /// Reads one whose hash has been checked. What a later Baler adds at the end is ignored.
    pub fn parse(bytes: &[u8]) -> Result<Self, Cause> {
        let mut reader = Reader(HEADER.strip(bytes)?);
        let manifest = reader.blob(limits::MANIFEST_SIZE)?;
        let manifest_size = reader.at_most(limits::MANIFEST_SIZE)?;
        let bundles = repeat(reader.number()?, || {
            let index = reader.blob(Self::MAX_LEN)?;
            Ok(StoredBundle { index, size: Header::LEN as u64 + reader.at_most(1 << 44)? + index.size })
        })?;
        Ok(Self { manifest, manifest_size, bundles })
    }

    /// As it is stored.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer(HEADER.to_bytes().to_vec());
        writer.blob(self.manifest);
        writer.number(self.manifest_size);
        writer.number(self.bundles.len() as u64);
        for bundle in &self.bundles {
            writer.blob(bundle.index);
            writer.number(bundle.index_range().start - Header::LEN as u64);
        }
        writer.0
    }

    /// A manifest's file on a site, and its plain size.
    pub fn store_manifest(manifest: &Manifest) -> io::Result<(Vec<u8>, u64)> {
        let plain = manifest.plain_bytes();
        Ok((manifest.codec().encode_delta(plain, &[], 9)?, plain.len() as u64))
    }

    /// Decodes the manifest's file, and checks that it is the one of `release`.
    pub fn open_manifest(&self, stored: &[u8], release: &Release, keys: &[ContentKey]) -> Result<Manifest, Cause> {
        let codec = release.codec(keys)?;
        let manifest =
            Manifest::from_plain(codec.decode_delta(stored, &[], self.manifest_size)?.into(), Check::Hash, &codec)?;
        Cause::unless(manifest.hash() == release.manifest, "it is not the manifest that the release names")?;
        Ok(manifest)
    }

    /// Where a bundle of its manifest is.
    pub fn find(&self, bundle: Bundle<'_>) -> Result<StoredBundle, Cause> {
        self.bundles.get(bundle.index()).copied().ok_or(Cause::Damaged("it lacks a bundle of its manifest"))
    }
}

impl StoredBundle {
    /// Describes a bundle's file of `size` bytes. `read` gives a range of it.
    pub fn of<B: AsRef<[u8]>>(
        codec: &Codec,
        size: u64,
        mut read: impl FnMut(Range<u64>) -> io::Result<B>,
    ) -> Result<Self, Cause> {
        let frames_end = BundleIndex::read(codec, size, &mut read)?.frames_end();
        Ok(Self { index: Blob::of(read(frames_end..size)?.as_ref()), size })
    }

    /// What a bundle's file starts with.
    pub fn header(codec: &Codec) -> [u8; Header::LEN] {
        crate::bundle::header(codec).to_bytes()
    }

    /// Its path on the site.
    pub fn file(self) -> String {
        Kind::Bundle.file(self.index.hash)
    }

    /// Where its index lies.
    pub fn index_range(self) -> Range<u64> {
        self.size - self.index.size..self.size
    }

    /// Checks and reads the bytes of [`index_range`](Self::index_range), which should be those of `bundle`.
    pub fn open_index(self, bytes: &[u8], bundle: Bundle<'_>) -> Result<BundleIndex, Cause> {
        self.index.check(bytes)?;
        let codec = bundle.manifest().codec();
        let (header, start) = (Self::header(codec), self.index_range().start);
        let index = BundleIndex::read(codec, self.size, |range| match range.start.checked_sub(start) {
            Some(from) => Ok(&bytes[from as usize..(range.end - start) as usize]),
            None if range == (0..Header::LEN as u64) => Ok(&header[..]),
            None => Err(io::ErrorKind::UnexpectedEof.into()),
        });
        index.map_err(|_| Cause::Damaged("its index cannot be read"))?.expect(bundle.hash())
    }
}
