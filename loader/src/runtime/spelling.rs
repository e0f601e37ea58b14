//! The spellings of one name that a game may use.

use baler_manifest::format::clean_name;
use baler_manifest::{fold_case, nfc};

/// The path that `typed` leads to from the project's folder, without `.`, `..` or spare slashes. `None` if it leaves
/// that folder.
pub(super) fn plain_path(typed: &str) -> Option<String> {
    let mut path = String::new();
    for part in clean_name(typed).split('/') {
        match part {
            "" | "." => {}
            ".." => while path.pop()? != '/' && !path.is_empty() {},
            _ => {
                if !path.is_empty() {
                    path.push('/');
                }
                path.push_str(part);
            }
        }
    }
    Some(path)
}

/// Equal for all spellings of one name.
pub(crate) fn folded(name: &str) -> String {
    fold_case(&plain_path(name).unwrap_or_else(|| nfc(name).into_owned()))
}

/// The one of `names` that `typed` is a spelling of, if there is only one.
pub(super) fn only_match<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = folded(typed);
    let mut matches = names.filter(|name| folded(name) == wanted);
    matches.next().filter(|&first| matches.all(|other| other == first))
}

/// Which reading of a reference comes first, where it could be from the project's folder or from the referrer's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Prefer {
    Project,
    Referrer,
}

/// The names that `reference` may stand for in the file at `referrer`, best first.
pub(crate) fn readings(referrer: &str, reference: &str, prefer: Prefer) -> Vec<String> {
    let mut names = Vec::new();
    for reference in [reference.to_owned()].into_iter().chain(percent_decoded(reference)) {
        let is_relative = match reference.split(['/', '\\']).next() {
            Some("") => false,
            Some("." | "..") => true,
            _ => prefer == Prefer::Referrer,
        };
        let beside = format!("{referrer}/../{reference}");
        let in_project = reference.strip_prefix("res://").map(str::to_owned);
        names.extend(if is_relative { [beside, reference] } else { [reference, beside] });
        names.extend(in_project);
    }
    names
}

/// glTF and web formats write a space as `%20`. `None` if `text` has no such escapes.
fn percent_decoded(text: &str) -> Option<String> {
    let (start, rest) = text.split_once('%')?;
    let mut bytes = start.as_bytes().to_vec();
    for part in rest.split('%') {
        let (digits, plain) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(plain.bytes());
    }
    String::from_utf8(bytes).ok()
}
