//! Chooses among the variants of one name.

use baler_manifest::Asset;

/// Values such as `pt-BR`, or pairs such as `quality=high`, best first.
#[derive(Debug, Clone, Default)]
pub(crate) struct Preferences(Vec<String>);

impl Preferences {
    pub fn new(values: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(values.into_iter().map(|value| value.as_ref().trim().to_owned()).collect())
    }

    /// The best of those `candidates` all of whose values are preferred. The earlier wins a tie.
    pub fn best<'a, T>(&self, candidates: impl Iterator<Item = T>, asset: impl Fn(&T) -> Asset<'a>) -> Option<T> {
        let fits = |it: &T| asset(it).variant_values().all(|pair| self.lists(pair));
        let beats = |next: &T, best: &T| self.meets(asset(next)).gt(self.meets(asset(best)));
        candidates.filter(fits).reduce(|best, next| if beats(&next, &best) { next } else { best })
    }

    /// Whether some preference means this axis and value.
    pub fn lists(&self, pair: (&str, &str)) -> bool {
        self.0.iter().any(|want| means(want, pair))
    }

    /// Whether `asset` has each preference in turn.
    fn meets(&self, asset: Asset<'_>) -> impl Iterator<Item = bool> {
        self.0.iter().map(move |want| asset.variant_values().any(|pair| means(want, pair)))
    }
}

fn means(preference: &str, (axis, value): (&str, &str)) -> bool {
    let (wanted_axis, wanted) = preference.split_once('=').unwrap_or((axis, preference));
    same(wanted_axis.trim(), axis) && same(wanted.trim(), value)
}

/// Systems spell one locale `pt-BR`, `pt_BR` and `pt-br`.
fn same(a: &str, b: &str) -> bool {
    let fold = |byte: u8| if byte == b'_' { b'-' } else { byte.to_ascii_lowercase() };
    a.bytes().map(fold).eq(b.bytes().map(fold))
}
