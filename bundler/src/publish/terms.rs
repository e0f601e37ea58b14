//! Works out the terms that a publisher did not state, so that none is lost from one release to the next.

use std::time::Duration;

use baler_manifest::Hash;
use baler_manifest::site::{Release, channel_file};

use super::history::Entry;
use super::publication::Publication;
use super::store::SiteStore;
use crate::error::Error;

pub(super) struct Terms {
    pub requires: u64,
    pub lifetime: Option<Duration>,
}

/// `requires` is the version that was stated, if any, for the build with `manifest`.
pub(super) fn settle(
    site: &SiteStore,
    publication: &Publication,
    (manifest, requires): (Hash, Option<u64>),
    head: Option<&Entry>,
    warnings: &mut Vec<String>,
) -> Result<Terms, Error> {
    let last = head.map(|head| &head.release);
    let is_same = last.is_some_and(|last| last.manifest == manifest);
    let is_stated = requires.is_some() && publication.lifetime.is_some();
    let elsewhere = if is_same || is_stated { None } else { find_elsewhere(site, publication, manifest, warnings)? };

    let lifetime = publication.lifetime.unwrap_or_else(|| last.or(elsewhere.as_ref()).and_then(lifetime_of));
    if let Some(other) = elsewhere.as_ref().filter(|it| it.expires.is_some() && publication.lifetime.is_none())
        && lifetime.is_none()
    {
        warnings.push(format!("this build expires in `{}`, but this channel's releases never do", other.channel));
    }
    let inherited = last.into_iter().chain(&elsewhere).map(|release| release.requires).max().unwrap_or(0);
    if let Some(head) = head.filter(|_| requires.is_none() && !is_same) {
        check_unambiguous(site, head, inherited, warnings)?;
    }
    Ok(Terms { requires: requires.unwrap_or(inherited), lifetime })
}

fn lifetime_of(release: &Release) -> Option<Duration> {
    Some(Duration::from_secs(release.expires?.saturating_sub(release.published)))
}

/// Of the other channels' latest releases of this build, the one that requires the most.
fn find_elsewhere(
    site: &SiteStore,
    publication: &Publication,
    manifest: Hash,
    warnings: &mut Vec<String>,
) -> Result<Option<Release>, Error> {
    let mut found = Vec::new();
    for channel in site.channels()?.iter().filter(|&channel| *channel != publication.channel) {
        let is_match = |entry: &Result<Entry, Error>| entry.as_ref().map_or(true, |it| it.release.manifest == manifest);
        match site.newest(channel).and_then(|newest| site.records(newest).find(is_match).transpose()) {
            Ok(entry) => found.extend(entry.map(|entry| entry.release)),
            // A store that fails to answer may well hold the terms.
            Err(error @ Error::Remote(_)) => return Err(error),
            Err(error) => warnings.push(format!("what this build requires in `{channel}` is unknown: {error}")),
        }
    }
    Ok(found.into_iter().max_by_key(|release| release.requires))
}

/// After a rollback, new content may follow on from either release, and a guess that is too low would give it to games
/// that cannot run it.
fn check_unambiguous(site: &SiteStore, head: &Entry, requires: u64, warnings: &mut Vec<String>) -> Result<(), Error> {
    let Release { channel, sequence, requires: last, .. } = &head.release;
    for entry in site.history(head.clone()) {
        match entry {
            Ok(Entry { release: Release { sequence: earlier, requires: more, .. }, .. }) if more > requires => {
                let why = format!(
                    "release {earlier} required game version {more}, but the newest, {sequence}, requires {last}; say \
                     which this build needs, with `--requires {more}` or `--requires {requires}`"
                );
                return Err(site.fault(&channel_file(channel), why));
            }
            Ok(_) => {}
            Err(error) => warnings.push(format!(
                "it requires game version {requires}, and earlier releases may have required more: {error}"
            )),
        }
    }
    Ok(())
}
