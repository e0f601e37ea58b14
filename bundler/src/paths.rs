//! Paths as text. Nothing here touches the disk, so no reference can make a build read outside its project.

/// Stands for the number in the names of numbered files. No asset's name holds it.
pub(crate) const ANY_NUMBER: &str = "\u{1}";

/// The folder that holds `path`, which is empty for the project's own.
pub(crate) fn folder(path: &str) -> &str {
    &path[..last_slash(path).unwrap_or(0)]
}

pub(crate) fn file_name(path: &str) -> &str {
    &path[last_slash(path).map_or(0, |slash| slash + 1)..]
}

/// Every build asks this several times for each file, and `rfind` takes three times as long.
fn last_slash(path: &str) -> Option<usize> {
    memchr::memrchr(b'/', path.as_bytes())
}

/// What follows the last dot of the file's name.
pub(crate) fn extension(path: &str) -> &str {
    match path.bytes().rposition(|byte| matches!(byte, b'.' | b'/')) {
        Some(at) if path.as_bytes()[at] == b'.' => &path[at + 1..],
        _ => "",
    }
}

/// `path` without its last extension.
pub(crate) fn without_extension(path: &str) -> &str {
    path[..path.len() - extension(path).len()].strip_suffix('.').unwrap_or(path)
}

pub(crate) fn has_extension(path: &str, wanted: &str) -> bool {
    extension(path).eq_ignore_ascii_case(wanted)
}

/// The folders above `path`, nearest first, down to the project's own.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(folder(path)), |above| (!above.is_empty()).then(|| folder(above)))
}

/// `path`, and what follows each of its slashes.
pub(crate) fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |rest| Some(rest.split_once('/')?.1))
}

/// Whether `word` is 128 bits in hexadecimal, as a hash or a GUID is.
pub(crate) fn is_hash(word: &str) -> bool {
    word.len() == 32 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// `ui.bundle` for `ui_HASH.bundle`. `None` if `path` has no such hash.
pub(crate) fn without_hashes(path: &str) -> Option<String> {
    let (mut kept, mut has_hash) = (String::new(), false);
    for piece in path.split_inclusive(['_', '.', '/']) {
        let word = piece.trim_end_matches(['_', '.', '/']);
        if is_hash(word) {
            has_hash = true;
            let end = &piece[word.len()..];
            let follows_word = kept.ends_with('_');
            kept.truncate(kept.len() - usize::from(follows_word));
            kept.push_str(if follows_word || end != "_" { end } else { "" });
        } else {
            kept.push_str(piece);
        }
    }
    has_hash.then_some(kept)
}

/// Whether `path` is a dot file or lies in a dot folder.
pub(crate) fn is_hidden(path: &str) -> bool {
    path.starts_with('.') || path.contains("/.")
}

/// Writes `folder/relative` into `buffer`, without `.` and `..`. Gives nothing if that leaves the project.
pub(crate) fn join<'a>(folder: &str, relative: &str, buffer: &'a mut String) -> Option<&'a str> {
    buffer.clear();
    buffer.push_str(folder);
    for part in relative.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if buffer.is_empty() => return None,
            ".." => buffer.truncate(buffer.rfind('/').unwrap_or(0)),
            _ if buffer.is_empty() => buffer.push_str(part),
            _ => buffer.extend(["/", part]),
        }
    }
    Some(buffer)
}

/// Whether `written` starts at a disk's root, on any system.
pub(crate) fn is_absolute(written: &str) -> bool {
    matches!(written.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..])
        || has_scheme(written, "file:")
}

/// Whether `written` names something that is no file: inline data, a web address, a player's own folder.
pub(crate) fn is_url(written: &str) -> bool {
    let scheme = written.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
    (scheme > 1 && written[scheme..].starts_with("://") && !is_absolute(written)) || has_scheme(written, "data:")
}

fn has_scheme(written: &str, scheme: &str) -> bool {
    written.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
}
