//! Works out `[[scanners]]` rules for a game's own formats, from the strings in its files that name other files.

mod folders;
mod ids;
mod weak;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;

use super::read::{Text, file_names, readings};
use super::resolve::Index;
use super::resolve::search::{Found, find};
use super::{File, may_be_own_format, paths};
use crate::settings::PathTemplate;

/// Larger files are archives or raw data, and would only make the search slow.
const MAX_FILE: u64 = 16 << 20;
/// Fewer references than this from all files of a type may be chance.
const LEAST_REFERENCES: usize = 3;

/// A file that ships.
pub(crate) struct Candidate<'a> {
    pub path: &'a str,
    pub size: u64,
    /// It is a sidecar, or a scanner has found its references.
    pub is_known: bool,
}

/// A `[[scanners]]` table, and what it would find.
pub(crate) struct Proposal {
    pub extensions: Vec<String>,
    pub pattern: Option<String>,
    pub paths: Vec<String>,
    /// Patterns of the files to which references are weak.
    pub weak: Vec<String>,
    /// From referrer to target, by their places among the candidates.
    pub references: BTreeSet<(u32, u32)>,
}

/// What one file holds.
struct Sample {
    file: u32,
    is_text: bool,
    /// The runs of text that end in an extension.
    names: BTreeSet<String>,
    /// Keys as they are written, each with a value that may be an id.
    values: BTreeSet<(String, String)>,
}

/// `candidates` are sorted by path. The proposals that find most come first.
pub(crate) fn rules(root: &Path, candidates: &[Candidate<'_>]) -> Vec<Proposal> {
    let files: Vec<File<'_>> = candidates.iter().map(|it| File { path: it.path, scanned: None }).collect();
    let index = Index::new(&files);
    let samples: Vec<Sample> =
        candidates.par_iter().enumerate().filter_map(|(file, it)| Sample::read(root, file as u32, it)).collect();
    let mut by_type = BTreeMap::<String, Vec<&Sample>>::new();
    for sample in &samples {
        by_type.entry(paths::extension(index.path(sample.file)).to_lowercase()).or_default().push(sample);
    }

    let mut proposals = by_name(&index, &by_type);
    let named = proposals.iter().flat_map(|proposal| &proposal.references).copied().collect();
    proposals.extend(by_type.iter().flat_map(|(extension, samples)| ids::rules(&index, extension, samples, &named)));
    proposals.sort_by_key(|proposal| std::cmp::Reverse(proposal.references.len()));
    let texts: BTreeSet<u32> = samples.iter().filter(|sample| sample.is_text).map(|sample| sample.file).collect();
    weak::choose(&index, &texts, &mut proposals);
    proposals
}

/// The rules with no pattern. A type joins an earlier rule that looks everywhere that its own would.
fn by_name(index: &Index<'_>, by_type: &BTreeMap<String, Vec<&Sample>>) -> Vec<Proposal> {
    let mut types: Vec<_> =
        by_type.iter().map(|(it, samples)| (it, samples, folders::choose(index, samples))).collect();
    types.sort_by_key(|(.., paths)| std::cmp::Reverse(paths.len()));
    let mut proposals: Vec<Proposal> = Vec::new();
    for (extension, samples, paths) in types {
        let references = |paths: &[String]| {
            let templates = templates(paths);
            let of = |sample: &Sample, run: &str| {
                let from = index.path(sample.file);
                match readings(run).find_map(|name| find(index, &templates, from, &[name]))? {
                    Found::One(target, _) if target != sample.file => Some((sample.file, target)),
                    _ => None,
                }
            };
            samples.iter().flat_map(|it| it.names.iter().filter_map(|run| of(it, run))).collect::<BTreeSet<_>>()
        };
        let own = references(&paths);
        if own.len() < LEAST_REFERENCES {
            continue;
        }
        let covers =
            |other: &&mut Proposal| paths.iter().all(|it| other.paths.contains(it)) && references(&other.paths) == own;
        if let Some(other) = proposals.iter_mut().find(covers) {
            other.extensions.push(extension.clone());
            other.references.extend(own);
        } else {
            let extensions = vec![extension.clone()];
            proposals.push(Proposal { extensions, pattern: None, paths, weak: Vec::new(), references: own });
        }
    }
    proposals
}

impl Sample {
    fn read(root: &Path, file: u32, candidate: &Candidate<'_>) -> Option<Self> {
        let extension = paths::extension(candidate.path);
        if candidate.is_known || candidate.size > MAX_FILE || !is_plain(extension) || !may_be_own_format(extension) {
            return None;
        }
        let bytes = std::fs::read(root.join(candidate.path)).ok()?;
        let text = Text::decode(&bytes);
        let is_text = !text.contains('\0');
        let names = file_names(&text).map(|name| baler_manifest::nfc(name).into_owned()).collect();
        Some(Self { file, is_text, names, values: if is_text { ids::values(&text) } else { BTreeSet::new() } })
    }
}

fn templates(paths: &[String]) -> Vec<PathTemplate> {
    paths.iter().filter_map(|path| path.clone().try_into().ok()).collect()
}

/// Whether `name` means itself in a pattern or a template.
fn is_plain(name: &str) -> bool {
    !name.contains(|c: char| c.is_control() || "*?[]{}\\\u{fffd}".contains(c)) && name == name.trim()
}
