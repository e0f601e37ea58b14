//! Text of `KEY VALUE` lines.

use std::fmt::{Display, Write};

/// The lines that are not empty, without a byte order mark, line ends or the spaces around them.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.is_empty())
}

/// The value of each line that has `key`.
pub(crate) fn values<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    lines(text).filter_map(move |line| line.strip_prefix(key)?.strip_prefix(' '))
}

/// The value of the first line that has `key`.
pub(crate) fn value<'a>(text: &'a str, key: &'a str) -> Option<&'a str> {
    values(text, key).next()
}

/// Adds a line for each of `values`.
pub(crate) fn add(text: &mut String, key: &str, values: impl IntoIterator<Item = impl Display>) {
    values.into_iter().for_each(|value| _ = writeln!(text, "{key} {value}"));
}
