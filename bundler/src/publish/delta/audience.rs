//! Which players have an asset. A patch's parts follow these lines, so that no one fetches, or needs as a base, what
//! they have not selected.

use baler_manifest::format::closure;
use baler_manifest::{Asset, Bundle, Manifest};

/// The labels that need each bundle of one manifest.
pub(super) struct Audiences<'a>(Vec<Vec<&'a str>>);

/// Players who have selected everything, or one of these labels, and who take this variant.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Audience<'a> {
    variant: Vec<(&'a str, &'a str)>,
    /// Sorted.
    labels: &'a [&'a str],
}

impl<'a> Audiences<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        let needs = |bundle: Bundle<'a>| -> Vec<usize> {
            let variants = bundle.assets().flat_map(Asset::late_dependencies).flat_map(|name| manifest.variants(name));
            bundle.dependencies().chain(variants.map(Asset::bundle)).map(Bundle::index).collect()
        };
        let needs: Vec<Vec<usize>> = manifest.bundles().map(needs).collect();
        let mut labels = vec![Vec::new(); needs.len()];
        for label in manifest.labels() {
            let starts = manifest.labelled(label).map(|asset| asset.bundle().index());
            closure(starts, |bundle| needs[bundle].iter().copied())
                .into_iter()
                .for_each(|bundle| labels[bundle].push(label));
        }
        Self(labels)
    }

    pub fn of(&'a self, asset: Asset<'a>) -> Audience<'a> {
        Audience { variant: variant(asset), labels: &self.0[asset.bundle().index()] }
    }
}

impl Audience<'_> {
    /// Whether all of `other` are among these.
    pub fn includes(&self, other: &Audience<'_>) -> bool {
        (self.variant.is_empty() || self.variant == other.variant)
            && other.labels.iter().all(|label| self.labels.binary_search(label).is_ok())
    }
}

pub(super) fn variant(asset: Asset<'_>) -> Vec<(&str, &str)> {
    asset.owner().unwrap_or(asset).variant_values().collect()
}
