//! Finds what a typed name means, or else the names nearest to it.

use baler_manifest::format::clean_name;
use baler_manifest::{Asset, Bundle, Manifest, fold_case};
use strsim::normalized_damerau_levenshtein as likeness;

use super::file_name;
use super::links::Node;

const MOST_SUGGESTIONS: usize = 3;
/// Whole paths are compared for only this many of the names whose files are most alike.
const SHORTLIST: usize = 200;
/// Comparing costs the product of two lengths, so only this many letters are compared.
const LONGEST_COMPARED: usize = 128;

#[derive(Debug, thiserror::Error)]
#[error("the build has no {noun} `{name}`{}", self.suggestion())]
pub(crate) struct Unknown {
    noun: &'static str,
    name: String,
    nearest: Vec<String>,
}

/// The asset that a loader would find by `name`.
pub(crate) fn loadable<'a>(manifest: &'a Manifest, name: &str) -> Result<Asset<'a>, Unknown> {
    manifest.asset(name).ok_or_else(|| no_asset(manifest, name))
}

/// Like [`loadable`], but the end of a path or an address will do if only one asset has it.
pub(crate) fn asset<'a>(manifest: &'a Manifest, name: &str) -> Result<Asset<'a>, Unknown> {
    manifest.asset(name).or_else(|| by_ending(manifest, name)).ok_or_else(|| no_asset(manifest, name))
}

/// An asset, or else a bundle. If `wants_bundle`, a bundle, or else the bundle of an asset.
pub(crate) fn node<'a>(manifest: &'a Manifest, name: &str, wants_bundle: bool) -> Result<Node<'a>, Unknown> {
    let bundle = || manifest.bundle(name).or_else(|| manifest.bundle(&clean_name(name))).map(Node::Bundle);
    let bundles = manifest.bundles().map(Bundle::name);
    if wants_bundle {
        let holder = || Some(Node::Bundle(manifest.asset(name).or_else(|| by_ending(manifest, name))?.bundle()));
        return bundle().or_else(holder).ok_or_else(|| Unknown::among("bundle", name, bundles));
    }
    let found = manifest.asset(name).map(Node::Asset).or_else(bundle);
    found.or_else(|| by_ending(manifest, name).map(Node::Asset)).ok_or_else(|| match no_asset(manifest, name) {
        unknown if unknown.nearest.is_empty() => Unknown::among("asset or bundle", name, bundles),
        unknown => Unknown { noun: "asset or bundle", ..unknown },
    })
}

pub(crate) fn label<'a>(manifest: &'a Manifest, name: &str) -> Result<&'a str, Unknown> {
    manifest.labels().find(|&label| label == name).ok_or_else(|| Unknown::among("label", name, manifest.labels()))
}

fn no_asset(manifest: &Manifest, name: &str) -> Unknown {
    let variants: Vec<String> = manifest.variants(&clean_name(name)).map(|asset| asset.path().to_owned()).collect();
    if !variants.is_empty() {
        return Unknown { noun: "single asset for the variants' name", name: name.to_owned(), nearest: variants };
    }
    among_assets([manifest], name)
}

pub(crate) fn among_assets<'a>(manifests: impl IntoIterator<Item = &'a Manifest>, name: &str) -> Unknown {
    let assets = manifests.into_iter().flat_map(Manifest::assets);
    let names = assets.flat_map(|asset| asset.addresses().chain([asset.path()]));
    Unknown::among("asset", name, names)
}

fn by_ending<'a>(manifest: &'a Manifest, name: &str) -> Option<Asset<'a>> {
    let ending = format!("/{}", fold_case(&clean_name(name.trim_start_matches("res://"))));
    let ends_so = |path: String| path.ends_with(&ending) || path == ending[1..];
    let mut found =
        manifest.assets().filter(|asset| asset.addresses().chain([asset.path()]).map(fold_case).any(ends_so));
    found.next().filter(|_| found.next().is_none())
}

impl Unknown {
    /// The end of a message, which is empty if no name is near.
    pub fn suggestion(&self) -> String {
        if self.nearest.is_empty() { String::new() } else { format!("; did you mean `{}`?", self.nearest.join("`, `")) }
    }

    fn among<'a>(noun: &'static str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let typed = comparable(&clean_name(name));
        let mut scored: Vec<(f64, &str)> =
            known.map(|known| (file_likeness(file_name(&typed), &comparable(file_name(known))), known)).collect();
        let best_first = |a: &(f64, &str), b: &(f64, &str)| b.0.total_cmp(&a.0);
        scored.retain(|(score, _)| *score >= 0.5);
        scored.sort_by(best_first);
        // Names as good as the last on the list stay on it: many folders may hold a file of one name.
        let least = scored.get(SHORTLIST).map_or(0.0, |last| last.0);
        scored.retain(|(score, _)| *score >= least);
        scored.iter_mut().for_each(|(score, known)| *score += likeness(&typed, &comparable(known)) / 2.0);
        scored.sort_by(best_first);
        let near = scored.iter().take(MOST_SUGGESTIONS).take_while(|(score, _)| *score > scored[0].0 - 0.2);
        Self { noun, name: name.to_owned(), nearest: near.map(|(_, known)| (*known).to_owned()).collect() }
    }
}

fn comparable(name: &str) -> String {
    let start = name.char_indices().rev().nth(LONGEST_COMPARED).map_or(0, |(start, _)| start);
    fold_case(&name[start..])
}

/// From 0 to 1. A part of a name, such as its stem, is near it too.
fn file_likeness(typed: &str, known: &str) -> f64 {
    let as_part = if typed.len() >= 3 && known.contains(typed) { 0.6 } else { 0.0 };
    let stem = known.rsplit_once('.').filter(|_| !typed.contains('.')).map_or(known, |(stem, _)| stem);
    likeness(typed, stem).max(as_part)
}
