//! A patch's file. Numbers of one kind are kept together, because so they compress best.

use super::facts::{self, Fact};
use super::{Alias, Origin, Outline, Part, Patch, Span, Step, Target, Window};
use crate::header::Header;
use crate::site::Blob;
use crate::site::numbers::{Reader, Writer, repeat};
use crate::{Cause, Manifest, limits};

const HEADER: Header = Header { magic: *b"BALERPAT", version: 1, kind: "patch" };

/// The most bytes of old names that a patch's file is compressed against.
const MAX_NAMES: usize = 8 << 20;

#[derive(Default)]
struct Columns<T> {
    /// Counts, and whatever else is mostly the same few values.
    shape: T,
    indexes: T,
    sizes: T,
    /// The last index into the old and the new assets.
    last_old: u32,
    last_new: u32,
}

impl Patch {
    /// The file of the patch from `old` to `new`, which have the same content key or none.
    pub fn to_bytes(&self, old: &Manifest, new: &Manifest) -> Result<Vec<u8>, Cause> {
        let mut columns = Columns::<Writer>::default();
        columns.patch(self, old);
        let mut plain = Writer::default();
        for column in [changes(&facts::of(old), &facts::of(new)), columns.shape, columns.indexes, columns.sizes] {
            plain.bytes(&column.0);
        }
        let mut file = Writer(HEADER.to_bytes().to_vec());
        let windows = || self.parts.iter().flat_map(|part| &part.windows);
        file.number(1 + windows().count() as u64);
        [self.hashes].into_iter().chain(windows().map(|window| window.stored)).for_each(|blob| file.blob(blob));
        file.number(plain.0.len() as u64);
        file.0.extend(old.codec().encode_delta(&plain.0, &names(old), 19)?);
        Cause::within(plain.0.len().max(file.0.len()) as u64, Self::MAX_LEN, "bytes in a patch's outline")?;
        Ok(file.0)
    }

    /// The other files that a patch's file names: its hashes, and then its windows.
    pub fn files(bytes: &[u8]) -> Result<Vec<Blob>, Cause> {
        read_files(&mut Reader(HEADER.strip(bytes)?))
    }
}

impl Outline {
    /// Reads a patch's file, whose hash has been checked.
    pub fn parse(bytes: &[u8], old: &Manifest) -> Result<Self, Cause> {
        let mut file = Reader(HEADER.strip(bytes)?);
        let files = read_files(&mut file)?;
        let size = file.at_most(Patch::MAX_LEN)?;
        let plain = old.codec().decode_delta(file.0, &names(old), size)?;
        let mut plain = Reader(&plain);
        let changes = plain.bytes()?.to_vec();
        let mut column = || plain.bytes().map(Reader);
        let mut columns = Columns { shape: column()?, indexes: column()?, sizes: column()?, last_old: 0, last_new: 0 };
        Ok(Self { patch: columns.patch(&mut files.into_iter(), old)?, old: old.clone(), changes })
    }
}

fn read_files(file: &mut Reader<'_>) -> Result<Vec<Blob>, Cause> {
    repeat(file.number()?, || file.blob(16 * (limits::ASSETS as u64 + 1)))
}

fn names(manifest: &Manifest) -> Vec<u8> {
    let mut names = Writer::default();
    for name in manifest.bundles().map(|bundle| bundle.name()).chain(manifest.assets().map(|asset| asset.path())) {
        if names.0.len() >= MAX_NAMES {
            break;
        }
        names.bytes(name.as_bytes());
    }
    names.0
}

/// The places of the old facts that went, and the new facts in full.
fn changes(old: &[Fact<'_>], new: &[Fact<'_>]) -> Writer {
    let went: Vec<u32> = (0..).zip(old).filter(|(_, fact)| new.binary_search(fact).is_err()).map(|it| it.0).collect();
    let came: Vec<&Fact<'_>> = new.iter().filter(|fact| old.binary_search(fact).is_err()).collect();
    let (mut out, mut last) = (Writer::default(), 0);
    out.number(went.len() as u64);
    went.into_iter().for_each(|index| out.index(&mut last, index));
    out.number(came.len() as u64);
    for fact in came {
        out.number(fact.kind.into());
        out.number(fact.flags.into());
        out.bytes(fact.subject.as_bytes());
        out.bytes(fact.object.as_bytes());
    }
    out
}

pub(super) fn new_facts<'a>(changes: &'a [u8], old: Vec<Fact<'a>>) -> Result<Vec<Fact<'a>>, Cause> {
    let (mut changes, mut last) = (Reader(changes), 0);
    let went = repeat(changes.number()?, || changes.index(&mut last))?;
    let mut facts: Vec<_> =
        (0..).zip(old).filter(|(index, _)| went.binary_search(index).is_err()).map(|it| it.1).collect();
    for _ in 0..changes.number()? {
        let (kind, flags) = (changes.at_most(255)? as u8, changes.at_most(255)? as u8);
        facts.push(Fact { kind, flags, subject: changes.text()?, object: changes.text()? });
    }
    facts.sort();
    Ok(facts)
}

impl Columns<Writer> {
    fn patch(&mut self, patch: &Patch, old: &Manifest) {
        self.shape.number(patch.parts.len() as u64);
        for part in &patch.parts {
            self.shape.number(part.targets.len() as u64);
            part.targets.iter().for_each(|target| self.target(target, old));
            self.shape.number(part.windows.len() as u64);
            for window in &part.windows {
                self.sizes.number(window.size);
                self.shape.number(window.base.len() as u64);
                window.base.iter().for_each(|&span| self.span(span, old));
            }
        }
        self.shape.number(patch.aliases.len() as u64);
        for alias in &patch.aliases {
            self.indexes.index(&mut self.last_new, alias.asset);
            self.shape.number(matches!(alias.origin, Origin::New(_)).into());
            match alias.origin {
                Origin::Old(index) => self.indexes.index(&mut self.last_old, index),
                Origin::New(index) => self.indexes.index(&mut { alias.asset }, index),
            }
        }
    }

    fn target(&mut self, target: &Target, old: &Manifest) {
        self.indexes.index(&mut self.last_new, target.asset);
        self.shape.number(target.steps.len() as u64);
        for step in &target.steps {
            self.shape.number(matches!(step, Step::Copy(_)).into());
            match *step {
                Step::Copy(span) => self.span(span, old),
                Step::Fresh(len) => self.sizes.number(len),
            }
        }
    }

    fn span(&mut self, span: Span, old: &Manifest) {
        self.indexes.index(&mut self.last_old, span.asset);
        let is_whole = old.asset_at(span.asset as usize).is_some_and(|asset| asset.size() == span.len);
        self.shape.number((!is_whole).into());
        if !is_whole {
            self.sizes.number(span.start);
            self.sizes.number(span.len);
        }
    }
}

impl Columns<Reader<'_>> {
    fn patch(&mut self, files: &mut impl Iterator<Item = Blob>, old: &Manifest) -> Result<Patch, Cause> {
        let mut file = || files.next().ok_or(Cause::Damaged("it names too few files"));
        let hashes = file()?;
        let parts = repeat(self.shape.number()?, || {
            let targets = repeat(self.shape.number()?, || self.target(old))?;
            let windows = repeat(self.shape.number()?, || self.window(file()?, old))?;
            let fresh = targets.iter().map(Target::fresh_size).fold(0, u64::saturating_add);
            Cause::unless(fresh == windows.iter().map(|window| window.size).sum(), "its windows miss their targets")?;
            Ok(Part { targets, windows })
        })?;
        let aliases = repeat(self.shape.number()?, || {
            let asset = self.indexes.index(&mut self.last_new)?;
            let origin = match self.shape.at_most(1)? {
                0 => Origin::Old(self.indexes.index(&mut self.last_old)?),
                _ => Origin::New(self.indexes.index(&mut { asset })?),
            };
            Ok(Alias { asset, origin })
        })?;
        let patch = Patch { hashes, parts, aliases };
        Cause::unless(
            hashes.size == (16 * patch.targets().count() + old.codec().overhead()) as u64,
            "its hashes miss their targets",
        )?;
        Ok(patch)
    }

    fn target(&mut self, old: &Manifest) -> Result<Target, Cause> {
        let asset = self.indexes.index(&mut self.last_new)?;
        let steps = repeat(self.shape.number()?, || match self.shape.at_most(1)? {
            0 => self.sizes.number().map(Step::Fresh),
            _ => self.span(old).map(Step::Copy),
        })?;
        let target = Target { asset, steps };
        Cause::within(target.size(), limits::ASSET_SIZE, "bytes in an asset")?;
        Ok(target)
    }

    fn window(&mut self, stored: Blob, old: &Manifest) -> Result<Window, Cause> {
        let size = self.sizes.at_most(Window::MAX_SIZE)?;
        let base = repeat(self.shape.number()?, || self.span(old))?;
        let base_size = base.iter().map(|span| span.len).fold(0, u64::saturating_add);
        Cause::within(base_size, Window::MAX_BASE, "bytes in a window's base")?;
        Cause::within(stored.size, 2 * Window::MAX_SIZE, "bytes in a window")?;
        Ok(Window { stored, size, base })
    }

    fn span(&mut self, old: &Manifest) -> Result<Span, Cause> {
        let asset = self.indexes.index(&mut self.last_old)?;
        let size = old.asset_at(asset as usize).ok_or(Cause::Damaged("it names an asset that does not exist"))?.size();
        if self.shape.at_most(1)? == 0 {
            return Ok(Span { asset, start: 0, len: size });
        }
        let start = self.sizes.at_most(size)?;
        Ok(Span { asset, start, len: self.sizes.at_most(size - start)? })
    }
}
