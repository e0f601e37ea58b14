//! Numbers what keeps assets apart: their labels, and their variant values.

use baler_manifest::format::{Lists, Number, walk};

use super::names::Names;
use crate::build::index::AssetId;

/// Each asset's tags, and how many of the numbers are labels'.
pub(super) fn number(strong: &Lists<AssetId>, names: &Names<AssetId>) -> (Lists<AssetId, u32>, u32) {
    let (mut tags, label_count) = numbered(&names.labels, 0);
    tags.extend(labels_of_variants(strong, names, &tags, label_count));
    // A fallback has no values, but must not share a bundle with what is loaded whichever variant is chosen.
    tags.extend(names.variant_names.iter().map(|&(_, asset)| (asset, label_count)));
    tags.extend(numbered(&names.variant_values, label_count + 1).0);
    (Lists::new(strong.rows(), tags.iter().copied()), label_count)
}

/// The plan passes tags along edges. A reference to a variant's name is no edge, so labels cross those here.
fn labels_of_variants(
    strong: &Lists<AssetId>,
    names: &Names<AssetId>,
    labelled: &[(AssetId, u32)],
    label_count: u32,
) -> Vec<(AssetId, u32)> {
    let mut variants: foldhash::HashMap<&str, Vec<AssetId>> = Default::default();
    names.variant_names.iter().for_each(|(name, asset)| variants.entry(name).or_default().push(*asset));
    let late = names.late_strong.iter().filter_map(|(name, from)| Some((*from, variants.get(name.as_str())?)));
    let late = Lists::new(strong.rows(), late.flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to))));
    let mut found = Vec::new();
    if late.pairs().next().is_none() {
        return found;
    }
    let holders = Lists::new(label_count as usize, labelled.iter().map(|&(asset, label)| (label, asset)));
    let mut last_label = vec![None; strong.rows()];
    for label in 0..label_count {
        let enter = |asset: AssetId| last_label[asset.index()].replace(label) != Some(label);
        walk(holders.row(label).iter().copied(), enter, |asset| {
            found.extend(late.row(asset).iter().map(|&variant| (variant, label)));
            strong.row(asset).iter().chain(late.row(asset)).copied()
        });
    }
    found
}

/// Gives each distinct text a number from `first`. Returns each asset with its text's number, and the next free one.
fn numbered(pairs: &[(String, AssetId)], first: u32) -> (Vec<(AssetId, u32)>, u32) {
    let mut numbers = foldhash::HashMap::default();
    let tagged = pairs.iter().map(|(text, asset)| {
        let next = first + numbers.len() as u32;
        (*asset, *numbers.entry(text).or_insert(next))
    });
    (tagged.collect(), first + numbers.len() as u32)
}
