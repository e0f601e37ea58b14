//! Scanning with no files, for tools and fuzzers.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::{File, Scanners, imported_files, resolve};
use crate::Warning;
use crate::settings::Settings;

const RULE: &str = "[[scanners]]\ninclude = '**/*.txt'\npaths = ['{folder}/{1}', '**/{1}', '{1}.png']";

/// Runs the built-in scanners on a project's bytes by asset name, and a rule with no pattern on its `.txt`
/// files, and resolves what they find.
///
/// Returns the warnings, and the strong and weak edges as places in `project`.
pub fn scan_in_memory(project: &BTreeMap<&str, &[u8]>) -> (Vec<(u32, u32)>, Vec<Warning>) {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| toml::from_str(RULE).unwrap_or_default());
    static SCANNERS: LazyLock<Scanners> = LazyLock::new(|| Scanners::with_rules(&SETTINGS.scanners, &[]));
    let scanned: Vec<_> = project.iter().map(|(path, bytes)| SCANNERS.scan(path, bytes)).collect();
    let files: Vec<_> = project.keys().zip(&scanned).map(|(path, it)| File { path, scanned: Some(it) }).collect();
    std::hint::black_box(imported_files(&files));
    let links = resolve(&files, &SETTINGS, &|_| None);
    ([links.strong, links.weak].concat(), links.warnings)
}
