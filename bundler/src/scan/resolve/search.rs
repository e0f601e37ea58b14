//! Finds the file that a rule's match names, by the rule's `paths`.

use super::Index;
use crate::scan::paths;
use crate::scan::read::{qualified, readings};
use crate::settings::PathTemplate;

/// A name that more files than this have, all equally near, tells nothing.
const MAX_TIES: usize = 8;

pub enum Found<'i> {
    /// With the path as it was spelt, which may differ in letter case.
    One(u32, String),
    /// A search found these equally near.
    Several(&'i [u32]),
    /// The numbered files that one name stands for.
    Series(Vec<u32>),
}

impl Found<'_> {
    pub fn files(&self) -> &[u32] {
        match self {
            Self::One(file, _) => std::slice::from_ref(file),
            Self::Several(files) => files,
            Self::Series(files) => files,
        }
    }
}

/// Finds the file that a run of text names, for a rule with no pattern.
pub fn guess<'i>(index: &'i Index<'_>, templates: &[PathTemplate], from: &str, run: &str) -> Option<Found<'i>> {
    in_package(index, from, run)
        .or_else(|| readings(qualified(run).1).find_map(|it| find(index, templates, from, &[it])))
}

/// The file that `mod|path` names, if a folder called `mod` holds it.
pub fn in_package<'i>(index: &'i Index<'_>, from: &str, run: &str) -> Option<Found<'i>> {
    let (package, path) = Some(qualified(run)).filter(|(package, _)| !package.is_empty())?;
    match nearest(index, "", paths::join(package, path, &mut String::new())?, from) {
        &[file] => Some(Found::One(file, index.path(file).to_owned())),
        _ => None,
    }
}

/// Tries `templates` in order on a match's `groups`, for the file at `from`.
///
/// A leading slash rules out the file's own folder, and stands for the project's once all else has failed.
pub fn find<'i>(index: &'i Index<'_>, templates: &[PathTemplate], from: &str, groups: &[&str]) -> Option<Found<'i>> {
    let mut buffer = String::new();
    let candidates: Vec<_> = candidates(templates, from, groups).collect();
    let exact = candidates.iter().find_map(|(below, path)| {
        let path = paths::join("", path, &mut buffer)?;
        if path.contains(paths::ANY_NUMBER) {
            return series(index, below.as_deref(), path, from);
        }
        match below.as_deref().map(|below| nearest(index, below, path, from)) {
            None => index.exact(path).map(|file| Found::One(file, path.to_owned())),
            Some(&[file]) => Some(Found::One(file, index.path(file).to_owned())),
            Some(files) => (2..=MAX_TIES).contains(&files.len()).then_some(Found::Several(files)),
        }
    });
    exact.or_else(|| {
        candidates.iter().filter(|(below, _)| below.is_none()).find_map(|(_, path)| {
            let path = paths::join("", path, &mut buffer)?;
            index.ignoring_case(path).map(|file| Found::One(file, path.to_owned()))
        })
    })
}

/// Each template filled in: the folder to search below, if any, and the path or its end.
pub fn candidates(
    templates: &[PathTemplate],
    from: &str,
    groups: &[&str],
) -> impl Iterator<Item = (Option<String>, String)> {
    let rooted = groups.first().copied().filter(|first| first.starts_with('/'));
    let usable = templates.iter().filter(move |template| rooted.is_none() || !template.starts_at_folder());
    let filled = usable.flat_map(move |template| {
        let folders = paths::ancestors(from).take(if template.climbs() { usize::MAX } else { 1 });
        folders.map(move |folder| template.fill(folder, from, groups))
    });
    filled.chain(rooted.map(|path| (None, path.to_owned())))
}

/// The numbered files at `path`, or in the one nearest folder that a search finds.
fn series<'i>(index: &'i Index<'_>, below: Option<&str>, path: &str, from: &str) -> Option<Found<'i>> {
    let folder = |&file: &u32| paths::folder(index.path(file));
    let files: Vec<u32> = match below {
        Some(below) => nearest(index, below, path, from).to_vec(),
        None => index.ending_in(path).iter().copied().filter(|it| folder(it) == paths::folder(path)).collect(),
    };
    let first = folder(files.first()?);
    files.iter().all(|it| folder(it) == first).then_some(Found::Series(files))
}

/// Of the files below a folder whose paths have this ending, those that share the deepest folder with `from`.
fn nearest<'i>(index: &'i Index<'_>, below: &str, ending: &str, from: &str) -> &'i [u32] {
    let within = |files: &'i [u32], folder: &str| {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let rest = &files[files.partition_point(|&file| index.path(file) < prefix.as_str())..];
        &rest[..rest.partition_point(|&file| index.path(file).starts_with(&prefix))]
    };
    let mut buffer = String::new();
    let files = paths::join("", below, &mut buffer).map_or(&[][..], |below| within(index.ending_in(ending), below));
    paths::ancestors(from).map(|folder| within(files, folder)).find(|files| !files.is_empty()).unwrap_or_default()
}
