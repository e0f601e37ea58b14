//! Finds a build that would undo earlier releases although its date is newer, such as a fix on top of an old tag.

use std::path::Path;

use baler_manifest::Manifest;

use super::changes::Changes;
use super::situation::{Situation, unless_damaged};
use crate::error::Error;
use crate::git;

/// How many earlier releases a build is compared with.
const DEPTH: usize = 3;
/// Where Git cannot tell, fewer assets than this that go back are taken for an edit that was reverted on purpose.
const LEAST_UNDONE: usize = 3;

/// An earlier release that the candidate is more like than it is like the channel's newest.
pub(super) struct Fork {
    pub sequence: u64,
    /// Whether Git confirms that the newest release's commit is not in the candidate's history.
    pub is_certain: bool,
}

/// `changes` are those from the channel's newest release.
pub(super) fn find_fork(situation: &Situation<'_>, changes: &Changes) -> Result<Option<Fork>, Error> {
    let Situation { site, publication, candidate, head: Some(head), .. } = situation else { return Ok(None) };
    let commits = candidate.identity.commit.as_ref().zip(head.newest.release.identity.commit.as_ref());
    let mut folders = candidate.project.as_deref().into_iter().chain([Path::new(".")]);
    let follows = commits.and_then(|(own, last)| folders.find_map(|folder| git::follows(folder, own, last)));
    let least = match follows {
        Some(true) => return Ok(None),
        Some(false) => 1,
        None => LEAST_UNDONE,
    };
    let is_nearer =
        |earlier: &Manifest| Changes::between(Some(earlier), candidate.manifest()).count() + least <= changes.count();
    let (mut seen, mut restored) = (vec![head.newest.release.manifest], u64::MAX);
    for entry in site.history(head.newest.clone()).take_while(|_| changes.count() >= least) {
        let Ok(entry) = unless_damaged(entry)? else { break };
        let release = &entry.release;
        // What was rolled back, or never reached all players, is not where the channel came from.
        if release.sequence <= restored && !release.is_staged && !seen.contains(&release.manifest) {
            let manifest = unless_damaged(site.manifest(release, &publication.content_keys))?;
            if manifest.is_ok_and(|(manifest, _)| is_nearer(&manifest)) {
                return Ok(Some(Fork { sequence: release.sequence, is_certain: follows.is_some() }));
            }
            seen.push(release.manifest);
        }
        restored = restored.min(release.restores.unwrap_or(u64::MAX));
        if seen.len() > DEPTH {
            break;
        }
    }
    Ok(None)
}
