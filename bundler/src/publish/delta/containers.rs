//! Unpacks the compressed streams that differ between a file and its predecessor, such as a zip's or a PNG's.

use std::io;
use std::ops::Range;

use baler_delta::streams::{self, Found, MOST_PACKED, Table};
use baler_manifest::site::{Source, Stream};
use baler_manifest::{Hash, limits};
use foldhash::HashSet;

use super::old::{Old, joined};
use super::rope::{Extent, Reader, Rope, Store};

/// A smaller stream costs less than naming it does.
const LEAST_STREAM: u64 = 96;
/// The old streams' recipes are a base for the new ones only if those are longer than this on average.
const SHORT_RECIPE: usize = 48;

/// The streams that only one of two files has.
pub(super) struct Changed {
    pub new: Vec<Found>,
    /// At their places in the old release.
    old: Vec<Found>,
}

/// Makes the unpacked forms of a file's ranges, and then the source that those repeat.
pub(super) struct Unpacker<'a> {
    changed: &'a Changed,
    store: &'a Store,
    /// The last stream's setting, which the next probably has too.
    setting: Option<u8>,
    /// How many streams it has unpacked, and how many fit no setting.
    pub count: usize,
    failures: usize,
    recipes_len: usize,
}

/// A file, and the ranges of it that the other file lacks.
pub(super) struct Side<'a> {
    pub rope: &'a Rope,
    pub file: Range<u64>,
    pub differing: Vec<Range<u64>>,
}

impl Changed {
    /// `None` unless both files have such streams.
    pub fn between(new: &Side<'_>, old: &Side<'_>, store: &Store) -> io::Result<Option<Self>> {
        let mut reader = store.reader();
        let ours = new.streams(&mut reader)?;
        let theirs = if ours.is_empty() { Vec::new() } else { old.streams(&mut reader)? };
        let without = |streams: &[(Found, Hash)], others: &[(Found, Hash)]| {
            let others = HashSet::from_iter(others.iter().map(|it| it.1));
            Vec::from_iter(streams.iter().filter(|it| !others.contains(&it.1)).map(|it| it.0.clone()))
        };
        let (new, old) = (without(&ours, &theirs), without(&theirs, &ours));
        Ok((!new.is_empty() && !old.is_empty()).then_some(Self { new, old }))
    }

    pub fn unpacker<'a>(&'a self, store: &'a Store) -> Unpacker<'a> {
        Unpacker { changed: self, store, setting: None, count: 0, failures: 0, recipes_len: 0 }
    }
}

impl Unpacker<'_> {
    /// The unpacked form of `range` of `file`.
    pub fn form(&mut self, file: &Rope, range: &Range<u64>) -> io::Result<Rope> {
        let (mut reader, mut table, mut rest, mut at) =
            (self.store.reader(), Table::default(), Vec::new(), range.start);
        let streams = &self.changed.new[self.changed.new.partition_point(|it| it.range.start < range.start)..];
        for Found { format, range: place } in streams.iter().take_while(|it| it.range.start < range.end) {
            // Trying every setting is slow, so a file is given up if most of its streams fit none.
            if self.failures > self.count + 4 {
                break;
            }
            let packed = reader.read(file, place.clone())?;
            let made = format.unpack(&packed).and_then(|it| Ok((it.recipe(it.setting(self.setting)?)?, it.plain)));
            let fits = |(recipe, plain): &(Vec<u8>, Vec<u8>)| table.add(place.start - at, *format, plain.len(), recipe);
            let Some((recipe, plain)) = made.ok().filter(fits) else {
                self.failures += 1;
                continue;
            };
            rest.extend(file.slice(at..place.start).chain([self.store.keep(&plain)?]));
            (at, self.setting) = (place.end, recipe.first().copied());
            (self.count, self.recipes_len) = (self.count + 1, self.recipes_len + recipe.len());
        }
        Ok([self.store.keep(&table.to_bytes())?].into_iter().chain(rest).chain(file.slice(at..range.end)).collect())
    }

    /// The source, and where its bytes are. `None` if the forms have no stream that it could serve.
    pub fn source(&self, old: &Old<'_>) -> io::Result<Option<(Source, Extent)>> {
        let setting = self.setting.filter(|_| self.recipes_len > self.count * SHORT_RECIPE);
        let stream = |it: &Found| Stream { format: it.format, setting, spans: old.spans(it.range.clone()).collect() };
        let source =
            Source { asset: 0, size: limits::ASSET_SIZE, streams: self.changed.old.iter().map(stream).collect() };
        let (mut reader, mut bytes) = (self.store.reader(), self.store.keep(&[])?);
        let read = |span, out: &mut Vec<u8>| old.extents(span).try_for_each(|extent| reader.append(extent, out));
        let keep = |plain: &[u8]| self.store.keep(plain).map(|kept| bytes = bytes.and(kept));
        Ok((self.count > 0 && source.unpack(read, keep)?).then_some((source, bytes)))
    }
}

impl Side<'_> {
    /// The streams that have bytes in the ranges that differ, in order, each with its hash.
    fn streams(&self, reader: &mut Reader<'_>) -> io::Result<Vec<(Found, Hash)>> {
        let Range { start, end } = self.file;
        let blocks =
            streams::unity_blocks(end - start, |it| reader.read(self.rope, start + it.start..start + it.end).ok());
        let mut found = match blocks {
            Some(blocks) => blocks
                .into_iter()
                .map(|it| Found { range: start + it.range.start..start + it.range.end, ..it })
                .collect(),
            None => self.search(reader)?,
        };
        found.retain(|Found { range, .. }| {
            let next = self.differing.get(self.differing.partition_point(|it| it.end <= range.start));
            range.end - range.start >= LEAST_STREAM && next.is_some_and(|it| it.start < range.end)
        });
        let hashed = |it: Found| reader.read(self.rope, it.range.clone()).map(|bytes| (it, Hash::of(&bytes)));
        found.into_iter().map(hashed).collect()
    }

    /// A stream may start long before the first byte that differs.
    fn search(&self, reader: &mut Reader<'_>) -> io::Result<Vec<Found>> {
        let (reach, mut found) = (MOST_PACKED as u64, Vec::<Found>::new());
        let widened = self.differing.iter().map(|it| it.start.saturating_sub(reach).max(self.file.start)..it.end);
        for range in joined(widened, 0) {
            for step in range.clone().step_by(2 * MOST_PACKED) {
                let start = found.last().map_or(step, |last| last.range.end.max(step));
                let limit = range.end.min(step + 2 * reach).max(start);
                let bytes = reader.read(self.rope, start..self.file.end.min(limit + reach))?;
                found.extend(streams::find(&bytes, (limit - start) as usize, start));
            }
        }
        Ok(found)
    }
}
