//! Finds a build that would undo earlier releases although its date is newer, such as a fix on top of an old tag.

use std::path::Path;
use std::sync::PoisonError;

use baler_manifest::Manifest;
use baler_manifest::whole_game::TREE_FILE;

use super::candidate::Candidate;
use super::changes::{Changes, content};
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
    /// Git cannot tell, and the candidate has `asset` as that earlier `release` had it.
    Earlier { release: String, asset: String },
}

/// `changes` are those from the channel's newest release.
pub(super) fn find_fork(situation: &Situation<'_>, changes: &Changes) -> Result<Option<Fork>, Error> {
    let Situation { site, mirror, candidate, head: Some(head), .. } = situation else { return Ok(None) };
    if changes.count() == 0 {
        return Ok(None);
    }
    let commits = candidate.identity.commit.as_ref().zip(head.newest.release.identity.commit.as_ref());
    if let Some(unmerged) = commits.and_then(|(own, last)| ask_git(candidate, own, last)) {
        let manifests = || situation.last_manifest().into_iter().chain([candidate.manifest()]);
        let is_asset = |name: &&str| manifests().any(|manifest| manifest.exact_asset(name).is_some());
        return Ok(unmerged
            .iter()
            .flat_map(|path| endings(path))
            .find(is_asset)
            .map(|name| Fork::Unmerged(name.to_owned())));
    }

    // If the build derives from `earlier`, this gives an asset that shows it.
    let evidence = |earlier: &Manifest| {
        let has_old_content = |path: &String| {
            let hash = |manifest: &Manifest| manifest.exact_asset(path).map(content);
            // A whole game's list of modes and links returns to an earlier one by chance.
            path != TREE_FILE && hash(earlier) == hash(candidate.manifest())
        };
        let takes_back = changes.changed.iter().chain(&changes.added).any(has_old_content);
        let distance = Changes::between(Some(earlier), candidate.manifest()).count();
        // A fix on an old revision differs from that revision, and a revert does not.
        let is_origin = distance > 0
            && match commits {
                Some(_) => takes_back || distance < changes.count(),
                None if takes_back => distance < changes.count(),
                None => distance + LEAST_MISSING.max(distance / CHANGES_PER_MISSING) <= changes.count(),
            };
        let asset = changes.paths().find(|path| has_old_content(path)).or_else(|| changes.paths().next());
        asset.filter(|_| is_origin).cloned()
    };
    // A channel's first releases may have come from another channel.
    let is_older = |other: &&Head| {
        let (other, own) = (&other.newest.release.identity, &head.newest.release.identity);
        commits.is_some() && other.target == own.target && other.date < own.date
    };
    for other in situation.others.iter().filter(is_older).take(DEPTH) {
        let release = &other.newest.release;
        if let Some(asset) = unless_damaged(mirror.manifest(release))?.ok().as_ref().and_then(evidence) {
            return Ok(Some(Fork::Earlier { release: format!("the release of `{}`", release.channel), asset }));
        }
    }
    let (mut seen, mut restored) = (vec![head.newest.release.manifest], u64::MAX);
    for entry in site.history(head.newest.clone()) {
        let Ok(entry) = unless_damaged(entry)? else { break };
        let release = &entry.release;
        // What was rolled back, or never reached all players, is not where the channel came from.
        if release.sequence <= restored && !release.is_staged && !seen.contains(&release.manifest) {
            if let Some(asset) = unless_damaged(mirror.manifest(release))?.ok().as_ref().and_then(evidence) {
                return Ok(Some(Fork::Earlier { release: format!("release {}", release.sequence), asset }));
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

/// The files with changes that the commit `last` has, and the candidate's `own` commit lacks. `None` if Git cannot tell.
fn ask_git(candidate: &Candidate, own: &str, last: &str) -> Option<Vec<String>> {
    let ask = |folder: &Path| {
        if git::follows(folder, own, last)? { Some(Vec::new()) } else { git::unmerged_files(folder, own, last) }
    };
    let mut folders = candidate.project.as_deref().into_iter().chain([Path::new(".")]);
    let mut answers = candidate.unmerged.lock().unwrap_or_else(PoisonError::into_inner);
    answers.entry(last.to_owned()).or_insert_with(|| folders.find_map(ask)).clone()
}
