//! Old releases that a new content key does not protect.

use std::fmt;

use baler_manifest::site::Release;

/// Counts the releases on a site that are not encrypted with the content key that their channel has now.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exposure {
    /// How many are not encrypted at all.
    pub plain: usize,
    /// How many are encrypted with an earlier key.
    pub earlier_key: usize,
    /// The [`oldest_game`](super::Retention::oldest_game) with which a prune keeps none of them.
    pub oldest_game: u64,
}

impl Exposure {
    /// Adds those of one channel's `releases`, of which the newest is first.
    pub(super) fn add(&mut self, releases: &[Release]) {
        let Some(newest) = releases.first().filter(|newest| newest.content_key.is_some()) else { return };
        for release in releases.iter().filter(|release| release.content_key != newest.content_key) {
            *if release.content_key.is_some() { &mut self.earlier_key } else { &mut self.plain } += 1;
            self.oldest_game = self.oldest_game.max(newest.identity.requires);
        }
    }

    /// Whether there are any.
    pub fn exists(&self) -> bool {
        self.plain + self.earlier_key > 0
    }
}

impl fmt::Display for Exposure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [(self.plain, "not encrypted"), (self.earlier_key, "encrypted with an earlier key")];
        let clause = |(count, kind): (usize, &str)| match count {
            0 => None,
            1 => Some(format!("1 older release that is {kind}")),
            _ => Some(format!("{count} older releases that are {kind}")),
        };
        write!(
            f,
            "the site still holds {}. Once all players have the new release, delete that content with `baler prune SITE \
             --keep 1 --oldest-game {}`, and purge any CDN",
            kinds.into_iter().filter_map(clause).collect::<Vec<_>>().join(" and "),
            self.oldest_game
        )
    }
}
