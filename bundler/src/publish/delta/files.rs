//! Groups new contents by the file that they belong to. Only a whole game has files of several contents.

use std::collections::BTreeMap;
use std::ops::Range;

use baler_manifest::whole_game::{GameFile, file_of_part, is_whole_game};
use baler_manifest::{Asset, Manifest};

use super::old::joined;
use super::rope::{Extent, Rope};

/// What the first bytes of ELF, PE, Mach-O and WebAssembly files are.
const PROGRAM_STARTS: [&[u8]; 6] =
    [b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm"];

pub(super) struct NewFile<'a> {
    /// The asset that has its name.
    pub asset: Asset<'a>,
    pub contents: Vec<Asset<'a>>,
    pub rope: Rope,
    /// The runs of its contents that the old release lacks.
    pub changed: Vec<Range<u64>>,
}

/// The files that have the `changed` contents.
pub(super) fn of<'a>(new: &'a Manifest, changed: &[Asset<'a>]) -> Vec<NewFile<'a>> {
    let mut files = BTreeMap::<usize, NewFile<'a>>::new();
    for &content in changed {
        let whole = file_of_part(content.path()).filter(|_| is_whole_game(new)).and_then(|name| new.exact_asset(name));
        let asset = whole.unwrap_or(content);
        let file = files.entry(whole.map_or(content.index(), |it| usize::MAX - it.index())).or_insert_with(|| {
            let contents = if whole.is_some() { GameFile::of(asset).contents } else { vec![content] };
            NewFile { asset, rope: contents.iter().copied().map(Extent::of).collect(), contents, changed: Vec::new() }
        });
        file.changed.push(file.rope.range_of(content.index() - file.contents[0].index()));
    }
    // An empty content has an empty run.
    let join = |file: NewFile<'a>| match file.rope.len() {
        0 => file,
        _ => NewFile { changed: joined(file.changed, 0), ..file },
    };
    files.into_values().map(join).collect()
}

impl<'a> NewFile<'a> {
    /// The places among its contents of those that have bytes in `range`.
    pub fn places(&self, range: &Range<u64>) -> Range<usize> {
        match self.contents.len() {
            1 => 0..1,
            _ => self.rope.number_at(range.start)..self.rope.number_at(range.end - 1) + 1,
        }
    }

    /// `range`, widened to whole contents.
    pub fn widened(&self, range: &Range<u64>) -> Range<u64> {
        let places = self.places(range);
        self.rope.range_of(places.start).start..self.rope.range_of(places.end - 1).end
    }
}

pub(super) fn is_program(start: &[u8]) -> bool {
    PROGRAM_STARTS.iter().any(|magic| start.starts_with(magic))
}
