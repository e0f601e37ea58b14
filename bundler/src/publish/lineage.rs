//! Finds a build that would undo earlier releases although its date is newer, such as a fix on top of an old tag.

use std::path::Path;

use baler_manifest::whole_game::TREE_FILE;
use baler_manifest::{Asset, Manifest};

use super::changes::Changes;
use super::channel::Head;
use super::situation::{Situation, unless_damaged};
use crate::error::Error;
use crate::git;
use crate::paths::endings;

/// How many earlier releases a build is compared with.
const DEPTH: usize = 3;
/// Without commits, a build that only lacks fewer new files than this has had them deleted.
const LEAST_MISSING: usize = 3;
/// So has a build that changes this many times more files than it lacks, which is a new version and no fix.
const CHANGES_PER_MISSING: usize = 10;

/// Why the candidate is taken to lack what the channel's newest release has.
pub(super) enum Fork {
    /// Git shows that the release has a change to this asset, which the candidate's branch lacks.
    Unmerged(String),
    /// Git cannot tell, and it has content of the earlier release that is named here.
    Earlier(String),
}

/// `changes` are those from the channel's newest release.
pub(super) fn find_fork(situation: &Situation<'_>, changes: &Changes) -> Result<Option<Fork>, Error> {
    let Situation { site, mirror, candidate, head: Some(head), .. } = situation else { return Ok(None) };
    if changes.count() == 0 {
        return Ok(None);
    }
    let commits = candidate.identity.commit.as_ref().zip(head.newest.release.identity.commit.as_ref());
    let mut folders = candidate.project.as_deref().into_iter().chain([Path::new(".")]);
    let ask_git = |folder: &Path| {
        let (own, last) = commits?;
        if git::follows(folder, own, last)? { Some(Vec::new()) } else { git::unmerged_files(folder, own, last) }
    };
    if let Some(unmerged) = folders.find_map(ask_git) {
        let manifests = || situation.last_manifest().into_iter().chain([candidate.manifest()]);
        let is_asset = |name: &&str| manifests().any(|manifest| manifest.exact_asset(name).is_some());
        return Ok(unmerged
            .iter()
            .flat_map(|path| endings(path))
            .find(is_asset)
            .map(|name| Fork::Unmerged(name.to_owned())));
    }

    let is_origin = |earlier: &Manifest| {
        let has_old_content = |path: &String| {
            let hash = |manifest: &Manifest| manifest.exact_asset(path).map(Asset::hash);
            // A whole game's list of modes and links returns to an earlier one by chance.
            path != TREE_FILE && hash(earlier) == hash(candidate.manifest())
        };
        let takes_back = changes.changed.iter().chain(&changes.added).any(has_old_content);
        let distance = Changes::between(Some(earlier), candidate.manifest()).count();
        // A fix on an old revision differs from that revision, and a revert does not.
        distance > 0
            && match commits {
                Some(_) => takes_back || distance < changes.count(),
                None if takes_back => distance < changes.count(),
                None => distance + LEAST_MISSING.max(distance / CHANGES_PER_MISSING) <= changes.count(),
            }
    };
    // A channel's first releases may have come from another channel.
    let is_older = |other: &&Head| {
        let (other, own) = (&other.newest.release.identity, &head.newest.release.identity);
        commits.is_some() && other.target == own.target && other.date < own.date
    };
    for other in situation.others.iter().filter(is_older).take(DEPTH) {
        if unless_damaged(mirror.manifest(&other.newest.release))?.is_ok_and(|manifest| is_origin(&manifest)) {
            return Ok(Some(Fork::Earlier(format!("the release of `{}`", other.newest.release.channel))));
        }
    }
    let (mut seen, mut restored) = (vec![head.newest.release.manifest], u64::MAX);
    for entry in site.history(head.newest.clone()) {
        let Ok(entry) = unless_damaged(entry)? else { break };
        let release = &entry.release;
        // What was rolled back, or never reached all players, is not where the channel came from.
        if release.sequence <= restored && !release.is_staged && !seen.contains(&release.manifest) {
            let manifest = unless_damaged(mirror.manifest(release))?;
            if manifest.is_ok_and(|manifest| is_origin(&manifest)) {
                return Ok(Some(Fork::Earlier(format!("release {}", release.sequence))));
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
