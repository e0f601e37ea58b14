//! Finds a build that would undo earlier releases although its date is newer, such as a fix on top of an old tag.

use std::path::Path;

use baler_manifest::{Asset, Manifest};

use super::changes::Changes;
use super::situation::{Situation, unless_damaged};
use crate::error::Error;
use crate::git;

/// How many earlier releases a build is compared with.
const DEPTH: usize = 3;
/// Without commits, a build that only lacks fewer new files than this has had them deleted.
const LEAST_MISSING: usize = 3;

/// An earlier release that the candidate is more like than it is like the channel's newest.
pub(super) struct Fork {
    pub sequence: u64,
    /// Whether Git confirms that the newest release's commit is not in the candidate's history.
    pub is_certain: bool,
}

/// `changes` are those from the channel's newest release.
pub(super) fn find_fork(situation: &Situation<'_>, changes: &Changes) -> Result<Option<Fork>, Error> {
    let Situation { site, mirror, candidate, head: Some(head), .. } = situation else { return Ok(None) };
    let commits = candidate.identity.commit.as_ref().zip(head.newest.release.identity.commit.as_ref());
    let mut folders = candidate.project.as_deref().into_iter().chain([Path::new(".")]);
    let follows = commits.and_then(|(own, last)| folders.find_map(|folder| git::follows(folder, own, last)));
    if follows == Some(true) || changes.count() == 0 {
        return Ok(None);
    }
    let is_nearer = |earlier: &Manifest| {
        let own = Changes::between(Some(earlier), candidate.manifest());
        // A fix on an old revision differs from that revision, and a revert does not.
        if own.count() == 0 && follows.is_none() {
            return false;
        }
        let has_old_content = |path: &String| {
            let hash = |manifest: &Manifest| manifest.exact_asset(path).map(Asset::hash);
            hash(earlier) == hash(candidate.manifest())
        };
        let takes_back = changes.changed.iter().chain(&changes.added).any(has_old_content);
        own.count() + if commits.is_some() || takes_back { 1 } else { LEAST_MISSING } <= changes.count()
    };
    let (mut seen, mut restored) = (vec![head.newest.release.manifest], u64::MAX);
    for entry in site.history(head.newest.clone()) {
        let Ok(entry) = unless_damaged(entry)? else { break };
        let release = &entry.release;
        // What was rolled back, or never reached all players, is not where the channel came from.
        if release.sequence <= restored && !release.is_staged && !seen.contains(&release.manifest) {
            let manifest = unless_damaged(mirror.manifest(release))?;
            if manifest.is_ok_and(|manifest| is_nearer(&manifest)) {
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
