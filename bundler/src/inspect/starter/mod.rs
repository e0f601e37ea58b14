//! First settings for a project. Whatever would change which files ship is only suggested, in a comment.

mod cook_rules;

use std::path::Path;

use foldhash::HashSet;
use toml::Value;

use super::words::{count, plain, size};
use super::{file_name, file_type};
use crate::Error;
use crate::build::{Graph, Options, preview};
use crate::engines::ENGINES;
use crate::scan::infer::{self, Candidate, Proposal};

/// What games without an engine start from: the end of a pattern, and what such files are.
const ENTRIES: [(&str, &str); 5] = [
    ("*.ldtk", "LDtk projects"),
    ("*.world", "Tiled worlds"),
    ("*.tmx", "Tiled maps"),
    ("*.tmj", "Tiled maps"),
    ("*.gltf", "glTF models"),
];
/// Types that ship by default, since some games load them, but that most games do not need.
const WORKING_FILES: [&str; 4] = ["ase", "aseprite", "md", "zip"];
const VIDEOS: [&str; 4] = ["bk2", "mp4", "ogv", "webm"];

/// The text of a `baler.toml`.
pub(crate) fn settings(options: &Options) -> Result<String, Error> {
    preview(options, |preview| Ok(text(&options.project, preview.graph, &proposals(options, preview.graph))))
}

fn proposals(options: &Options, graph: &Graph<'_>) -> Vec<Proposal> {
    // A catalog names every bundle, so a scanner for it would put them all into every download.
    if graph.is_engine_output {
        return Vec::new();
    }
    let referrers: HashSet<_> = graph.strong.pairs().chain(graph.weak.iter().copied()).map(|(from, _)| from).collect();
    let candidates = graph.assets.entries().map(|(id, asset)| Candidate {
        path: asset.path,
        size: asset.size,
        is_known: asset.owner.is_some() || referrers.contains(&id),
    });
    infer::rules(&options.project, &Vec::from_iter(candidates))
}

fn text(project: &Path, graph: &Graph<'_>, proposals: &[Proposal]) -> String {
    let total: u64 = graph.assets.iter().map(|asset| asset.size).sum();
    let inferred: HashSet<_> = proposals.iter().flat_map(|proposal| &proposal.references).collect();
    let references = graph.strong.pairs().count() + graph.weak.len() + inferred.len();
    let assets = count(graph.assets.len(), "asset");
    let head = format!(
        "# Baler found {assets} ({}) and {}. Every setting is optional.\n",
        size(total),
        count(references, "reference")
    );
    let scanners = proposals.iter().map(|proposal| scanner(graph, proposal));
    let rest = [Some(roots(graph)), videos(graph), cook_rules::suggest(project, graph), Some(budgets(total))]
        .into_iter()
        .flatten();
    [head, build(graph)].into_iter().chain(scanners).chain(rest).collect::<Vec<_>>().join("\n")
}

fn scanner(graph: &Graph<'_>, proposal: &Proposal) -> String {
    let Proposal { extensions, pattern, paths, weak, references } = proposal;
    let referrers: HashSet<u32> = references.iter().map(|&(from, _)| from).collect();
    let (found, files) = (count(references.len(), "reference"), count(referrers.len(), "file"));
    let what = if pattern.is_some() { "Takes the ids after one key" } else { "Takes each string that names a file" };
    let mut lines = vec![format!("# {what}: {found} in {files}, such as")];
    lines.extend(references.iter().nth(references.len() / 2).map(|&(from, to)| {
        let [from, to] = [from, to].map(|file| plain(graph.path(file.into())));
        format!("#   {from} -> {to}")
    }));
    let include: Vec<String> = extensions.iter().map(|extension| format!("**/*.{extension}")).collect();
    lines.push(format!("[[scanners]]\ninclude = {}", Value::from(include)));
    lines.extend(pattern.as_deref().map(|pattern| format!("pattern = {}\noptional = true", Value::from(pattern))));
    lines.push(format!("paths = {}  # tried in order", Value::from(paths.clone())));
    if !weak.is_empty() {
        lines.push(format!("weak = {}  # these look like levels, which load one at a time", Value::from(weak.clone())));
    }
    lines.join("\n") + "\n"
}

fn build(graph: &Graph<'_>) -> String {
    let targets = graph.strong.pairs().chain(graph.weak.iter().copied());
    let in_use: HashSet<String> = targets.map(|(_, target)| file_type(graph.path(target))).collect();
    let unused: Vec<&str> = present(graph, &WORKING_FILES).into_iter().filter(|&it| !in_use.contains(it)).collect();
    let exclude = match unused[..] {
        [] => "# exclude = [\"docs/**\"]".into(),
        _ => format!("# exclude = {}  # nothing refers to files of these types", patterns(&unused)),
    };
    format!(
        "[build]\nstrategy = \"shared\"  # `baler plan` compares them all\n{exclude}\n\
         # unreferenced = \"skip\"  # ship only what the roots reach; `baler check` lists the rest\n"
    )
}

/// The first of `entries` that the project has.
fn find_entry<'a>(
    graph: &Graph<'_>,
    entries: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Option<(&'a str, &'a str)> {
    let is_match = |pattern: &str, path: &str| match pattern.strip_prefix("*.") {
        Some(extension) => file_type(path) == extension,
        None => file_name(path) == pattern,
    };
    entries.into_iter().find(|(pattern, _)| graph.assets.iter().any(|asset| is_match(pattern, asset.path)))
}

fn engine_entry(graph: &Graph<'_>) -> Option<(&'static str, &'static str)> {
    find_entry(graph, ENGINES.iter().filter_map(|engine| engine.entry))
}

fn roots(graph: &Graph<'_>) -> String {
    let entry = engine_entry(graph).or_else(|| find_entry(graph, ENTRIES));
    let table = match entry {
        Some((pattern, what)) => format!("[[roots]]\ninclude = [\"**/{pattern}\"]  # {what}"),
        None => "# [[roots]]\n# include = [\"levels/*\"]".into(),
    };
    format!("# What the game loads first.\n{table}\n# labels = [\"start\"]  # to load or download them together\n")
}

fn videos(graph: &Graph<'_>) -> Option<String> {
    let types = Some(present(graph, &VIDEOS)).filter(|types| !types.is_empty())?;
    let table = format!("# [[groups]]\n# name = \"video\"\n# include = {}\n# raw = true", patterns(&types));
    Some(format!("# Ships videos as plain files, for a player that opens them itself.\n{table}\n"))
}

fn budgets(total: u64) -> String {
    let limit = (total + total / 4).div_ceil(1 << 20).max(1);
    format!(
        "# `baler check` fails when a build is over one of these.\n[budgets]\n\
         total_size = \"{limit} MiB\"  # stored bytes; the sources now, and a quarter more, rounded up\n\
         # root_size = \"{} MiB\"  # source bytes that load with any one root\n# bundle_count = 500\n",
        limit.div_ceil(4)
    )
}

fn present<'a>(graph: &Graph<'_>, types: &[&'a str]) -> Vec<&'a str> {
    let all: HashSet<String> = graph.assets.iter().map(|asset| file_type(asset.path)).collect();
    types.iter().copied().filter(|&it| all.contains(it)).collect()
}

fn patterns(types: &[&str]) -> String {
    format!("[{}]", types.iter().map(|it| format!("\"**/*.{it}\"")).collect::<Vec<_>>().join(", "))
}
