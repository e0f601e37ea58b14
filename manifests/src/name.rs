//! Asset names: paths from the project's folder, with forward slashes, in NFC, case kept.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::{Cause, limits};

/// In a browser the page composes names, and Unicode's tables would be a third of the module's download.
const HAS_TABLES: bool = cfg!(not(all(target_family = "wasm", target_os = "unknown")));

/// `text` in Unicode's composed form. macOS and some archivers hand out decomposed names.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if !HAS_TABLES || text.is_ascii() || is_nfc(text) { Cow::Borrowed(text) } else { Cow::Owned(text.nfc().collect()) }
}

/// The form in which names that differ only by letter case are equal. It depends on no locale.
pub fn fold_case(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    if !HAS_TABLES {
        #[cfg(all(feature = "host-case", target_family = "wasm"))]
        use crate::host_case::to_lowercase;
        #[cfg(not(all(feature = "host-case", target_family = "wasm")))]
        let to_lowercase = char::to_lowercase;
        return name.chars().flat_map(to_lowercase).map(|it| if it == 'ς' { 'σ' } else { it }).collect();
    }
    // By way of upper case, so that both sigmas, and `ß` and `ss`, meet.
    name.nfd().flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}

/// The asset name that a person means by `typed`, which may have backslashes or a leading `./`.
pub fn clean_name(typed: &str) -> String {
    nfc(typed).replace('\\', "/").trim_start_matches("./").to_owned()
}

/// Refuses a name that is past the limits, or that would not stay inside a folder that it is joined to.
pub fn check_name(name: &str) -> Result<(), Cause> {
    Cause::within(name.len() as u64, limits::NAME_LENGTH as u64, "bytes in a name")?;
    let (mut parts, has_null) = (0, name.as_bytes().contains(&0));
    for part in name.as_bytes().split(|&byte| byte == b'/') {
        let plain = !matches!(part, b"" | b"." | b"..") && !has_null;
        Cause::unless(plain, "an asset's name is not a plain relative path")?;
        parts += 1;
    }
    Cause::within(parts - 1, limits::FOLDER_DEPTH as u64, "nested folders")
}

/// Refuses a channel's name that would not be the same file on every server.
pub fn check_channel(name: &str) -> Result<(), String> {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_.".contains(&byte);
    if (1..=48).contains(&name.len()) && name.bytes().all(is_plain) && !name.starts_with('.') {
        return Ok(());
    }
    Err(format!("`{name}` cannot name a channel; use up to 48 lower-case letters, digits, `-`, `_` and inner `.`"))
}
