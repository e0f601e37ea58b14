//! Text of `KEY VALUE` lines.

/// The lines that are not empty, without a byte order mark, line ends or the spaces around them.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.is_empty())
}

/// The value of each line that has `key`.
pub(super) fn values<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    lines(text).filter_map(move |line| line.strip_prefix(key)?.strip_prefix(' '))
}
