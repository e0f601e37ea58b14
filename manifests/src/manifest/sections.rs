//! The manifest's envelope: a header, a table of sections, the sections, a CRC and a hash.

use bytes::Bytes;
use zerocopy::little_endian::{U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::checksum::crc32;
use crate::header::Header;
use crate::{Cause, Hash, limits};

const HEADER: Header = Header { magic: *b"BALERMAN", version: 1, kind: "manifest" };
/// An encrypted manifest holds one of version 1.
pub(super) const ENCRYPTED_HEADER: Header = Header { version: 2, ..HEADER };
const SECTION_VERSION: u16 = 1;
/// Set on a section that a reader must understand. Others may be ignored.
const REQUIRED: u16 = 1;

pub(super) type Tag = [u8; 4];

pub(super) const ASSET_PATHS: Tag = *b"APTH";
pub(super) const ASSETS: Tag = *b"AREC";
pub(super) const STRONG: Tag = *b"ASTR";
pub(super) const WEAK: Tag = *b"AWEK";
pub(super) const OWNERS: Tag = *b"AOWN";
pub(super) const BUNDLE_NAMES: Tag = *b"BNAM";
pub(super) const BUNDLES: Tag = *b"BREC";
pub(super) const BUNDLE_NEEDS: Tag = *b"BDEP";
// Each of these is a pair: sorted names, and the assets under each name.
pub(super) const LABELS: [Tag; 2] = [*b"LABN", *b"LABA"];
pub(super) const ADDRESSES: [Tag; 2] = [*b"ADRN", *b"ADRA"];
pub(super) const VARIANT_NAMES: [Tag; 2] = [*b"VARN", *b"VARA"];
pub(super) const VARIANT_VALUES: [Tag; 2] = [*b"VALN", *b"VALA"];
pub(super) const LATE_STRONG: [Tag; 2] = [*b"LSTN", *b"LSTA"];
pub(super) const LATE_WEAK: [Tag; 2] = [*b"LWKN", *b"LWKA"];
/// Not required, since a reader that does not know it can still give each asset's bytes.
pub(super) const FORMATS: [Tag; 2] = [*b"FMTN", *b"FMTA"];

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct AssetRecord {
    pub hash: [u8; 16],
    pub size: U64,
    pub bundle: U32,
    /// Which of its bundle's entries holds the content.
    pub slot: U32,
    pub flags: u8,
}

impl AssetRecord {
    pub const ROOT: u8 = 1;
    pub const DECLARED: u8 = 2;
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct BundleRecord {
    pub hash: [u8; 16],
    /// The longest chain of dependencies below the bundle.
    pub depth: U32,
    pub kind: u8,
    pub flags: u8,
}

impl BundleRecord {
    pub const MERGED: u8 = 1;
    pub const CUT: u8 = 2;
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct SectionRecord {
    tag: Tag,
    version: U16,
    flags: U16,
    length: U32,
}

/// How a manifest's bytes are checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Check {
    /// Against its CRC, which finds damage in a fraction of the time, and its stated hash is believed.
    Crc,
    /// Against its hash too, so that a manifest with a trusted hash can be trusted.
    Hash,
}

/// The sections of a manifest that have not been taken yet.
pub(super) struct Sections(Vec<(Tag, u16, u16, Bytes)>);

impl Sections {
    pub fn parse(bytes: &Bytes, check: Check) -> Result<(Self, Hash), Cause> {
        let truncated = || Cause::Damaged("it is truncated");
        let body = HEADER.strip(bytes)?;
        Cause::within(bytes.len() as u64, limits::MANIFEST_SIZE, "bytes in a manifest")?;
        let (body, hash) = body.split_last_chunk::<16>().ok_or_else(truncated)?;
        let (body, crc) = body.split_last_chunk::<4>().ok_or_else(truncated)?;
        let hash = Hash::from_bytes(*hash);
        let whole = crc32(&bytes[..Header::LEN + body.len()]) == u32::from_le_bytes(*crc)
            && (check == Check::Crc || Hash::of(&bytes[..bytes.len() - 16]) == hash);
        Cause::unless(whole, "it is truncated or altered")?;

        let (count, rest) = U16::read_from_prefix(body).map_err(|_| truncated())?;
        let (records, mut rest) =
            <[SectionRecord]>::ref_from_prefix_with_elems(rest, count.get().into()).map_err(|_| truncated())?;
        let mut sections = Vec::with_capacity(records.len());
        for record in records {
            let section = rest.split_off(..record.length.get() as usize).ok_or_else(truncated)?;
            sections.push((record.tag, record.version.get(), record.flags.get(), bytes.slice_ref(section)));
        }
        Ok((Self(sections), hash))
    }

    /// An absent section is an empty one.
    pub fn take(&mut self, tag: Tag) -> Bytes {
        let known = self.0.iter().position(|section| section.0 == tag && section.1 == SECTION_VERSION);
        known.map(|index| self.0.swap_remove(index).3).unwrap_or_default()
    }

    /// Refuses the manifest if what is left cannot be ignored.
    pub fn finish(self) -> Result<(), Cause> {
        match self.0.iter().find(|section| section.2 & REQUIRED != 0) {
            Some(section) => Err(Cause::TooNew { found: section.1.max(2).into(), supported: SECTION_VERSION.into() }),
            None => Ok(()),
        }
    }

    pub fn encode(mut sections: Vec<(Tag, Vec<u8>)>) -> Result<Vec<u8>, Cause> {
        sections.retain(|(_, section)| !section.is_empty());
        let payload: usize = sections.iter().map(|(_, section)| size_of::<SectionRecord>() + section.len()).sum();
        let length = Header::LEN + 2 + payload + 4 + 16;
        Cause::within(length as u64, limits::MANIFEST_SIZE, "bytes in a manifest")?;

        let mut bytes = Vec::with_capacity(length);
        bytes.extend(HEADER.to_bytes());
        bytes.extend((sections.len() as u16).to_le_bytes());
        for (tag, section) in &sections {
            let length = (section.len() as u32).into();
            let flags = if FORMATS.contains(tag) { 0 } else { REQUIRED }.into();
            let record = SectionRecord { tag: *tag, version: SECTION_VERSION.into(), flags, length };
            bytes.extend(record.as_bytes());
        }
        for (_, section) in sections {
            bytes.extend(section);
        }
        bytes.extend(crc32(&bytes).to_le_bytes());
        bytes.extend(Hash::of(&bytes).to_bytes());
        Ok(bytes)
    }
}
