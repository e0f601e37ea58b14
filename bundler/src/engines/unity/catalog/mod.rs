//! Addressables' content catalog, in each of its forms.

mod binary;
mod json;
mod model;

use baler_delta::streams::unity_content;
use baler_manifest::Cause;
use memchr::memmem;
pub(super) use model::{Budget, Catalog, Key, Location};

use super::files::{LARGEST_INDEX, text};

/// Whether the first bytes of a file are those of a JSON or a binary catalog.
pub(super) fn starts_as_one(start: &[u8]) -> bool {
    let fields = ["\"m_LocatorId\"", "\"m_InstanceProviderData\"", "\"m_BucketDataString\""];
    start.starts_with(&binary::MAGIC) || fields.iter().any(|field| text(start).contains(field))
}

impl Catalog {
    pub fn parse(bytes: &[u8]) -> Result<Self, Cause> {
        if !bytes.starts_with(b"UnityFS\0") {
            return Self::parse_plain(bytes);
        }
        // "Compress Local Catalog" puts it into a bundle, as the only text asset. Its length comes before it.
        let content = unity_content(bytes, LARGEST_INDEX).ok_or(Cause::Damaged("the bundle cannot be unpacked"))?;
        let starts = [&b"{\"m_LocatorId\""[..], &binary::MAGIC].map(|start| memmem::find(&content, start));
        let asset = starts.into_iter().flatten().min().and_then(|start| {
            let len = u32::from_le_bytes(*content[..start].last_chunk()?);
            content[start..].get(..len as usize)
        });
        Self::parse_plain(asset.ok_or(Cause::Damaged("the bundle holds no catalog"))?)
    }

    fn parse_plain(bytes: &[u8]) -> Result<Self, Cause> {
        let budget = Budget::for_file(bytes.len());
        if bytes.starts_with(&binary::MAGIC) { binary::parse(bytes, budget) } else { json::parse(&text(bytes), budget) }
    }
}
