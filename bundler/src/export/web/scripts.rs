//! What a page's scripts need, as far as their text shows it.

use std::path::Path;
use std::sync::LazyLock;

use baler_loader::Build;
use regex::bytes::Regex;

use super::page::{Page, pattern, resolve};
use crate::Error;
use crate::export::Reader;
use crate::paths::has_extension;

/// In a page: any script's name, or the folder that an import map gives for a prefix.
static NAMED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"["'`]([^"'`\s?#]+\.m?js)["'`?#]|/"\s*:\s*"(\.{0,2}/[^"]+/)""#));
/// In a script: the module or the service worker that it asks for.
static IMPORTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"\b(?:from|import)\s*\(?\s*["'`](\.{0,2}/[^"'`\s?#]+)|\.register\(\s*["'`]([^"'`\s?#]+)"#)
});
static ANSWERS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.respondWith\("));
static ISOLATES: LazyLock<Regex> = LazyLock::new(|| pattern("cross-origin-embedder-policy"));
/// Godot's service worker has the code for it even where the export turns it off.
static TURNED_OFF: LazyLock<Regex> = LazyLock::new(|| pattern(r"ISOLATION_HEADERS\s*=\s*false"));

/// Whether the page has a service worker that adds the headers which threads need, as `coi-serviceworker.js` does.
///
/// It refuses a page that needs a file of the folder `game` which the build has left out.
pub(super) fn examine(page: &Page<'_>, build: &Build, game: &Path) -> Result<bool, Error> {
    let (manifest, mut reader, mut isolates) = (build.manifest(), Reader::new(build), false);
    let mut waiting = Vec::from_iter(page.loads().chain(names(&NAMED, page.name, &page.code)));
    let mut seen = foldhash::HashSet::default();
    while let Some(name) = waiting.pop() {
        let Some(asset) = manifest.asset(&name) else {
            let path = game.join(&name);
            let is_there = path.is_file() || path.read_dir().is_ok_and(|mut entries| entries.next().is_some());
            if is_there && manifest.assets_in(&name).len() == 0 {
                let why =
                    "a page loads this file, but builds leave it out; add it to `[build] include` in `baler.toml`";
                return Err(Error::refusal(&path, why));
            }
            continue;
        };
        if (has_extension(&name, "js") || has_extension(&name, "mjs")) && seen.insert(asset.path()) {
            let text = reader.read(asset)?;
            isolates |= ANSWERS.is_match(&text) && ISOLATES.is_match(&text) && !TURNED_OFF.is_match(&text);
            waiting.extend(names(&IMPORTED, &name, &text));
        }
    }
    Ok(isolates)
}

fn names(pattern: &Regex, from: &str, text: &[u8]) -> Vec<String> {
    let written = pattern.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2)));
    written.filter_map(|url| resolve(from, url.as_bytes())).collect()
}
