//! Asks Git about a project's history.

use std::path::Path;
use std::process::{Command, Stdio};

/// Git, which writes nothing and runs no program that the project names, since a project may come from anyone. That makes
/// it safe in a folder of another user's, which is what a CI container has.
pub(crate) fn git(project: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(project).arg("--no-optional-locks").env("GIT_ALLOW_PROTOCOL", "");
    git.args(["-c", "core.fsmonitor=false", "-c", "safe.directory=*"]).stdin(Stdio::null());
    git
}

/// What it printed, if it succeeded.
pub(crate) fn output(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Whether the commit `later` has `earlier` in its history. `None` if the repository at `folder` cannot tell.
#[cfg(feature = "publish")]
pub(crate) fn follows(folder: &Path, later: &str, earlier: &str) -> Option<bool> {
    // A site's commit is text from elsewhere, and must not be taken for a flag.
    [later, earlier].iter().all(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(())?;
    match git(folder).args(["merge-base", "--is-ancestor", earlier, later]).output().ok()?.status.code()? {
        0 => Some(true),
        1 => (output(git(folder).args(["rev-parse", "--is-shallow-repository"]))?.trim() == "false").then_some(false),
        _ => None,
    }
}

/// The files below `folder` that `other` has changed since the two commits parted, and that `own` has otherwise. There are
/// none if each of those commits has been picked over.
#[cfg(feature = "publish")]
pub(crate) fn unmerged_files(folder: &Path, own: &str, other: &str) -> Option<Vec<String>> {
    let run = |arguments: &[&str]| output(git(folder).args(arguments));
    if run(&["cherry", own, other]).is_some_and(|commits| !commits.contains('+')) {
        return Some(Vec::new());
    }
    let changed_since = |commit: &str| {
        let names = run(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--relative", commit, other])?;
        Some(std::collections::BTreeSet::from_iter(names.split_terminator('\0').map(str::to_owned)))
    };
    Some(Vec::from_iter(&changed_since(run(&["merge-base", own, other])?.trim())? & &changed_since(own)?))
}
