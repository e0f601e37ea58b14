//! The signed text that says what a channel holds.

use super::lines::{lines, values};
use super::{Blob, Catalogue, Patch, PublicKey, SecretKey};
use crate::codec::Codec;
use crate::key_text::from_hex;
use crate::{Cause, ContentKey, Hash, KeyId};

/// Only an encrypted release has version 2, so that games which cannot decrypt it refuse it and no other.
const VERSION: u32 = 2;
const SIGNATURE: &str = "signature";

/// What is signed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Release {
    /// So that one channel's release cannot be served as another's.
    pub channel: String,
    /// Rises with each release of the channel.
    pub sequence: u64,
    /// Seconds since 1970.
    pub published: u64,
    /// When clients stop taking it, likewise.
    pub expires: Option<u64>,
    /// The least game version that can run it.
    pub requires: u64,
    /// The manifest's hash.
    pub manifest: Hash,
    /// Its [`Catalogue`].
    pub catalogue: Blob,
    /// The hash of the signed release before it.
    pub previous: Option<Hash>,
    /// If a rollback made it, the number of the release that came back.
    pub restores: Option<u64>,
    /// Whether its build needs a base beneath it.
    pub is_overlay: bool,
    /// The key that its content is encrypted with.
    pub content_key: Option<KeyId>,
    /// An earlier manifest's hash, and the [`Patch`] from it.
    pub patches: Vec<(Hash, Blob)>,
}

/// A release as it is stored, which is not yet trusted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignedRelease {
    body: String,
    signatures: Vec<[u8; 64]>,
    text: String,
}

/// A channel's path on a site.
pub fn channel_file(channel: &str) -> String {
    format!("channels/{channel}.release")
}

/// Refuses a name that would not be the same file on every server.
pub fn check_channel(name: &str) -> Result<(), String> {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_.".contains(&byte);
    if (1..=48).contains(&name.len()) && name.bytes().all(is_plain) && !name.starts_with('.') {
        return Ok(());
    }
    Err(format!("`{name}` cannot name a channel; use up to 48 lower-case letters, digits, `-`, `_` and inner `.`"))
}

impl Release {
    /// The most patches in one release.
    pub const MAX_PATCHES: usize = 32;

    /// What decodes its files, with the one of `keys` that it needs.
    pub fn codec(&self, keys: &[ContentKey]) -> Result<Codec, Cause> {
        Ok(Codec::default().with_key(self.content_key.map(|id| id.find(keys)).transpose()?))
    }

    /// The release as it is stored, with a signature by each key.
    pub fn sign(&self, keys: &[SecretKey]) -> String {
        let Self { channel, sequence, published, requires, manifest, catalogue, .. } = self;
        let version = self.content_key.map_or(1, |_| VERSION);
        let mut body = format!(
            "baler-release {version}\nchannel {channel}\nsequence {sequence}\npublished {published}\n\
             requires {requires}\nmanifest {manifest}\ncatalogue {} {}\n",
            catalogue.hash, catalogue.size
        );
        body.extend(self.expires.map(|time| format!("expires {time}\n")));
        body.extend(self.previous.map(|hash| format!("previous {hash}\n")));
        body.extend(self.restores.map(|sequence| format!("restores {sequence}\n")));
        body.extend(self.content_key.map(|id| format!("key {id}\n")));
        body.extend(self.is_overlay.then_some("content overlay\n"));
        body.extend(self.patches.iter().map(|(from, Blob { hash, size })| format!("patch {from} {hash} {size}\n")));
        let signatures: String =
            keys.iter().map(|key| format!("{SIGNATURE} {}\n", key.sign(body.as_bytes()))).collect();
        body + &signatures
    }

    fn parse(body: &str) -> Option<Self> {
        let value = |key| values(body, key).next();
        let number = |key| value(key)?.parse().ok();
        let blob = |text: &str, limit: u64| {
            let (hash, size) = text.split_once(' ')?;
            Some(Blob { hash: Hash::from_hex(hash)?, size: size.parse().ok().filter(|&size| size <= limit)? })
        };
        let patches = values(body, "patch").map(|text| {
            let (from, file) = text.split_once(' ')?;
            Some((Hash::from_hex(from)?, blob(file, Patch::MAX_LEN)?))
        });
        Some(Self {
            channel: value("channel").filter(|name| check_channel(name).is_ok())?.to_owned(),
            sequence: number("sequence")?,
            published: number("published")?,
            expires: if value("expires").is_some() { Some(number("expires")?) } else { None },
            requires: number("requires")?,
            manifest: Hash::from_hex(value("manifest")?)?,
            catalogue: blob(value("catalogue")?, Catalogue::MAX_LEN)?,
            previous: value("previous").and_then(Hash::from_hex),
            restores: number("restores"),
            is_overlay: value("content") == Some("overlay"),
            content_key: if value("key").is_some() { Some(KeyId::from_hex(value("key")?)?) } else { None },
            patches: patches.collect::<Option<_>>()?,
        })
    }
}

impl SignedRelease {
    /// The most bytes in one.
    pub const MAX_LEN: u64 = 16 << 10;
    /// The most signatures on one.
    pub const MAX_SIGNATURES: usize = 8;

    /// Parts the signatures from what they sign. Line ends do not count, because some hosts change them.
    pub fn parse(bytes: &[u8]) -> Result<Self, Cause> {
        Cause::within(bytes.len() as u64, Self::MAX_LEN, "bytes in a release")?;
        let text = str::from_utf8(bytes).map_err(|_| Cause::NotA("release"))?;
        let first = lines(text).next().and_then(|line| line.strip_prefix("baler-release "));
        first.ok_or(Cause::NotA("release"))?;
        let joined = |lines: &mut dyn Iterator<Item = &str>| lines.flat_map(|line| [line, "\n"]).collect();
        Ok(Self {
            body: joined(&mut lines(text).filter(|line| values(line, SIGNATURE).next().is_none())),
            signatures: values(text, SIGNATURE).filter_map(from_hex).take(Self::MAX_SIGNATURES).collect(),
            text: joined(&mut lines(text)),
        })
    }

    /// Whether `bytes` start as a release does, and end before a signature does.
    pub fn is_cut_off(bytes: &[u8]) -> bool {
        const START: &str = "baler-release ";
        let text = String::from_utf8_lossy(bytes);
        let (first, last) = (lines(&text).next().unwrap_or_default(), lines(&text).last().unwrap_or_default());
        (first.starts_with(START) || START.starts_with(first))
            && bytes.len() as u64 <= Self::MAX_LEN
            && values(last, SIGNATURE).all(|signature| signature.len() < 128)
    }

    /// Whether `key` has signed it.
    pub fn is_signed_by(&self, key: &PublicKey) -> bool {
        self.signatures.iter().any(|signature| key.has_signed(self.body.as_bytes(), signature))
    }

    /// How many signatures it has, good or not.
    pub fn signatures(&self) -> usize {
        self.signatures.len()
    }

    /// Its name in the history.
    pub fn hash(&self) -> Hash {
        Hash::of(self.text.as_bytes())
    }

    /// What it says, whoever signed it. Lines that a later Baler adds are ignored.
    pub fn claims(&self) -> Result<Release, Cause> {
        let version = values(&self.body, "baler-release").next().and_then(|version| version.parse().ok());
        Cause::known_version(version.unwrap_or(0), VERSION)?;
        Release::parse(&self.body).ok_or(Cause::Damaged("a field is missing or out of range"))
    }
}
