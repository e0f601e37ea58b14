//! Lines two builds up by name. One pass over both does it, where a search for each name would miss the CPU's cache.

use std::cmp::Ordering;

use baler_manifest::{Asset, Manifest};

/// What the old build and the new one have under one name. At least one has something.
pub(crate) type Pair<T> = (Option<T>, Option<T>);

/// Sorted by path.
pub(crate) fn assets<'a>(old: &'a Manifest, new: &'a Manifest) -> impl Iterator<Item = Pair<Asset<'a>>> {
    by_name(old.assets(), new.assets(), Asset::path)
}

/// Both lists are sorted by `name`.
pub(crate) fn by_name<'a, T: Copy>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
    name: fn(T) -> &'a str,
) -> impl Iterator<Item = Pair<T>> {
    let (mut old, mut new) = (old.peekable(), new.peekable());
    std::iter::from_fn(move || {
        let order = match (old.peek(), new.peek()) {
            (Some(&was), Some(&now)) => name(was).cmp(name(now)),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => return None,
        };
        Some((old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge())))
    })
}
