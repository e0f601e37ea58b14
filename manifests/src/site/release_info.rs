//! A release as games and publishers see it.

use std::time::{Duration, SystemTime};

use super::{Release, Share};
use crate::Hash;

/// A signed release.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReleaseInfo {
    /// The channel that it is in.
    pub channel: String,
    /// Its number, which rises with each release of the channel, rollbacks included.
    pub sequence: u64,
    /// The least game version that can run it.
    pub requires: u64,
    /// Its manifest's hash.
    pub manifest: Hash,
    /// When it was published.
    pub published: SystemTime,
    /// When clients stop taking it.
    pub expires: Option<SystemTime>,
    /// Its version name, from `publish --name`.
    pub name: Option<String>,
    /// Its release notes, from `publish --notes`.
    pub notes: Option<String>,
    /// The commit that it was built from.
    pub commit: Option<String>,
    /// Its game's name.
    pub game: Option<String>,
    /// The target that it was built for.
    pub target: Option<String>,
    /// What it needs of the executable, such as a Godot game's engine and native libraries.
    pub runtime: Option<String>,
    /// For a publisher: who is offered it, if it is staged.
    pub rollout: Option<Share>,
}

impl From<&Release> for ReleaseInfo {
    fn from(release: &Release) -> Self {
        let &Release { ref channel, ref identity, sequence, manifest, published, expires, .. } = release;
        // The year 9999, which every system's clock can hold.
        let time = |seconds: u64| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.min(253_402_300_799));
        Self {
            channel: channel.clone(),
            sequence,
            requires: identity.requires,
            manifest,
            published: time(published),
            expires: expires.map(time),
            name: release.name.clone(),
            notes: release.notes.clone(),
            commit: identity.commit.clone(),
            game: identity.game.clone(),
            target: identity.target.clone(),
            runtime: identity.runtime.clone(),
            rollout: None,
        }
    }
}
