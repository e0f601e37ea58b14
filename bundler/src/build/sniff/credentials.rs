//! Recognises other programs' private keys, keystores and dotenv files by their content.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::scan::paths::extension;

/// In the first line of PEM, OpenSSH and PGP keys, also inside a JSON string.
static ARMOUR: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("PRIVATE KEY"));
static AGE_KEY: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("AGE-SECRET-KEY-1"));
/// A Java keystore of either kind, KeePass, and PuTTY.
const MAGICS: [&[u8]; 4] =
    [b"\xfe\xed\xfe\xed\0\0\0", b"\xce\xce\xce\xce\0\0\0", b"\x03\xd9\xa2\x9a", b"PuTTY-User-Key"];

/// `start` is the whole of a small file, or the start of a large one.
pub(super) fn is_credential(name: &str, start: &[u8]) -> bool {
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(start) {
        return is_plain_credential(name, encoding.decode(start).0.as_bytes());
    }
    is_plain_credential(name, start)
}

fn is_plain_credential(name: &str, bytes: &[u8]) -> bool {
    // These extensions name asset formats too.
    let is = |wanted: &str| extension(name).eq_ignore_ascii_case(wanted);
    MAGICS.iter().any(|magic| bytes.starts_with(magic))
        || holds_armoured_key(bytes)
        || ["key", "der", "p8", "pk8", "pfx"].into_iter().any(is) && is_der_key(bytes)
        || is("key") && is_token(bytes.trim_ascii())
        || is("env") && is_dotenv(bytes)
}

/// A body must follow the marker, or a script that only handles keys would be taken for one.
fn holds_armoured_key(bytes: &[u8]) -> bool {
    let has_body =
        |at: usize| bytes[at..bytes.len().min(at + 256)].split(|byte| !is_base64(byte)).any(|it| it.len() >= 40);
    let is_armour = |&at: &usize| {
        let after = &bytes[at + ARMOUR.needle().len()..];
        after.starts_with(b"----") || after.starts_with(b" BLOCK-----")
    };
    ARMOUR.find_iter(bytes).filter(is_armour).chain(AGE_KEY.find_iter(bytes)).any(has_body)
}

/// PKCS #1, #8 and #12 and EC keys are a sequence that starts with a small version number. Certificates are not.
fn is_der_key(bytes: &[u8]) -> bool {
    let [0x30, length, rest @ ..] = bytes else { return false };
    let length_bytes = if *length > 0x80 { usize::from(length - 0x80) } else { 0 };
    matches!(rest.get(length_bytes..), Some([0x02, 0x01, 0..=3, ..]))
}

/// One long word of hex or base64, as an API key or an encryption key is saved.
fn is_token(bytes: &[u8]) -> bool {
    (32..=512).contains(&bytes.len()) && bytes.iter().all(|byte| is_base64(byte) || b"-_.".contains(byte))
}

/// Text in which some line sets a variable in capitals, or one that is named like a secret.
fn is_dotenv(bytes: &[u8]) -> bool {
    let sets_variable = |line: &str| {
        let name = line.trim().trim_start_matches("export ").split_once('=').map_or("", |(name, _)| name.trim());
        let is_secret = || ["password", "secret", "token", "api_key"].iter().any(|it| name.to_lowercase().contains(it));
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && (name == name.to_ascii_uppercase() || is_secret())
    };
    !bytes.contains(&0) && String::from_utf8_lossy(bytes).lines().any(sets_variable)
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(byte)
}
