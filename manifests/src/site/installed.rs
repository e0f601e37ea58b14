//! The pointer of a folder that the updater keeps.

use std::collections::BTreeMap;

use crate::Hash;
use crate::folder::{PARTIAL, Pointer};
use crate::lines::{lines, values};

/// An output folder's pointer, with more lines. One rename changes them all together.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Installed {
    /// The release's manifest.
    pub pointer: Pointer,
    /// The highest sequence number that was installed from each channel.
    pub sequences: BTreeMap<String, u64>,
    /// The least game version that can run the release.
    pub requires: u64,
    /// The manifest of the build that shipped with the game, whose bundles this folder does not repeat.
    pub shipped: Option<Hash>,
    /// Whether some bundles are not meant to be in the folder.
    pub is_partial: bool,
}

impl Installed {
    /// How many channels fit in a pointer.
    pub const MAX_CHANNELS: usize = 40;

    /// In place of [`shipped`](Self::shipped): the game is to start on the build that shipped, and not on this release.
    pub const GIVEN_UP: Hash = Hash::from_bytes([0; 16]);

    /// The pointer to a release in an install. Its bundles may mix frames from the site with frames made here.
    pub fn pointer_to(manifest: Hash) -> Pointer {
        Pointer::new(manifest, "installed1")
    }

    /// `None` if `bytes` are no pointer.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(bytes);
        let value = |key| values(&text, key).next();
        let sequences = values(&text, "sequence").filter_map(|line| {
            let (channel, sequence) = line.split_once(' ')?;
            Some((channel.to_owned(), sequence.parse().ok()?))
        });
        Some(Self {
            pointer: Pointer::parse(text.as_bytes()).ok()?,
            sequences: sequences.collect(),
            requires: value("requires").and_then(|number| number.parse().ok()).unwrap_or(0),
            shipped: value("shipped").and_then(Hash::from_hex),
            is_partial: lines(&text).any(|line| line == PARTIAL),
        })
    }

    /// The pointer as it is stored.
    pub fn to_text(&self) -> String {
        let mut more: String =
            self.sequences.iter().map(|(name, number)| format!("sequence {name} {number}\n")).collect();
        more += &format!("requires {}\n{}\n", self.requires, if self.is_partial { PARTIAL } else { "bundles all" });
        more.extend(self.shipped.map(|hash| format!("shipped {hash}\n")));
        self.pointer.to_text().replacen('\n', &format!("\n{more}"), 1)
    }
}
