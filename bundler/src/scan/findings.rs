//! What a scanner reports, and how that becomes a [`Scanned`].

use baler_manifest::nfc;
use foldhash::{HashMap, HashSet};

use super::scanned::{Id, Mention, Place, Span, Target, parse_uid};
use super::{ScanError, Scanned, paths};
use crate::settings::RelativeTo;

/// No asset has a longer name, so more of a reference would only fill the cache and the warning.
const MAX_WRITTEN: usize = 8192;

/// One file's mention of another.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Reference<'a> {
    written: Written<'a>,
    relative_to: RelativeTo,
    line: u32,
    weak: bool,
    optional: bool,
}

/// A [`Target`] as its file spells it.
#[derive(Debug, Clone, Copy)]
pub(super) enum Written<'a> {
    Path(&'a str),
    Id(Id<&'a str>),
    UidOr(u64, &'a str),
    Imported(&'a str),
    Include(&'a str),
    Siblings(&'a str),
    Match(u32, &'a str),
    Defold(&'a str),
    Module(&'a str),
    Resource(&'a str),
    Page(&'a str),
    Tiles(&'a str),
}

impl<'a> Reference<'a> {
    /// A strong reference to `path`, from the scanned file's folder.
    ///
    /// Godot's `res://` and `uid://` are understood. Other URLs and empty paths are ignored.
    pub fn new(path: &'a str) -> Self {
        Self::to(parse_uid(path).map_or(Written::Path(path), |uid| Written::Id(Id::Uid(uid))))
    }

    pub(super) fn to(written: Written<'a>) -> Self {
        Self { written, relative_to: RelativeTo::File, line: 0, weak: false, optional: false }
    }

    /// A path from a root that the file does not tell, so it is looked for in each folder above the file.
    pub(super) fn from_above(path: &'a str) -> Self {
        if path.is_empty() || paths::is_url(path) { Self::new(path) } else { Self::to(Written::Include(path)) }
    }

    pub(super) fn id(id: Id<&'a str>) -> Self {
        Self::to(Written::Id(id))
    }

    /// The game loads the target later: it is shipped, but not loaded with the scanned file.
    pub fn weak(self) -> Self {
        Self { weak: true, ..self }
    }

    /// The path may name no file, so a missing target is not warned of.
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    /// Sets the folder from which the path starts.
    pub fn relative_to(self, relative_to: RelativeTo) -> Self {
        Self { relative_to, ..self }
    }

    /// Sets the line that warnings name, from 1.
    pub fn at_line(self, line: u32) -> Self {
        Self { line, ..self }
    }
}

/// Collects the references of one file. Repeats count once.
#[derive(Debug, Default)]
pub struct Findings {
    folder: String,
    scanned: Scanned,
    spans: HashMap<Box<str>, Span>,
    seen: HashSet<Mention>,
    /// A built-in scanner has understood the file.
    pub(super) is_known_format: bool,
    /// The strings in such a file whose meaning only the game knows, with their lines.
    pub(super) untyped: Vec<(String, u32)>,
}

impl Findings {
    pub(super) fn new(path: &str) -> Self {
        Self { folder: paths::folder(path).to_owned(), ..Self::default() }
    }

    /// Records a reference.
    pub fn add(&mut self, reference: Reference<'_>) {
        let Reference { written, relative_to, line, weak, optional } = reference;
        let target = match written {
            Written::Path(path) => self.place(path, relative_to).map(Target::Place),
            Written::Id(id) => Some(Target::Id(id.map(|name| self.intern(name)))),
            Written::UidOr(uid, path) => {
                Some(self.place(path, relative_to).map_or(Target::Id(Id::Uid(uid)), |place| Target::UidOr(uid, place)))
            }
            Written::Imported(path) => path.strip_prefix("res://").map(|path| Target::Imported(self.intern(path))),
            Written::Include(path) => Some(Target::Include(self.intern(path))),
            Written::Siblings(pattern) => Some(Target::Siblings(self.intern(pattern))),
            Written::Match(rule, groups) => Some(Target::Match(rule, self.intern(groups))),
            Written::Defold(path) => Some(Target::Defold(self.intern(path))),
            Written::Module(path) => Some(Target::Module(self.intern(path))),
            Written::Resource(name) => Some(Target::Resource(self.intern(name))),
            Written::Page(path) => self.place(path, relative_to).map(Target::Page),
            Written::Tiles(path) => self.place(path, relative_to).map(Target::Tiles),
        };
        let Some(target) = target else { return };
        let backslashes = matches!(written, Written::Path(path) | Written::UidOr(_, path) | Written::Include(path) | Written::Page(path) | Written::Match(_, path)
            if path.contains('\\'));
        let mention = Mention { target, line: 0, weak, optional, backslashes };
        if self.seen.insert(mention) {
            self.scanned.mentions.push(Mention { line, ..mention });
        }
    }

    /// Records a string that may hold a path, for a `[[scanners]]` table with no pattern.
    pub(super) fn add_untyped(&mut self, text: &str, line: u32) {
        if text.contains('.') {
            self.untyped.push((text.to_owned(), line));
        }
    }

    /// Records a name by which other files may refer to this one.
    pub(super) fn declare(&mut self, id: Id<&str>) {
        let id = id.map(|name| self.intern(name));
        self.scanned.ids.push(id);
    }

    pub(super) fn has_certain_reference(&self) -> bool {
        self.scanned.has_certain_reference()
    }

    pub(super) fn fail(&mut self, error: ScanError) {
        self.scanned.failure.get_or_insert_with(|| Box::new(error));
    }

    pub(super) fn finish(mut self) -> Scanned {
        self.scanned.strings.shrink_to_fit();
        self.scanned.mentions.shrink_to_fit();
        self.scanned.ids.shrink_to_fit();
        self.scanned
    }

    fn place(&mut self, written: &str, relative_to: RelativeTo) -> Option<Place> {
        if let Some(path) = written.strip_prefix("res://") {
            // `::` leads to a resource inside the file.
            return Some(Place::Godot(self.intern(path.split_once("::").map_or(path, |(file, _)| file))));
        }
        if written.is_empty() || paths::is_url(written) {
            return None;
        }
        let (folder, path) = match relative_to {
            RelativeTo::File => (self.folder.as_str(), written),
            RelativeTo::Project => ("", written.strip_prefix('/').unwrap_or(written)),
        };
        let mut buffer = String::new();
        Some(match paths::join(folder, path, &mut buffer).filter(|_| !paths::is_absolute(path)) {
            Some(joined) => Place::Project(self.intern(joined)),
            None => Place::Outside(self.intern(written)),
        })
    }

    fn intern(&mut self, text: &str) -> Span {
        let text = nfc(&text[..text.floor_char_boundary(MAX_WRITTEN)]);
        if let Some(&span) = self.spans.get(&*text) {
            return span;
        }
        let strings = &mut self.scanned.strings;
        let start = strings.len() as u32;
        strings.push_str(&text);
        let span = Span { start, end: strings.len() as u32 };
        self.spans.insert(text.into(), span);
        span
    }
}
