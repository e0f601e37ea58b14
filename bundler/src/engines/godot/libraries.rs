//! The native libraries and the C# of an export. They lie beside the executable, where no update reaches them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use baler_manifest::Hash;
use baler_manifest::format::list as list_folder;
use bytes::Bytes;

use super::executable::ProjectSettings;
use crate::error::Error;
use crate::paths::{file_name, has_extension};

/// A game keeps the extension that it shipped with, and later add-ons work with it.
const OWN_EXTENSION: &str = "addons/baler/baler.gdextension";
/// These come with .NET or with the engine, and differ between machines.
const FRAMEWORK: [&str; 6] = ["System.", "Microsoft.", "GodotSharp.", "WindowsBase.", "mscorlib.", "netstandard."];

pub(super) struct Export<'a> {
    pub root: &'a Path,
    /// The project's files.
    pub names: &'a [&'a str],
    pub pack: &'a Path,
    pub files: &'a BTreeMap<String, Bytes>,
}

/// Each by a name, with the hash of its content.
pub(super) fn list(export: &Export<'_>, settings: &ProjectSettings<'_>) -> Result<Vec<(String, Hash)>, Error> {
    let mut files: Vec<(String, PathBuf)> = Vec::new();
    for (name, text) in export.files.iter().filter(|it| has_extension(it.0, "gdextension") && it.0 != OWN_EXTENSION) {
        files.extend(of_extension(export.root, name, &String::from_utf8_lossy(text), settings).into_iter().map(named));
    }
    // The game's own assembly differs with each commit, whose hash it holds, so its sources stand for it.
    let projects =
        Vec::from_iter(list_folder(export.root).into_iter().filter(|it| it.extension() == Some("csproj".as_ref())));
    let sources = export.names.iter().filter(|name| has_extension(name, "cs") && !projects.is_empty());
    files.extend(sources.map(|&name| (name.to_owned(), export.root.join(name))));
    files.extend(projects.iter().cloned().map(named));
    let is_own = |assembly: &PathBuf| projects.iter().any(|project| project.file_stem() == assembly.file_stem());
    files.extend(assemblies(export.pack).filter(|it| !is_own(it)).map(named).filter(|(name, _)| !is_framework(name)));

    let hash = |(name, path): (String, PathBuf)| {
        let mut bytes = std::fs::read(&path).map_err(Error::at(&path))?;
        // Git may check text out with either line end.
        if has_extension(&name, "cs") || has_extension(&name, "csproj") {
            bytes.retain(|&byte| byte != b'\r');
        }
        Ok((name, Hash::of(&bytes)))
    };
    files.into_iter().map(hash).collect()
}

/// The libraries, and what they depend on, that a `.gdextension` file names for the export's features.
fn of_extension(root: &Path, name: &str, text: &str, settings: &ProjectSettings<'_>) -> Vec<PathBuf> {
    let folder = root.join(&name[..name.len() - file_name(name).len()]);
    let locate = |path: &str| path.strip_prefix("res://").map_or_else(|| folder.join(path), |path| root.join(path));
    let (mut section, mut applies, mut found) = ("", false, Vec::new());
    for line in text.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.starts_with([';', '#']))
    {
        let key = line.split_once('=').map(|(key, _)| key.trim().trim_matches('"'));
        let mut paths = line.split_once('=').map_or(line, |it| it.1).split('"').skip(1).step_by(2).map(locate);
        if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = name;
        } else if matches!(section, "libraries" | "dependencies") {
            applies = key.map_or(applies, |key| key.split('.').all(|tag| settings.has_feature(tag.trim())));
            found.extend(paths.filter(|_| applies));
        } else if let Some(prefix) = paths.next().filter(|_| key == Some("autodetect_library_prefix")) {
            let prefix = prefix.to_string_lossy();
            let beside = list_folder(Path::new(prefix.trim_end_matches(|it| !std::path::is_separator(it))));
            found.extend(beside.into_iter().filter(|path| path.to_string_lossy().starts_with(&*prefix)));
        }
    }
    found.retain(|path| path.is_file());
    found
}

/// Godot puts a game's assemblies into a folder `data_NAME_SYSTEM` beside its pack.
fn assemblies(pack: &Path) -> impl Iterator<Item = PathBuf> {
    let beside = std::path::absolute(pack).map(|pack| list_folder(&pack.with_file_name(""))).unwrap_or_default();
    let folders = beside.into_iter().map(named).filter(|(name, _)| name.starts_with("data_"));
    folders.flat_map(|(_, folder)| list_folder(&folder)).filter(|path| path.extension() == Some("dll".as_ref()))
}

fn is_framework(assembly: &str) -> bool {
    FRAMEWORK.iter().any(|prefix| assembly.starts_with(prefix))
}

fn named(path: PathBuf) -> (String, PathBuf) {
    (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path)
}
