//! A patch's file. Numbers of one kind are kept together, because so they compress best.

#[cfg(feature = "delta")]
use baler_delta::streams::{Format, MOST_PACKED};

use super::facts::{self, Fact};
use super::{Alias, Origin, Outline, Part, Patch, Span, Step, Target, Window};
#[cfg(feature = "delta")]
use super::{Source, Stream};
use crate::header::Header;
use crate::site::Blob;
use crate::site::numbers::{Reader, Writer, repeat};
use crate::{Cause, Manifest, limits};

const HEADER: Header =
    Header { magic: *b"BALERPAT", version: if cfg!(feature = "delta") { 2 } else { 1 }, kind: "patch" };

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
    /// Where the last span ended.
    last_end: u64,
    is_extended: bool,
    /// The sources' sizes.
    #[cfg(feature = "delta")]
    sources: Vec<u64>,
}

impl<T> Columns<T> {
    fn is_extended(&self) -> bool {
        cfg!(feature = "delta") && self.is_extended
    }

    /// The length of an old asset or a source.
    fn size_of(&self, asset: u32, old: &Manifest) -> Option<u64> {
        #[cfg(feature = "delta")]
        if let Some(place) = (asset as usize).checked_sub(old.assets().len()) {
            return self.sources.get(place).copied();
        }
        old.asset_at(asset as usize).map(|asset| asset.size())
    }
}

impl Patch {
    /// The file of the patch from `old` to `new`, which have the same content key or none.
    pub fn to_bytes(&self, old: &Manifest, new: &Manifest) -> Result<Vec<u8>, Cause> {
        let mut columns = Columns::<Writer> { is_extended: self.is_extended, ..Columns::default() };
        columns.patch(self, old);
        let mut plain = Writer::default();
        let (changes, adds_facts) = changes(&facts::of(old), &facts::of(new));
        for column in [changes, columns.shape, columns.indexes, columns.sizes] {
            plain.bytes(&column.0);
        }
        let mut file = Writer(Header { version: 1 + u32::from(self.is_extended), ..HEADER }.to_bytes().to_vec());
        let windows = || self.parts.iter().flat_map(|part| &part.windows);
        file.number(1 + windows().count() as u64);
        [self.hashes].into_iter().chain(windows().map(|window| window.stored)).for_each(|blob| file.blob(blob));
        file.number(plain.0.len() as u64);
        // Only new facts have names, and indexing the old ones takes seconds in a large game.
        let names = if adds_facts { names(old) } else { Vec::new() };
        file.0.extend(old.codec().encode_delta(&plain.0, &names, 19)?);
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
        let (shape, indexes, sizes) = (column()?, column()?, column()?);
        let is_extended = cfg!(feature = "delta") && !Header { version: 1, ..HEADER }.starts(bytes);
        let mut columns = Columns { shape, indexes, sizes, is_extended, ..Columns::default() };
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

/// The places of the old facts that went, and the new facts in full. It also says whether any came.
fn changes(old: &[Fact<'_>], new: &[Fact<'_>]) -> (Writer, bool) {
    let went = lacking(old, new);
    let came = Vec::from_iter(lacking(new, old).into_iter().map(|index| new[index as usize]));
    let (mut out, mut last) = (Writer::default(), 0);
    out.number(went.len() as u64);
    went.into_iter().for_each(|index| out.index(&mut last, index));
    out.number(came.len() as u64);
    for fact in &came {
        out.number(fact.kind.into());
        out.number(fact.flags.into());
        out.bytes(fact.subject.as_bytes());
        out.bytes(fact.object.as_bytes());
    }
    (out, !came.is_empty())
}

/// The places of those `facts` that `others` lack. Both are sorted.
fn lacking(facts: &[Fact<'_>], others: &[Fact<'_>]) -> Vec<u32> {
    let mut others = others.iter().peekable();
    let is_lacking = |&(_, fact): &(u32, &Fact<'_>)| {
        while others.next_if(|&other| other < fact).is_some() {}
        others.peek() != Some(&fact)
    };
    (0..).zip(facts).filter(is_lacking).map(|(index, _)| index).collect()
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
        #[cfg(feature = "delta")]
        if self.is_extended() {
            self.shape.number(patch.sources.len() as u64);
            patch.sources.iter().for_each(|source| self.source(source, old));
        }
        self.shape.number(patch.parts.len() as u64);
        for part in &patch.parts {
            self.flag(part.is_fallback);
            self.shape.number(part.targets.len() as u64);
            part.targets.iter().for_each(|target| self.target(target, old));
            self.shape.number(part.windows.len() as u64);
            for window in &part.windows {
                self.flag(window.is_near);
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

    /// Version 1 has no flags.
    fn flag(&mut self, flag: bool) {
        if self.is_extended() {
            self.shape.number(flag.into());
        }
    }

    #[cfg(feature = "delta")]
    fn source(&mut self, source: &Source, old: &Manifest) {
        self.shape.number(source.streams.len() as u64);
        for stream in &source.streams {
            self.shape.number(stream.format as u64);
            self.shape.number(stream.setting.map_or(0, |setting| u64::from(setting) + 1));
            self.shape.number(stream.spans.len() as u64);
            stream.spans.iter().for_each(|&span| self.span(span, old));
        }
        self.sizes.number(source.size);
        self.sources.push(source.size);
    }

    fn target(&mut self, target: &Target, old: &Manifest) {
        self.indexes.index(&mut self.last_new, target.asset);
        self.flag(target.is_unpacked);
        #[cfg(feature = "delta")]
        if self.is_extended() {
            self.shape.number(target.sizes.len() as u64);
            target.sizes.iter().for_each(|&size| self.sizes.number(size));
        }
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
        let last_end = if span.asset == self.last_old { self.last_end } else { 0 };
        self.indexes.index(&mut self.last_old, span.asset);
        let is_whole = self.size_of(span.asset, old) == Some(span.len);
        self.shape.number((!is_whole).into());
        if !is_whole {
            match self.is_extended() {
                true => self.indexes.distance(last_end, span.start),
                false => self.sizes.number(span.start),
            }
            self.sizes.number(span.len);
        }
        self.last_end = span.start + span.len;
    }
}

impl Columns<Reader<'_>> {
    fn patch(&mut self, files: &mut impl Iterator<Item = Blob>, old: &Manifest) -> Result<Patch, Cause> {
        let mut file = || files.next().ok_or(Cause::Damaged("it names too few files"));
        let hashes = file()?;
        #[cfg(feature = "delta")]
        let sources = self.sources(old)?;
        let parts = repeat(self.shape.number()?, || {
            let is_fallback = self.flag()?;
            let targets = repeat(self.shape.number()?, || self.target(old))?;
            let windows = repeat(self.shape.number()?, || self.window(file()?, old))?;
            let fresh = targets.iter().map(Target::fresh_size).fold(0, u64::saturating_add);
            Cause::unless(fresh == windows.iter().map(|window| window.size).sum(), "its windows miss their targets")?;
            Ok(Part { targets, windows, is_fallback })
        })?;
        let aliases = repeat(self.shape.number()?, || {
            let asset = self.indexes.index(&mut self.last_new)?;
            let origin = match self.shape.at_most(1)? {
                0 => Origin::Old(self.indexes.index(&mut self.last_old)?),
                _ => Origin::New(self.indexes.index(&mut { asset })?),
            };
            Ok(Alias { asset, origin })
        })?;
        let patch = Patch {
            is_extended: self.is_extended(),
            #[cfg(feature = "delta")]
            sources,
            hashes,
            parts,
            aliases,
        };
        Cause::unless(
            hashes.size == (16 * patch.contents().count() + old.codec().overhead()) as u64,
            "its hashes miss their targets",
        )?;
        Ok(patch)
    }

    fn flag(&mut self) -> Result<bool, Cause> {
        Ok(self.is_extended() && self.shape.at_most(1)? == 1)
    }

    /// They are unpacked from old assets, and never from each other.
    #[cfg(feature = "delta")]
    fn sources(&mut self, old: &Manifest) -> Result<Vec<Source>, Cause> {
        let mut numbers = old.assets().len() as u32..;
        let sources = repeat(if self.is_extended() { self.shape.number()? } else { 0 }, || {
            let streams = repeat(self.shape.number()?, || self.stream(old))?;
            Ok(Source {
                asset: numbers.next().unwrap_or_default(),
                size: self.sizes.at_most(limits::ASSET_SIZE)?,
                streams,
            })
        })?;
        self.sources = sources.iter().map(|source| source.size).collect();
        Ok(sources)
    }

    #[cfg(feature = "delta")]
    fn stream(&mut self, old: &Manifest) -> Result<Stream, Cause> {
        let format = Format::ALL[self.shape.at_most(Format::ALL.len() as u64 - 1)? as usize];
        let setting = self.shape.at_most(256)?.checked_sub(1).map(|setting| setting as u8);
        let spans = self.spans(old, MOST_PACKED as u64, "bytes in a compressed stream")?;
        Ok(Stream { format, setting, spans })
    }

    fn target(&mut self, old: &Manifest) -> Result<Target, Cause> {
        let (asset, is_unpacked) = (self.indexes.index(&mut self.last_new)?, self.flag()?);
        #[cfg(feature = "delta")]
        let sizes = match self.is_extended() {
            true => repeat(self.shape.number()?, || self.sizes.at_most(limits::ASSET_SIZE))?,
            false => Vec::new(),
        };
        let steps = repeat(self.shape.number()?, || match self.shape.at_most(1)? {
            0 => self.sizes.number().map(Step::Fresh),
            _ => self.span(old).map(Step::Copy),
        })?;
        let target = Target {
            asset,
            steps,
            #[cfg(feature = "delta")]
            sizes,
            is_unpacked,
        };
        Cause::within(target.size(), limits::ASSET_SIZE, "bytes in an asset")?;
        Ok(target)
    }

    fn window(&mut self, stored: Blob, old: &Manifest) -> Result<Window, Cause> {
        let (is_near, size) = (self.flag()?, self.sizes.at_most(Window::MAX_SIZE)?);
        let base = self.spans(old, Window::MAX_BASE, "bytes in a window's base")?;
        Cause::within(stored.size, 2 * Window::MAX_SIZE, "bytes in a window")?;
        Ok(Window { stored, size, base, is_near })
    }

    /// Spans that are at most `limit` bytes long together.
    fn spans(&mut self, old: &Manifest, limit: u64, unit: &'static str) -> Result<Vec<Span>, Cause> {
        let spans = repeat(self.shape.number()?, || self.span(old))?;
        Cause::within(spans.iter().map(|span| span.len).fold(0, u64::saturating_add), limit, unit)?;
        Ok(spans)
    }

    fn span(&mut self, old: &Manifest) -> Result<Span, Cause> {
        let (last, asset) = (self.last_old, self.indexes.index(&mut self.last_old)?);
        let size = self.size_of(asset, old).ok_or(Cause::Damaged("it names an asset that does not exist"))?;
        let mut span = Span { asset, start: 0, len: size };
        if self.shape.at_most(1)? == 1 {
            span.start = match self.is_extended() {
                true => self.indexes.distance(if asset == last { self.last_end } else { 0 }, size)?,
                false => self.sizes.at_most(size)?,
            };
            span.len = self.sizes.at_most(size - span.start)?;
        }
        self.last_end = span.start + span.len;
        Ok(span)
    }
}
