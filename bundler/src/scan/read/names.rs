//! The strings that may name a file, in text of any syntax.

/// More than this before an extension is prose, and no name.
const MAX_NAME: usize = 240;
const MAX_EXTENSION: usize = 24;
/// A name is tried from this many of its last words.
const MAX_WORDS: usize = 8;
/// What stands between a package and a path in it.
const QUALIFIERS: [char; 2] = ['|', ':'];

/// No file's name holds these.
fn ends_name(c: char) -> bool {
    c.is_control() || matches!(c, '"' | '`' | '<' | '>' | '|' | '*' | '?' | ':' | '=' | '^' | '\u{fffd}')
}

/// A name may hold these, but they more often stand before it.
fn parts_words(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\'' | '(' | ')' | '[' | ']' | '{' | '}' | ',' | ';' | '!' | '#' | '&' | '@')
}

/// Each run of text that ends in an extension. It may start with words that are no part of the name: see [`readings`].
/// It may also start with a package's name: see [`qualified`].
pub fn file_names(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    memchr::memchr_iter(b'.', bytes).filter_map(move |dot| {
        let length = bytes[dot + 1..].iter().take(MAX_EXTENSION + 1).take_while(|byte| in_word(byte)).count();
        let (end, extension) = (dot + 1 + length, &bytes[dot + 1..dot + 1 + length]);
        let goes_on = matches!(&bytes[end..], [b'.' | b'/' | b'-', next, ..] if in_word(next));
        if length > MAX_EXTENSION || goes_on || !extension.iter().any(u8::is_ascii_alphabetic) {
            return None;
        }
        let before = &text[text.ceil_char_boundary(dot.saturating_sub(MAX_NAME))..dot];
        let stem = before.rsplit(ends_name).next()?.trim_start();
        // Two slashes start what follows a URL's scheme.
        let is_url = stem.starts_with("//") && before[..before.len() - stem.len()].ends_with(':');
        let package = before[..before.len() - stem.len()].strip_suffix(QUALIFIERS);
        let package = package.map_or(0, |it| 1 + it.bytes().rev().take_while(|it| in_word(it) || *it == b'-').count());
        (!stem.is_empty() && !is_url).then(|| &text[dot - stem.len() - package..end])
    })
}

/// Parts `mod|maps/a.map` or `mod:maps/a.map` into the package, which may be empty, and the rest.
pub fn qualified(run: &str) -> (&str, &str) {
    run.split_once(QUALIFIERS).unwrap_or(("", run))
}

/// Each word, and each whole value with spaces in it, for formats that leave extensions out.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let values = text.split(|c| ends_name(c) || matches!(c, '\'' | ',')).map(str::trim);
    let phrases = values.clone().filter(|value| value.contains(parts_words));
    let words = values.flat_map(|value| value.split(parts_words));
    phrases.chain(words).filter(|word| word.len() <= MAX_NAME && word.contains(char::is_alphabetic))
}

/// The names that a run of text may stand for, longest first: `play my song.ogg`, `my song.ogg`, `song.ogg`.
pub fn readings(run: &str) -> impl Iterator<Item = &str> {
    // The game fills in `%level%/` or `$DATA/`, so only what follows is known.
    let run = run.find('/').filter(|_| run.starts_with(['%', '$'])).map_or(run, |slash| &run[slash..]);
    let mut starts: Vec<usize> =
        run.rmatch_indices(parts_words).take(MAX_WORDS).map(|(at, it)| at + it.len()).collect();
    starts.push(0);
    starts.into_iter().rev().map(|start| &run[start..]).filter(|name| !name.starts_with(char::is_whitespace))
}
