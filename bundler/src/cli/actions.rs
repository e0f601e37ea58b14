//! GitHub Actions reads commands from a job's log. We write annotations there, and let no name pass for a command.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::console::plain;
use crate::Warning;

/// GitHub shows 10 annotations of a level for a step and 50 for a job. More would only fill the log.
const MOST_ANNOTATIONS: usize = 50;

static IS_ACTIONS: LazyLock<bool> = LazyLock::new(|| env::var_os("GITHUB_ACTIONS").is_some_and(|it| it == "true"));

/// A message about a file of the project, or about the whole build.
pub(super) struct Annotation<'a> {
    pub is_error: bool,
    pub path: Option<&'a str>,
    pub line: Option<u32>,
    pub message: String,
}

pub(super) fn annotate_warnings(project: &Path, warnings: &[Warning]) {
    annotate_findings(project, warnings, false);
}

pub(super) fn annotate_faults(project: &Path, faults: &[Warning]) {
    annotate_findings(project, faults, true);
}

fn annotate_findings(project: &Path, findings: &[Warning], is_error: bool) {
    let annotations = findings.iter().map(|warning| Annotation {
        is_error,
        path: Some(&warning.path),
        line: warning.line,
        message: format!("{}; {}", warning.message, warning.hint),
    });
    annotate(Some(project), annotations);
}

/// They go to stderr, which the runner reads too, so that stdout stays data.
pub(super) fn annotate<'a>(project: Option<&Path>, annotations: impl Iterator<Item = Annotation<'a>>) {
    if !*IS_ACTIONS {
        return;
    }
    let folder = project.and_then(from_workspace);
    for Annotation { is_error, path, line, message } in annotations.take(MOST_ANNOTATIONS) {
        let (place, message) = match (&folder, path) {
            (Some(folder), Some(path)) => {
                let line = line.map(|line| format!("line={line},")).unwrap_or_default();
                (format!("file={},{line}", property(&format!("{folder}{path}"))), message)
            }
            (None, Some(path)) => (String::new(), format!("{path}: {message}")),
            (_, None) => (String::new(), message),
        };
        let level = if is_error { "error" } else { "warning" };
        let _ = writeln!(io::stderr(), "::{level} {place}title=Baler::{}", data(&message));
    }
}

/// The runner takes a line for a command if it starts with `::` after any spaces, or has `##[` anywhere.
pub(super) fn defuse(line: String) -> String {
    if !*IS_ACTIONS {
        return line;
    }
    let line = if line.trim_start().starts_with("::") { line.replacen("::", "\\::", 1) } else { line };
    line.replace("##[", "##\\[")
}

/// The project's folder from the repository's, empty or with a slash at its end. `None` if it lies outside.
fn from_workspace(project: &Path) -> Option<String> {
    let workspace = env::var_os("GITHUB_WORKSPACE").map_or_else(|| PathBuf::from("."), PathBuf::from);
    let project = project.canonicalize().ok()?;
    let inside = project.strip_prefix(workspace.canonicalize().ok()?).ok()?;
    Some(inside.iter().map(|part| format!("{}/", part.to_string_lossy())).collect())
}

fn data(text: &str) -> String {
    plain(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
