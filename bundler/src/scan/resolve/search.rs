//! Finds the file that a rule's match names, by the rule's `paths`.

use super::Index;
use crate::scan::paths;
use crate::settings::PathTemplate;

/// A name that more files than this have, all equally near, tells nothing.
const MAX_TIES: usize = 8;

pub enum Found<'i> {
    /// With the path as it was spelt, which may differ in letter case.
    One(u32, String),
    /// A search found these equally near.
    Several(&'i [u32]),
}

/// Tries `templates` in order on a match's `groups`, for the file at `from`.
///
/// A leading slash rules out the file's own folder, and stands for the project's once all else has failed.
pub fn find<'i>(index: &'i Index<'_>, templates: &[PathTemplate], from: &str, groups: &[&str]) -> Option<Found<'i>> {
    let mut buffer = String::new();
    let candidates: Vec<_> = candidates(templates, from, groups).collect();
    let exact = candidates.iter().find_map(|(below, path)| {
        let path = paths::join("", path, &mut buffer)?;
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
    usable.map(|template| template.fill(paths::folder(from), groups)).chain(rooted.map(|path| (None, path.to_owned())))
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
