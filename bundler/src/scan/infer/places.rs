//! Chooses where the names or the ids in one type of file are looked for.

use std::collections::{BTreeMap, BTreeSet};

use super::{Index, is_plain};
use crate::scan::paths;

const MOST_PLACES: usize = 8;
/// Of more files with one name, only those around the referrer are considered.
const MOST_NAMESAKES: usize = 32;

/// One file's use of a name or an id, with the files that it may mean.
pub struct Use<'a> {
    pub from: u32,
    pub written: &'a str,
    pub hits: Vec<Hit<'a>>,
}

/// A file, with what stands before and after the written text in its path.
#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub file: u32,
    pub start: &'a str,
    pub end: &'a str,
}

/// Of places that explain as much, the later kind is taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Base {
    /// Anywhere below a folder, where only one file fits.
    Search,
    Above,
    Folder,
    Project,
    /// Below a folder that has the name of the referrer's own, as in `art/cave/` for `scripts/cave/main.lua`.
    Parent,
    /// Below a folder that has the referrer's name.
    Stem,
}

/// One of a rule's `paths`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place<'a> {
    base: Base,
    pub start: &'a str,
    /// The folders after the one that is named by the referrer.
    rest: &'a str,
    pub end: &'a str,
}

impl Place<'_> {
    pub fn template(&self) -> String {
        let (before, after) = match self.base {
            Base::Search => ("", "**/"),
            Base::Parent => ("", "{parent}/"),
            Base::Stem => ("", "{stem}/"),
            Base::Above => ("{above}/", ""),
            Base::Folder => ("{folder}/", ""),
            Base::Project => ("", ""),
        };
        format!("{before}{}{after}{}{{1}}{}", self.start, self.rest, self.end.replace(paths::ANY_NUMBER, "{n}"))
    }

    /// Whether it only adds an extension.
    fn is_whole_path(&self) -> bool {
        self.base == Base::Project && self.start.is_empty() && self.end.starts_with('.')
    }

    /// The search that covers both, if they are fixed folders whose paths differ in one name.
    fn with_sibling(&self, other: &Self) -> Option<Self> {
        let shared = shared_folder(self.start, other.start);
        let [a, b] =
            [self, other].map(|it| it.start[shared..].split_once('/').map(|(_, rest)| (it.base, rest, it.end)));
        (a == b && a.is_some_and(|it| it.0 == Base::Project)).then(|| Self {
            base: Base::Search,
            start: &self.start[..shared],
            ..*self
        })
    }

    fn explains(&self, (it, places): &(&Use<'_>, BTreeMap<Place<'_>, u32>)) -> bool {
        match self.base {
            Base::Search => it.hits.iter().any(|hit| hit.end == self.end && hit.start.starts_with(self.start)),
            _ => places.contains_key(self),
        }
    }
}

/// The part of `sorted` that lies around `from`.
pub fn around<T>(sorted: &[T], from: u32, file: impl Fn(&T) -> u32) -> &[T] {
    let first = sorted.partition_point(|it| file(it) < from).saturating_sub(MOST_NAMESAKES / 2);
    let rest = &sorted[first.min(sorted.len().saturating_sub(MOST_NAMESAKES))..];
    &rest[..rest.len().min(MOST_NAMESAKES)]
}

/// The places that explain most of `uses`, in the order in which to try them, and whether any use is left.
///
/// A place must explain `least` different strings, and `fits` the first place. `rank` counts a file's own references.
pub fn choose<'a>(
    index: &Index<'_>,
    uses: &[Use<'a>],
    least: usize,
    fits: impl Fn(&Place<'a>, &Place<'a>) -> bool,
    rank: impl Fn(u32) -> usize,
) -> (Vec<Place<'a>>, bool) {
    let all = Vec::from_iter(uses.iter().filter(|it| !it.hits.is_empty()).map(|it| (it, places(index, it))));
    let mut open = Vec::from_iter(&all);
    let (mut chosen, mut definitions) = (Vec::<Place<'a>>::new(), BTreeSet::new());
    for _ in 0..MOST_PLACES {
        let mut votes = BTreeMap::<Place<'a>, (BTreeSet<&str>, usize, usize)>::new();
        for (it, places) in &open {
            for (&place, &file) in places {
                let (strings, uses, ranks) = votes.entry(place).or_default();
                strings.insert(it.written);
                (*uses, *ranks) = (*uses + 1, *ranks + rank(file));
            }
        }
        votes.retain(|place, (strings, ..)| strings.len() >= least && chosen.first().is_none_or(|it| fits(it, place)));
        let best = votes.iter().max_by_key(|(_, (strings, uses, ranks))| (strings.len(), *uses, *ranks));
        let Some((&best, (strings, _, ranks))) = best else { break };
        // Nothing tells which of two folders is meant if both have the names, so neither may come first.
        let rivals = votes.iter().filter(|(_, (its, ..))| its.intersection(strings).count() * 5 >= strings.len() * 4);
        // No search can choose among the folders after one that the referrer names.
        if rivals.clone().any(|(it, _)| it.rest != best.rest && Place { rest: best.rest, ..*it } == best) {
            open.retain(|it| !best.explains(it));
            continue;
        }
        let rivals = rivals.filter_map(|(rival, _)| best.with_sibling(rival));
        let overlaps = |earlier: &Place<'a>| all.iter().any(|it| earlier.explains(it) && best.explains(it));
        let earlier = chosen.iter().filter_map(|it| best.with_sibling(it).filter(|_| overlaps(it)));
        let best = mirror(index, &Vec::from_iter(open.iter().map(|it| it.0)), best)
            .or(rivals.chain(earlier).min())
            .unwrap_or(best);
        if best.base == Base::Search {
            chosen.retain(|it| it.base != Base::Project || it.end != best.end || !it.start.starts_with(best.start));
        }
        definitions.extend((*ranks > 0).then_some(best));
        // An image may explain every use, although the game reads the definition beside it where there is one.
        let beside = votes.iter().filter(|(it, vote)| {
            *ranks == 0 && vote.2 > 0 && Place { end: best.end, ..**it } == best && !it.end.contains('/')
        });
        let beside = beside.map(|(&it, _)| it).find(|it| fits(&best, it));
        definitions.extend(beside);
        // A path that leads to a file from the project's folder means that one, and not a namesake further down.
        let is_nearer = |(it, vote): &(&Place<'a>, &(BTreeSet<&str>, usize, usize))| {
            it.is_whole_path() && !best.is_whole_path() && vote.0.iter().all(|it| it.contains('/')) && fits(&best, it)
        };
        let nearer = votes.iter().filter(is_nearer).max_by_key(|(_, vote)| vote.0.len()).map(|(&it, _)| it);
        let taken = Vec::from_iter([best].into_iter().chain(beside).chain(nearer));
        open.retain(|it| !taken.iter().any(|place| place.explains(it)));
        chosen.extend(taken);
    }
    // A mod's own file comes before the game's, a file before the series that only starts as its name does, and a
    // sprite's definition before the image that it names.
    chosen.sort_by_key(|it| {
        let (is_series, is_plain_image) = (it.end.contains(paths::ANY_NUMBER), !definitions.contains(it));
        (it.base == Base::Search, it.base == Base::Project, is_series, !it.is_whole_path(), is_plain_image)
    });
    (chosen, !open.is_empty())
}

/// Each place from which a use leads to a file.
fn places<'a>(index: &Index<'_>, it: &Use<'a>) -> BTreeMap<Place<'a>, u32> {
    let from = index.path(it.from);
    let mut places = BTreeMap::new();
    for &Hit { file, start, end } in it.hits.iter().filter(|hit| is_plain(&hit.end.replace(paths::ANY_NUMBER, ""))) {
        let shared = shared_folder(from, start);
        let is_beside = shared + paths::file_name(from).len() == from.len() && !it.written.starts_with('/');
        let own_names = [(Base::Parent, paths::folder(from)), (Base::Stem, paths::without_extension(from))];
        for (base, name) in own_names.map(|(base, path)| (base, paths::file_name(path))) {
            // A folder that holds the referrer needs no name.
            let rest = paths::endings(&start[shared..]).find_map(|it| it.strip_prefix(name)?.strip_prefix('/'));
            if let Some(rest) = rest.filter(|_| is_plain(start)) {
                places.insert(
                    Place { base, start: &start[..start.len() - rest.len() - name.len() - 1], rest, end },
                    file,
                );
            }
        }
        let bases = [(Base::Project, 0), (Base::Above, shared), (Base::Folder, shared)];
        for (base, skipped) in bases.into_iter().take(if is_beside { 3 } else { 2 }) {
            if is_plain(&start[skipped..]) {
                places.insert(Place { base, start: &start[skipped..], rest: "", end }, file);
            }
        }
    }
    places
}

/// Where folders repeat one layout, as mods do, a fixed folder would lead each to the files of one. This gives the
/// place that leads each to its own.
fn mirror<'a>(index: &Index<'_>, uses: &[&Use<'a>], fixed: Place<'a>) -> Option<Place<'a>> {
    let is_fixed = |hit: &Hit<'_>| fixed.base == Base::Project && (hit.start, hit.end) == (fixed.start, fixed.end);
    let mut uses = uses.iter().filter(|it| it.hits.iter().any(is_fixed));
    let holds_referrers = uses.clone().any(|it| index.path(it.from).starts_with(fixed.start));
    uses.find_map(|it| {
        let from = index.path(it.from);
        it.hits.iter().filter(|hit| hit.end == fixed.end && hit.file != it.from).find_map(|hit| {
            let shared = shared_folder(from, hit.start);
            let start = &hit.start[shared..];
            let is_alike =
                if start.is_empty() { holds_referrers } else { paths::endings(fixed.start).any(|it| it == start) };
            (is_alike && shared > shared_folder(from, fixed.start)).then_some(Place {
                base: Base::Above,
                start,
                ..fixed
            })
        })
    })
}

/// The length, with its slash, of the deepest folder in which both paths start.
fn shared_folder(a: &str, b: &str) -> usize {
    let same = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    memchr::memrchr(b'/', &a.as_bytes()[..same]).map_or(0, |slash| slash + 1)
}
