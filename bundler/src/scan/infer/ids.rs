//! Finds keys whose values are ids: a file's name without its extension, or a folder's name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::{Index, Proposal, Sample, is_plain};
use crate::scan::paths;

const VALUE: &str = r"(\w[\w./-]*)";
/// A key must have this many different values that name a file, and four in five must.
const LEAST_VALUES: usize = 5;
/// With this many, half will do.
const MANY_VALUES: usize = 50;
/// A rule is worth its lines if it adds one reference to this many.
const LEAST_SHARE: usize = 100;
const MOST_NAMESAKES: usize = 32;

/// `key: value`, `key = "value"`, `(key "value")` and `key("value")`. An XML tag counts with its first key.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    let key = r#"((?-u:(?:<\w+ +|\b)[A-Za-z_]\w*)(?:["']? *[:=] *["']?| *\(? *["']))"#;
    Regex::new(&format!("{key}{VALUE}")).expect("the pattern is a constant")
});

pub fn values(text: &str) -> BTreeSet<(String, String)> {
    let pairs = PAIR.captures_iter(text).map(|pair| pair.extract().1);
    let ids = pairs.filter(|[_, value]| value.len() > 2 && value.contains(char::is_alphabetic));
    let squeeze = |key: &str| key.split_inclusive(' ').filter(|&part| part != " ").collect();
    ids.map(|[key, value]| (squeeze(key), value.to_owned())).collect()
}

/// `named` are the references that the rules with no pattern find.
pub fn rules(index: &Index<'_>, extension: &str, samples: &[&Sample], named: &BTreeSet<(u32, u32)>) -> Vec<Proposal> {
    let mut keys = BTreeMap::<&str, BTreeMap<&str, Vec<u32>>>::new();
    for (sample, (key, value)) in samples.iter().flat_map(|it| it.values.iter().map(move |pair| (it, pair))) {
        keys.entry(key).or_default().entry(value).or_default().push(sample.file);
    }
    keys.retain(|_, values| values.len() >= LEAST_VALUES);
    let mut files_of: HashMap<&str, Vec<(&str, &str, u32)>> =
        keys.values().flat_map(|values| values.keys().map(|&value| (value, Vec::new()))).collect();
    for (file, path) in index.numbered().filter(|_| !keys.is_empty()) {
        // What stands before and after the id in the path.
        for stem in [paths::without_extension(path), paths::folder(path)].into_iter().filter(|&it| it != path) {
            for id in paths::endings(stem) {
                if let Some(files) = files_of.get_mut(id).filter(|files| files.len() < MOST_NAMESAKES) {
                    files.push((&stem[..stem.len() - id.len()], &path[stem.len()..], file));
                }
            }
        }
    }

    let propose = |(key, values): (&&str, &BTreeMap<&str, Vec<u32>>)| {
        let mut votes = BTreeMap::<(&str, &str), (usize, usize)>::new();
        for &(start, end, file) in values.keys().flat_map(|value| &files_of[value]) {
            let (count, references) = votes.entry((start, end)).or_default();
            *count += 1;
            *references += named.range((file, 0)..=(file, u32::MAX)).count();
        }
        // Of the files in a folder, the one that names most others is the one to start from.
        votes.retain(|(start, end), _| is_plain(start) && is_plain(end));
        let ((start, end), (count, _)) = votes.into_iter().max_by_key(|&(_, score)| score)?;
        let target = |value: &str| index.exact(&format!("{start}{value}{end}"));
        let targets = values.iter().filter_map(|(value, users)| Some((target(value)?, users)));
        let pairs: Vec<(u32, u32)> =
            targets.flat_map(|(to, users)| users.iter().map(move |&from| (from, to))).collect();
        let references: BTreeSet<_> = pairs.iter().copied().filter(|(from, to)| from != to).collect();

        let is_no_chance =
            count >= LEAST_VALUES && count * 5 >= values.len() * 4 || count >= MANY_VALUES && count * 2 >= values.len();
        // A file that states its own id refers to nothing.
        let is_own_id = references.len() * 2 <= pairs.len();
        (is_no_chance && !is_own_id && references.len() * LEAST_SHARE >= named.len()).then(|| Proposal {
            extensions: vec![extension.to_owned()],
            pattern: Some(pattern(key)),
            paths: vec![format!("{start}{{1}}{end}")],
            weak: Vec::new(),
            references,
        })
    };
    keys.iter().filter_map(propose).collect()
}

fn pattern(key: &str) -> String {
    let boundary = if key.starts_with('<') { "" } else { r"\b" };
    format!("{boundary}{}{VALUE}", regex::escape(key).replace(' ', " +"))
}
