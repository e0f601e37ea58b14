//! Unity makes a bundle's name its file's name, in lower case, with a folder for each slash and a variant after a dot.

use super::parts::Part;
use crate::export::{hashed_slug, slug};

/// Plain words where they are unique and any system can hold them, else with a hash of the build's own name.
pub(super) fn of(parts: &[Part<'_>]) -> Vec<String> {
    let wishes: Vec<(String, &str)> = parts.iter().map(|part| (slug(&part.name), part.name.as_str())).collect();
    let mut uses: foldhash::HashMap<&str, usize> = Default::default();
    for (slug, _) in &wishes {
        *uses.entry(slug).or_default() += 1;
    }
    let name = |(slug, wish): &(String, &str)| {
        let is_fit =
            !slug.is_empty() && uses[slug.as_str()] == 1 && baler_manifest::format::windows_objection(slug).is_none();
        if is_fit { slug.clone() } else { hashed_slug(wish, blake3::hash(wish.as_bytes())) }
    };
    wishes.iter().map(name).collect()
}
