//! Unity. A `.meta` gives its owner a GUID, and other files refer to that.

pub mod assembly;
pub mod asset;
mod binary;
pub mod graph;
pub mod meta;
pub mod script;
pub mod shaderlab;
pub mod ui;

use memchr::memmem;

use crate::scan::read::Text;
use crate::scan::scanned::Id;
use crate::scan::{Findings, Reference};

/// A GUID in a text, after a key that ends in `guid`.
struct KeyedGuid<'a> {
    /// All text before the key.
    before: &'a str,
    key: &'a str,
    id: Id<&'a str>,
}

/// Finds GUIDs without parsing: Unity's YAML is no standard YAML, scenes reach hundreds of megabytes, and graphs hold
/// JSON inside JSON strings. Quotes, escapes and line breaks may stand between a key and its value.
fn keyed_guids<'a>(text: &'a str, key_end: &'static str) -> impl Iterator<Item = KeyedGuid<'a>> {
    memmem::find_iter(text.as_bytes(), key_end).filter_map(move |at| {
        let is_filler = |c: char| c.is_ascii_whitespace() || matches!(c, '"' | '\'' | '\\');
        let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let end = at + key_end.len();
        let value = text[end..].trim_start_matches(is_filler).strip_prefix([':', '='])?.trim_start_matches(is_filler);
        let id = Id::guid(value.get(..32)?).filter(|_| !value[32..].starts_with(in_word))?;
        let before = text[..at].trim_end_matches(in_word);
        Some(KeyedGuid { before, key: &text[before.len()..end], id })
    })
}

/// Adds the references of a YAML asset, or of the `.meta` that declares the GUID `own`.
fn read_yaml(text: &Text, own: Option<Id<&str>>, findings: &mut Findings) {
    for found in keyed_guids(text, "guid").chain(keyed_guids(text, "GUID")) {
        let reference = Reference::id(found.id);
        let reference = match found.key {
            _ if Some(found.id) == own => continue,
            "guid" if found.is_in_braces() => reference,
            // An Addressables `AssetReference`.
            "m_AssetGUID" => reference.weak(),
            // The build's scene list and Addressables groups, but also ids that are no asset's.
            "guid" | "m_GUID" => reference.weak().optional(),
            _ => continue,
        };
        add(reference.at_line(text.line_of(found.key)), found.id, findings);
    }
}

impl KeyedGuid<'_> {
    /// As in `{fileID: 2100000, guid: …, type: 2}`.
    fn is_in_braces(&self) -> bool {
        self.before.trim_end().ends_with([',', '{'])
    }
}

/// Adds a reference to `id`, unless that is null or built into Unity: such GUIDs are all zeros but for one digit.
fn add(reference: Reference, id: Id<&str>, findings: &mut Findings) {
    if !matches!(id, Id::Guid(guid) if u128::from_be_bytes(guid) & !(0xf << 60) == 0) {
        findings.add(reference);
    }
}
