//! The small text file that says which build an output folder holds now.

use bytes::Bytes;

use crate::bundle::file_name;
use crate::identity::Identity;
use crate::lines::add;
use crate::manifest::Check;
use crate::{Bundle, Cause, ContentKey, Hash, Manifest};

/// The pointer's path in an output folder.
pub const POINTER_FILE: &str = "current.baler";

const VERSION: u32 = 1;

/// Names a manifest, and how its bundles are compressed here.
#[derive(Debug, Clone, Eq)]
pub struct Pointer {
    /// The manifest's hash.
    pub manifest: Hash,
    /// Goes into each bundle's file name. Letters, digits and hyphens.
    pub encoding: String,
    /// What the build says about itself.
    pub identity: Identity,
}

/// Pointers are equal if they name the same files.
impl PartialEq for Pointer {
    fn eq(&self, other: &Self) -> bool {
        self.manifest == other.manifest && self.encoding == other.encoding
    }
}

impl Pointer {
    /// The most bytes in a pointer.
    pub const MAX_LEN: u64 = 4096;

    /// A pointer that says nothing about its build.
    pub fn new(manifest: Hash, encoding: impl Into<String>) -> Self {
        Self { manifest, encoding: encoding.into(), identity: Identity::default() }
    }

    /// Reads a pointer. Lines that a later release adds are ignored.
    pub fn parse(bytes: &[u8]) -> Result<Self, Cause> {
        let text = String::from_utf8_lossy(bytes);
        let mut lines = text.trim_start_matches('\u{feff}').lines().filter_map(|line| line.trim().split_once(' '));
        let version = lines.next().filter(|line| line.0 == "baler").and_then(|line| line.1.parse().ok());
        Cause::known_version(version.ok_or(Cause::NotA("pointer"))?, VERSION)?;
        let field = |key: &str| lines.clone().find(|line| line.0 == key).map(|line| line.1);
        let is_token = |text: &&str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        Ok(Self {
            encoding: field("encoding").filter(is_token).ok_or(Cause::Damaged("it names no encoding"))?.to_owned(),
            manifest: field("manifest").and_then(Hash::from_hex).ok_or(Cause::Damaged("it names no manifest"))?,
            identity: Identity::parse(&text),
        })
    }

    /// The pointer as it is stored. The hash is last, so that a truncated pointer does not parse.
    pub fn to_text(&self) -> String {
        let mut text = format!("baler {VERSION}\n");
        self.identity.write(&mut text);
        add(&mut text, "requires", Some(self.identity.requires).filter(|&version| version > 0));
        text + &format!("encoding {}\nmanifest {}\n", self.encoding, self.manifest)
    }

    /// As [`to_text`](Self::to_text), for a folder that is not meant to hold every bundle.
    pub fn to_partial_text(&self) -> String {
        self.to_text().replacen('\n', &format!("\n{}\n", super::PARTIAL), 1)
    }

    /// The manifest's path in the output folder.
    pub fn manifest_file(&self) -> String {
        format!("manifests/{}.manifest", self.manifest)
    }

    /// A bundle's path in the output folder.
    pub fn bundle_file(&self, bundle: Bundle<'_>) -> String {
        format!(
            "bundles/{}",
            file_name(bundle.name(), bundle.kind(), bundle.hash(), &self.encoding, bundle.manifest().codec())
        )
    }

    /// Checks that `bytes` hash to the manifest that this names.
    pub fn open_manifest(&self, bytes: Bytes, keys: &[ContentKey]) -> Result<Manifest, Cause> {
        self.expect(Manifest::parse(bytes, Check::Hash, keys)?)
    }

    /// Quicker, for a manifest from the same place as this pointer: it finds damage, but would not find a forgery.
    pub fn open_manifest_beside(&self, bytes: Bytes, keys: &[ContentKey]) -> Result<Manifest, Cause> {
        self.expect(Manifest::parse(bytes, Check::Crc, keys)?)
    }

    fn expect(&self, manifest: Manifest) -> Result<Manifest, Cause> {
        Cause::unless(manifest.hash() == self.manifest, "it is not the manifest that the pointer names")?;
        Ok(manifest)
    }
}
