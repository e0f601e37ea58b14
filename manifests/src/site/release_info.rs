//! A release as games and publishers see it.

use std::time::{Duration, SystemTime};

use super::Release;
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
}

impl From<&Release> for ReleaseInfo {
    fn from(release: &Release) -> Self {
        let &Release { ref channel, sequence, requires, manifest, published, expires, .. } = release;
        // The year 9999, which every system's clock can hold.
        let time = |seconds: u64| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.min(253_402_300_799));
        let (published, expires) = (time(published), expires.map(time));
        Self { channel: channel.clone(), sequence, requires, manifest, published, expires }
    }
}
