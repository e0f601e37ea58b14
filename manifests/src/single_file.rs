//! A whole build in one file: a header, a table of the output folder's files, and their bytes in that order.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::bundle::BundleCheck;
use crate::checksum::crc32;
use crate::folder::{POINTER_FILE, Pointer};
use crate::header::Header;
use crate::{Bundle, Cause, Error, Manifest, limits};

const HEADER: Header = Header { magic: *b"BALERONE", version: 1, kind: "single-file build" };
/// The header, then the table's length and its CRC-32.
const TABLE_START: u64 = Header::LEN as u64 + 8;

/// Where each file of a build lies in a single file.
#[derive(Debug)]
pub struct SingleFile(foldhash::HashMap<String, Range<u64>>);

impl SingleFile {
    /// Reads and checks the table of a file of `len` bytes. `read` gives a range of it.
    pub fn read<B: AsRef<[u8]>>(len: u64, mut read: impl FnMut(Range<u64>) -> io::Result<B>) -> Result<Self, Cause> {
        const BROKEN: &str = "it is truncated, or its table is altered";
        let broken = || Cause::Damaged(BROKEN);
        let head = read(0..len.min(TABLE_START))?;
        let [table_len, crc] = HEADER.strip(head.as_ref())?.as_chunks::<4>().0 else { return Err(broken()) };
        let mut offset = TABLE_START + u64::from(u32::from_le_bytes(*table_len));
        Cause::unless(offset <= len.min(limits::MANIFEST_SIZE), BROKEN)?;
        let table = read(TABLE_START..offset)?;
        Cause::unless(crc32(table.as_ref()) == u32::from_le_bytes(*crc), BROKEN)?;

        let mut files = foldhash::HashMap::default();
        for line in String::from_utf8_lossy(table.as_ref()).lines() {
            let (size, path) = line.split_once(' ').ok_or_else(broken)?;
            let end = size.parse().ok().and_then(|size| offset.checked_add(size)).ok_or_else(broken)?;
            files.insert(path.to_owned(), std::mem::replace(&mut offset, end)..end);
        }
        Cause::unless(offset == len, BROKEN)?;
        Ok(Self(files))
    }

    /// Whether `path` is a file that does not start as a single-file build does.
    pub fn is_other_file(path: &Path) -> bool {
        let mut head = Vec::new();
        let read = File::open(path).and_then(|file| file.take(TABLE_START).read_to_end(&mut head));
        read.is_ok() && matches!(HEADER.strip(&head), Err(Cause::NotA(_)))
    }

    /// The bytes of the file that has `path` in an output folder.
    pub fn find(&self, path: &str) -> Option<Range<u64>> {
        self.0.get(path).cloned()
    }

    /// Writes a build to `out`, which errors call `to`, and checks each bundle as it copies it.
    ///
    /// `path_of` says where a bundle's file is now.
    pub fn write(
        pointer: &Pointer,
        manifest: &Manifest,
        path_of: impl Fn(Bundle<'_>) -> PathBuf,
        mut out: impl Write,
        to: &Path,
    ) -> Result<(), Error> {
        let (text, manifest_len) = (pointer.to_text(), manifest.as_bytes().len());
        let mut table = format!("{} {POINTER_FILE}\n{manifest_len} {}\n", text.len(), pointer.manifest_file());
        for bundle in manifest.bundles() {
            let path = path_of(bundle);
            table += &format!("{} {}\n", path.metadata().map_err(Error::at(&path))?.len(), pointer.bundle_file(bundle));
        }
        let (table_len, crc) = ((table.len() as u32).to_le_bytes(), crc32(table.as_bytes()).to_le_bytes());
        let head = [&HEADER.to_bytes()[..], &table_len, &crc, table.as_bytes(), text.as_bytes(), manifest.as_bytes()];
        head.into_iter().try_for_each(|part| out.write_all(part)).map_err(Error::at(to))?;
        for bundle in manifest.bundles() {
            BundleCheck::new(manifest.codec(), bundle).checksums_only().copy_file(&path_of(bundle), &mut out, to)?;
        }
        Ok(())
    }
}
