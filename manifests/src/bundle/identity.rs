//! A bundle's content hash and its file name.

use crate::codec::Codec;
use crate::hash::{Hash, Hasher};
use crate::manifest::BundleKind;

/// A bundle's URL-safe file name. Files with one name always decode to the same content.
///
/// The name also depends on `encoding`, so a build with other compression does not overwrite the file. An install names
/// all its bundles with one `encoding` of its own, so there the stored bytes depend on how the bundle was put together.
///
/// If `codec` has a key, the name tells nothing of the bundle.
pub fn file_name(name: &str, kind: BundleKind, content: Hash, encoding: &str, codec: &Codec) -> String {
    let hash = |encoding: &str| Hasher::default().field(name).field(content.to_bytes()).field(encoding).finish();
    if codec.key().is_some() {
        return format!("{}.bale", codec.mask(hash(encoding)));
    }
    const LONGEST_SLUG: usize = 48;
    let is_extension = |text: &str| (1..=16).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_alphanumeric());
    // A raw bundle is named after its asset, and keeps the extension for players that go by it.
    let ((stem, extension), encoding) = match kind {
        BundleKind::Raw => (name.rsplit_once('.').filter(|split| is_extension(split.1)).unwrap_or((name, "bin")), ""),
        _ => ((name, "bale"), encoding),
    };
    let words = stem.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let slug: String = words.flat_map(|word| [word, "-"]).collect();
    let slug = slug[slug.len().saturating_sub(LONGEST_SLUG)..].trim_start_matches('-');
    format!("{slug}{}.{extension}", &hash(encoding).to_string()[..20]).to_ascii_lowercase()
}
