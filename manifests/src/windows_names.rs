//! The names that Windows cannot give a file.

/// Why Windows cannot hold a file at `path`, or would take it for another.
pub fn windows_objection(path: &str) -> Option<&'static str> {
    let is_reserved = |byte: u8| matches!(byte, ..b' ' | b'<' | b'>' | b':' | b'"' | b'\\' | b'|' | b'?' | b'*');
    if path.bytes().fold(false, |found, byte| found | is_reserved(byte)) {
        return Some("Windows does not allow one of its characters");
    }
    path.as_bytes().split(|&byte| byte == b'/').find_map(|part| match part {
        [.., b'.' | b' '] => Some("Windows drops a dot or space from the end of a name"),
        _ => is_device(part).then_some("Windows keeps that name for a device"),
    })
}

fn is_device(name: &[u8]) -> bool {
    let Some((start, rest)) = name.split_first_chunk::<3>() else { return false };
    let rest = || rest.split(|&byte| byte == b'.').next().unwrap_or_default().trim_ascii_end();
    match &start.map(|byte| byte.to_ascii_uppercase()) {
        b"CON" => [&b""[..], b"IN$", b"OUT$"].iter().any(|end| end.eq_ignore_ascii_case(rest())),
        b"PRN" | b"AUX" | b"NUL" => rest().is_empty(),
        // The superscripts 1, 2 and 3 count as digits.
        b"COM" | b"LPT" => matches!(rest(), [b'1'..=b'9'] | [0xc2, 0xb9 | 0xb2 | 0xb3]),
        _ => false,
    }
}
