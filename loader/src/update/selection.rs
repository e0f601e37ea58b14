//! The labels and variants that a game selects for download.

/// What to download. An install remembers each selection, and keeps them all up to date.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Selection {
    /// `None` stands for every asset.
    pub(super) labels: Vec<Option<String>>,
    pub(super) variants: Vec<String>,
    pub(super) forgets_earlier: bool,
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
}
