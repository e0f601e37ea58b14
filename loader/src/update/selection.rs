//! Which bundles of a release an install should hold.

use std::collections::BTreeSet;

use baler_manifest::{Asset, Manifest};

use super::Result;
use super::error::{Error, Reason};
use crate::runtime::Preferences;

/// What to download. An install remembers each selection, and keeps them all up to date.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Selection {
    /// `None` stands for every asset.
    labels: Vec<Option<String>>,
    variants: Vec<String>,
    forgets_earlier: bool,
}

impl Selection {
    /// Every asset.
    pub fn everything() -> Self {
        Self { labels: vec![None], variants: Vec::new(), forgets_earlier: false }
    }

    /// The assets with these labels, and all that loads with them. No labels select only the manifest.
    pub fn labels(labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: labels.into_iter().map(|label| Some(label.into())).collect(), ..Self::everything() }
    }

    /// Of each name's variants, only the one that [`Loader::set_variants`](crate::Loader::set_variants) would choose
    /// with these preferences. Without any, all variants are selected.
    ///
    /// A check fails, and lists the choices, if they match no value of an axis and some asset has no fallback.
    #[must_use]
    pub fn variants(self, preferences: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { variants: preferences.into_iter().map(Into::into).collect(), ..self }
    }

    /// Forgets earlier selections. What only they needed counts as cache from then on.
    #[must_use]
    pub fn only(self) -> Self {
        Self { forgets_earlier: true, ..self }
    }

    /// Whether it names anything that a release may lack.
    pub(super) fn names_anything(&self) -> bool {
        self.labels.iter().any(Option::is_some) || !self.variants.is_empty()
    }

    /// Refuses a label that the release lacks, and preferences that leave a whole axis without a choice.
    pub(super) fn check(&self, manifest: &Manifest) -> Result<()> {
        if let Some(unknown) = self.labels.iter().flatten().find(|label| manifest.labelled(label).len() == 0) {
            let known = manifest.labels().take(20).map(str::to_owned).collect();
            return Err(Error::new(unknown, Reason::UnknownLabel(known)));
        }
        if self.variants.is_empty() {
            return Ok(());
        }
        let preferences = Preferences::new(&self.variants);
        let values = |name| manifest.variants(name).flat_map(Asset::variant_values);
        let all: BTreeSet<(&str, &str)> = manifest.variant_names().flat_map(values).collect();
        // One line that was never translated is no mistake of the caller's, so an axis needs just one match.
        let is_unmatched = |axis: &str| !all.iter().any(|&pair| pair.0 == axis && preferences.lists(pair));
        let labels = self.labels.iter().map(Option::as_deref);
        let unchosen = walk(manifest, labels, &self.variants, |_| {});
        let Some((name, axis)) =
            unchosen.iter().find_map(|&name| Some((name, values(name).find(|it| is_unmatched(it.0))?.0)))
        else {
            return Ok(());
        };
        let choices = all.iter().filter(|pair| pair.0 == axis).map(|(axis, value)| format!("{axis}={value}")).collect();
        Err(Error::new(self.variants.join(","), Reason::NoVariant { name: name.to_owned(), choices }))
    }
}

/// All that has been selected: labels, each with its preferences.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct SavedSelection(BTreeSet<(Option<String>, Vec<String>)>);

impl SavedSelection {
    /// Each line is `all`, or `label` and a name, and then the preferences, all parted by tabs.
    pub fn parse(text: &str) -> Self {
        let entry = |line: &str| {
            let mut fields = line.split('\t').map(str::to_owned);
            let label = if fields.next()? == "all" { None } else { Some(fields.next()?) };
            Some((label, fields.collect()))
        };
        Self(text.lines().filter_map(entry).collect())
    }

    pub fn to_text(&self) -> String {
        let line = |(label, variants): &(Option<String>, Vec<String>)| {
            let first = label.as_ref().map_or("all".to_owned(), |label| format!("label\t{label}"));
            [&[first][..], variants].concat().join("\t") + "\n"
        };
        self.0.iter().map(line).collect()
    }

    pub fn and(&self, selection: &Selection) -> Result<Self> {
        let mut names = selection.labels.iter().flatten().chain(&selection.variants);
        if let Some(name) = names.find(|name| name.contains(char::is_control)) {
            return Err(Error::setting(name.escape_default(), "it has a control character"));
        }
        let mut saved = if selection.forgets_earlier { Self::default() } else { self.clone() };
        saved.0.extend(selection.labels.iter().map(|label| (label.clone(), selection.variants.clone())));
        Ok(saved)
    }

    pub fn is_everything(&self) -> bool {
        self.0.contains(&(None, Vec::new()))
    }

    /// Whether each bundle is wanted.
    pub fn bundles(&self, manifest: &Manifest) -> Vec<bool> {
        let mut wanted = vec![self.is_everything(); manifest.bundles().len()];
        if !self.is_everything() {
            for variants in self.0.iter().map(|entry| &entry.1).collect::<BTreeSet<_>>() {
                let labels = self.0.iter().filter(|entry| entry.1 == *variants).map(|entry| entry.0.as_deref());
                walk(manifest, labels, variants, |asset| wanted[asset.bundle().index()] = true);
            }
        }
        wanted
    }
}

/// Visits each asset that loading these labels would read. Returns the names on the way for which no variant fits.
fn walk<'a, 'm>(
    manifest: &'m Manifest,
    labels: impl Iterator<Item = Option<&'a str>>,
    variants: &[String],
    mut visit: impl FnMut(Asset<'m>),
) -> BTreeSet<&'m str> {
    let (preferences, mut unchosen) = (Preferences::new(variants), BTreeSet::new());
    let mut meanings = |name: &'m str| -> Vec<Asset<'m>> {
        let all = manifest.variants(name).chain(manifest.exact_asset(name));
        if variants.is_empty() {
            return all.collect();
        }
        let best = preferences.best(all, |asset| *asset);
        unchosen.extend(best.is_none().then_some(name));
        best.into_iter().collect()
    };
    let mut is_chosen = |asset: &Asset<'m>| {
        let asset = asset.owner().unwrap_or(*asset);
        variants.is_empty() || asset.variant_name().is_none_or(|name| meanings(name).contains(&asset))
    };
    let mut pending: Vec<Asset<'m>> = Vec::new();
    for label in labels {
        match label {
            Some(label) => pending.extend(manifest.labelled(label).filter(&mut is_chosen)),
            None => pending.extend(manifest.assets().filter(&mut is_chosen)),
        }
    }
    let mut is_seen = vec![false; manifest.assets().len()];
    while let Some(asset) = pending.pop() {
        if !std::mem::replace(&mut is_seen[asset.index()], true) {
            visit(asset);
            pending.extend(asset.dependencies().chain(asset.late_dependencies().flat_map(&mut meanings)));
        }
    }
    unchosen
}
