//! Works out `[[scanners]]` rules for a game's own formats, from the strings in its files that name other files.
//!
//! A false reference pulls files into levels and downloads, so a rule that may be chance comes with its doubt.

mod documents;
mod ids;
mod keys;
mod names;
mod places;
mod weak;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;

use super::formats::{BuiltIn, is_tiled};
use super::read::Text;
use super::resolve::Index;
use super::{File, Findings, Scanner, may_be_own_format, paths, rule};
use crate::settings::PathTemplate;

/// Larger files are archives or raw data, and would only make the search slow.
const MAX_FILE: u64 = 16 << 20;

/// From referrer to target, by their places among the candidates.
pub(crate) type References = BTreeSet<(u32, u32)>;

/// A file that ships.
pub(crate) struct Candidate<'a> {
    pub path: &'a str,
    pub size: u64,
    pub is_sidecar: bool,
}

/// A `[[scanners]]` table, and what it would find.
#[derive(Default)]
pub(crate) struct Proposal {
    /// An empty one stands for the files that have none.
    pub extensions: Vec<String>,
    /// Patterns of the documents among those files.
    pub exclude: BTreeSet<String>,
    pub pattern: Option<String>,
    pub paths: Vec<String>,
    /// Patterns of the files to which references are weak.
    pub weak: Vec<String>,
    pub references: References,
    /// The names that fit several files equally well, and so make no reference.
    pub ties: BTreeSet<String>,
    /// Why the rule may be wrong.
    pub doubt: Option<String>,
}

/// What one file holds.
struct Sample {
    file: u32,
    is_text: bool,
    /// The runs of text that end in an extension.
    names: BTreeSet<String>,
    /// Keys, each with a value that may be an id.
    values: BTreeSet<(keys::Key, String)>,
    /// If the file is a document, a pattern that covers it.
    document: Option<String>,
}

/// `candidates` are sorted by path, and scanners have found the `known` references. The proposals that are sure and
/// find most come first.
pub(crate) fn rules(root: &Path, candidates: &[Candidate<'_>], mut known: References) -> Vec<Proposal> {
    let files: Vec<File<'_>> = candidates.iter().map(|it| File { path: it.path, scanned: None }).collect();
    let (index, built_in) = (Index::new(&files), BuiltIn::new());
    let read = |(file, (it, document))| Sample::read(root, file as u32, it, document, &built_in);
    let samples = candidates.par_iter().zip(documents::by_path(&index)).enumerate().filter_map(read);
    let (documents, samples): (Vec<Sample>, Vec<Sample>) = samples.partition(|it| it.document.is_some());
    let (documents, by_type) = (group_by_type(&index, &documents), group_by_type(&index, &samples));

    let mut proposals = names::rules(&index, &by_type, &known);
    known.extend(proposals.iter().filter(|it| it.doubt.is_none()).flat_map(|it| &it.references));
    let ids = ids::Ids::new(&index, &samples);
    proposals.extend(by_type.iter().flat_map(|(extension, samples)| ids.rules(extension, samples, &mut known)));
    for proposal in &mut proposals {
        let documents = proposal.extensions.iter().filter_map(|it| documents.get(it)).flatten();
        proposal.exclude = documents.filter_map(|it| it.document.clone()).collect();
    }
    proposals.sort_by_key(|proposal| (proposal.doubt.is_some(), std::cmp::Reverse(proposal.references.len())));
    let texts: BTreeSet<u32> = samples.iter().filter(|sample| sample.is_text).map(|sample| sample.file).collect();
    weak::choose(&index, &texts, &known, &mut proposals);
    proposals
}

fn group_by_type<'s>(index: &Index<'_>, samples: &'s [Sample]) -> BTreeMap<String, Vec<&'s Sample>> {
    let mut by_type = BTreeMap::<String, Vec<&Sample>>::new();
    for sample in samples {
        by_type.entry(paths::extension(index.path(sample.file)).to_lowercase()).or_default().push(sample);
    }
    by_type
}

impl Sample {
    /// Sees the file as a rule would.
    fn read(root: &Path, file: u32, it: &Candidate<'_>, document: Option<String>, built_in: &BuiltIn) -> Option<Self> {
        let (path, extension) = (it.path, paths::extension(it.path));
        let is_own = extension.is_empty() || may_be_own_format(extension) || is_tiled(extension);
        if it.is_sidecar || it.size > MAX_FILE || !is_plain(extension) || !is_own {
            return None;
        }
        let bytes = std::fs::read(root.join(path)).ok()?;
        let text = Text::decode(&bytes);
        let is_text = !text.contains('\0');
        let document = document.or_else(|| documents::by_content(path, &text).then(|| documents::literal(path)));
        let mut sample = Self { file, is_text, names: BTreeSet::new(), values: BTreeSet::new(), document };
        if sample.document.is_some() {
            return Some(sample);
        }
        let mut findings = Findings::new(path);
        // The build warns of a file that cannot be read.
        let _ = built_in.scan(path, &bytes, &mut findings);
        findings.is_known_format = findings.has_certain_reference();
        let text = text.without_comments(path);
        rule::guesses(&text, &mut findings, false, |_, name, _| {
            sample.names.insert(baler_manifest::nfc(name).into_owned());
        });
        if !findings.is_known_format {
            sample.values = keys::values(&text);
        } else if is_tiled(extension) || !findings.untyped.is_empty() {
            sample.values = keys::values(&text).into_iter().filter(|(key, _)| key.is_games_in_tiled()).collect();
        }
        Some(sample)
    }
}

fn templates(paths: &[String]) -> Vec<PathTemplate> {
    paths.iter().filter_map(|path| path.clone().try_into().ok()).collect()
}

/// Whether `name` means itself in a pattern or a template.
fn is_plain(name: &str) -> bool {
    !name.contains(|c: char| c.is_control() || "*?[]{}\\\u{fffd}".contains(c)) && name == name.trim()
}
