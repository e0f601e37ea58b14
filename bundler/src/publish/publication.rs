//! What a publisher asks for, and what came of it.

use std::time::Duration;

use baler_manifest::ContentKey;
use baler_manifest::site::{Release, ReleaseInfo, SecretKey};

use super::changes::Changes;

/// Where a release goes, who signs it, and on what terms.
#[derive(Debug, Clone)]
#[must_use]
pub struct Publication {
    pub(super) keys: Vec<SecretKey>,
    pub(super) content_keys: Vec<ContentKey>,
    pub(super) channel: String,
    pub(super) requires: Option<u64>,
    /// The outer `None` is that of the last release, and the inner one is for ever.
    pub(super) lifetime: Option<Option<Duration>>,
    pub(super) patches: usize,
    pub(super) least_sequence: u64,
    pub(super) repairs: bool,
    pub(super) replaces: bool,
}

/// A channel's newest release, after publishing.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Published {
    /// The release.
    pub release: ReleaseInfo,
    /// False if the channel held just this already.
    pub is_new: bool,
    /// How many files the site lacked or, in a repair, was given again.
    pub files_uploaded: usize,
    /// Their size.
    pub bytes_uploaded: u64,
    /// The patches that were made, from the newest release back.
    pub patches: Vec<PatchInfo>,
    /// What the publisher should know, such as why a patch could not be made.
    pub warnings: Vec<String>,
}

/// What publishing would do.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Preview {
    /// The channel's newest release afterwards.
    pub release: ReleaseInfo,
    /// False if the channel holds just this already.
    pub is_new: bool,
    /// How its assets differ from those that the channel has now.
    pub changes: Changes,
    /// How many files the site lacks, not counting patches.
    pub files_to_upload: usize,
    /// Their size.
    pub bytes_to_upload: u64,
    /// Why it would be refused without [`Publication::replace`].
    pub refusal: Option<String>,
    /// As in [`Published`].
    pub warnings: Vec<String>,
}

/// A patch to a new release.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct PatchInfo {
    /// The sequence number of the release that it starts from.
    pub from: u64,
    /// The bytes that a player with all of that release downloads of it.
    pub size: u64,
}

impl Publication {
    /// A release of the channel `stable`, signed with `key`.
    pub fn new(key: SecretKey) -> Self {
        Self::unsigned().also_sign_with(key)
    }

    /// For a preview, which needs no key.
    pub(crate) fn unsigned() -> Self {
        Self {
            keys: Vec::new(),
            content_keys: Vec::new(),
            channel: "stable".to_owned(),
            requires: None,
            lifetime: None,
            patches: 3,
            least_sequence: 1,
            repairs: false,
            replaces: false,
        }
    }

    /// The channel to publish to.
    pub fn channel(self, channel: impl Into<String>) -> Self {
        Self { channel: channel.into(), ..self }
    }

    /// Signs with another key too, for as long as some games know only one of them. There may be 8 in all.
    pub fn also_sign_with(mut self, key: SecretKey) -> Self {
        if self.keys.iter().all(|known| known.public_key() != key.public_key()) {
            self.keys.push(key);
        }
        self
    }

    /// Adds a key that the build, or the channel's releases, may be encrypted with.
    pub fn content_key(mut self, key: ContentKey) -> Self {
        self.content_keys.push(key);
        self
    }

    /// The least game version that can run it. Without this it is that of the channel's last release, or what this
    /// build requires in another channel if that is more. A rollback restores that of the release that comes back.
    /// Other content must state it while a kept release requires more than the last does.
    pub fn requires(self, game_version: u64) -> Self {
        Self { requires: Some(game_version), ..self }
    }

    /// How long clients will take it. Publish again before then; installed releases run on regardless.
    /// Without this it is as long as the channel's last release was valid for.
    pub fn valid_for(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(Some(lifetime)), ..self }
    }

    /// Makes it valid for ever, even if the channel's last release had an end.
    pub fn never_expire(self) -> Self {
        Self { lifetime: Some(None), ..self }
    }

    /// Allows an empty build, an overlay in place of a whole game, a build that keeps under half of the assets, and a
    /// build in the clear in place of an encrypted one.
    pub fn replace(self, replace: bool) -> Self {
        Self { replaces: replace, ..self }
    }

    /// How many recent releases get a patch, up to 32. The default is 3.
    pub fn patches(self, count: usize) -> Self {
        Self { patches: count.min(Release::MAX_PATCHES), ..self }
    }

    /// Numbers it `sequence` or higher, for a site that replaces one which players have updated from.
    pub fn least_sequence(self, sequence: u64) -> Self {
        Self { least_sequence: sequence.max(1), ..self }
    }

    /// Uploads the release's files even if the site has them, to mend any that are damaged. A rollback ignores this.
    pub fn repair(self, repair: bool) -> Self {
        Self { repairs: repair, ..self }
    }
}
