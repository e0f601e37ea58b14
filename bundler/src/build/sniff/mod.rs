//! Tells from a file's bytes that it is not what it seems: a secret, a Git LFS pointer, or something that Baler wrote.

mod credentials;
mod digest;

pub(crate) use digest::{Digest, Digester};
use serde::{Deserialize, Serialize};

use crate::secret_key;

/// A file up to this size is judged whole. Keys, keystores and LFS pointers are smaller.
pub(super) const WHOLE_SIZE: u64 = 16 << 10;
/// A larger one is judged by this much of its start.
pub(super) const HEAD_SIZE: usize = 1024;

/// Single files, bundles, manifests, catalogues, patches and encrypted records.
const BALER_MAGICS: [&[u8]; 6] = [b"BALERONE", b"BALERBUN", b"BALERMAN", b"BALERCAT", b"BALERPAT", b"BALERENC"];

/// What a file's content shows it to be.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ContentKind {
    #[default]
    Asset,
    LfsPointer,
    /// A secret key of Baler's, and nothing else.
    SecretKey,
    /// Some other private key, a keystore, or a dotenv file.
    Credential,
    BalerOutput,
}

/// Whether a file is an asset whatever its start holds, which spares most large files of a game a second opening.
pub(super) fn is_large_media(name: &str, size: u64) -> bool {
    const MEDIA: [&str; 12] = ["png", "jpg", "ogg", "wav", "webp", "jpeg", "mp3", "flac", "opus", "dds", "ktx2", "tga"];
    size > WHOLE_SIZE && MEDIA.contains(&crate::scan::paths::extension(name))
}

/// `start` is the file's first bytes: all of them up to [`WHOLE_SIZE`], or else at least [`HEAD_SIZE`].
pub(super) fn content_kind(name: &str, size: u64, start: &[u8]) -> ContentKind {
    if is_large_media(name, size) {
        return ContentKind::Asset;
    }
    // The result must not depend on how much the caller happened to read.
    let start = if size <= WHOLE_SIZE { start } else { &start[..HEAD_SIZE] };
    if start.starts_with(b"version https://git-lfs.github.com/") && size <= 1024 {
        ContentKind::LfsPointer
    } else if size <= WHOLE_SIZE && secret_key::is_only_key(start) {
        ContentKind::SecretKey
    } else if is_baler_output(start) {
        ContentKind::BalerOutput
    } else if credentials::is_credential(name, start) {
        ContentKind::Credential
    } else {
        ContentKind::Asset
    }
}

fn is_baler_output(start: &[u8]) -> bool {
    let is_report = || {
        start.starts_with(b"<!doctype html>") && memchr::memmem::find(start, b"<title>Baler report</title>").is_some()
    };
    // A format's version follows its magic, so text that starts with the same letters is not taken for it.
    let is_stored = || BALER_MAGICS.iter().any(|magic| start.starts_with(magic)) && start.get(11) == Some(&0);
    is_stored() || is_report() || start.starts_with(br#"{"baler_trace":"#)
}
