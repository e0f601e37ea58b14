//! Rows of varying length in two flat arrays: where each row ends, and all rows' items.

use std::marker::PhantomData;
use std::ops::Range;

use bytes::Bytes;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, IntoBytes};

use crate::Cause;

/// A `u32`, or an index type that wraps one.
pub trait Number: Copy + Ord + From<u32> + Into<u32> {
    /// The place in a slice that it stands for.
    fn index(self) -> usize {
        self.into() as usize
    }
}

impl<T: Copy + Ord + From<u32> + Into<u32>> Number for T {}

/// A row of numbers for each of a run of indexes, such as each asset's dependencies.
#[derive(Debug, Clone)]
pub struct Lists<Row = u32, Item = Row> {
    ends: Vec<u32>,
    items: Vec<Item>,
    row: PhantomData<Row>,
}

impl<Row, Item> Default for Lists<Row, Item> {
    fn default() -> Self {
        Self { ends: Vec::new(), items: Vec::new(), row: PhantomData }
    }
}

impl<Row: Number, Item: Number> Lists<Row, Item> {
    /// Puts each `(row, item)` in its row. Rows come out sorted, without repeats.
    pub fn new(rows: usize, pairs: impl Iterator<Item = (Row, Item)> + Clone) -> Self {
        let mut ends = vec![0u32; rows];
        pairs.clone().for_each(|(row, _)| ends[row.index()] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut items = vec![Item::from(0); total as usize];
        for (row, item) in pairs {
            items[ends[row.index()] as usize] = item;
            ends[row.index()] += 1;
        }
        let (mut start, mut kept) = (0, 0);
        for end in &mut ends {
            let row = start..*end as usize;
            items[row.clone()].sort_unstable();
            for i in row.clone() {
                if i == row.start || items[i] != items[kept - 1] {
                    items[kept] = items[i];
                    kept += 1;
                }
            }
            (start, *end) = (row.end, kept as u32);
        }
        items.truncate(kept);
        Self { ends, items, row: PhantomData }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    /// One row, which is empty past the last.
    pub fn row(&self, row: Row) -> &[Item] {
        let Some(&end) = self.ends.get(row.index()) else { return &[] };
        let start = row.index().checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.items[start as usize..end as usize]
    }

    /// Every `(row, item)`, in order.
    pub fn pairs(&self) -> impl Iterator<Item = (Row, Item)> + Clone + '_ {
        (0..self.rows() as u32).map(Row::from).flat_map(|row| self.row(row).iter().map(move |&item| (row, item)))
    }

    /// For each item below `rows`, the rows that hold it.
    pub fn reversed(&self, rows: usize) -> Lists<Item, Row> {
        Lists::new(rows, self.pairs().map(|(row, item)| (item, row)))
    }
}

impl Lists {
    /// With rows as the edges of a graph, the longest path down from each row; `None` if there is a cycle.
    pub fn heights(&self) -> Option<Vec<u32>> {
        let rows = 0..self.rows() as u32;
        let parents = self.reversed(self.rows());
        let mut waiting: Vec<usize> = rows.clone().map(|row| self.row(row).len()).collect();
        let mut ready: Vec<u32> = rows.filter(|&row| self.row(row).is_empty()).collect();
        let mut heights = vec![0; self.rows()];
        while let Some(row) = ready.pop() {
            for &parent in parents.row(row) {
                heights[parent as usize] = heights[parent as usize].max(heights[row as usize] + 1);
                waiting[parent as usize] -= 1;
                if waiting[parent as usize] == 0 {
                    ready.push(parent);
                }
            }
        }
        waiting.iter().all(|&left| left == 0).then_some(heights)
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let items: Vec<U32> = self.items.iter().map(|&item| item.into()).collect();
        encode_rows(&self.ends, items.as_bytes())
    }
}

pub(super) fn encode_strings<'a>(strings: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let mut text = String::new();
    let mut ends = Vec::new();
    for string in strings {
        text.push_str(string);
        ends.push(text.len() as u32);
    }
    encode_rows(&ends, text.as_bytes())
}

/// A table with no items takes no bytes, however many rows it has.
fn encode_rows(ends: &[u32], items: &[u8]) -> Vec<u8> {
    if items.is_empty() {
        return Vec::new();
    }
    let mut bytes = Vec::with_capacity(4 + ends.len() * 4 + items.len());
    bytes.extend((ends.len() as u32).to_le_bytes());
    bytes.extend(ends.iter().flat_map(|end| end.to_le_bytes()));
    bytes.extend_from_slice(items);
    bytes
}

/// A table of rows, read in place.
#[derive(Default)]
struct Stored {
    ends: Bytes,
    items: Bytes,
}

const BAD_TABLE: &str = "a table does not fit its section";

impl Stored {
    fn parse(section: Bytes, item_size: usize) -> Result<Self, Cause> {
        if section.is_empty() {
            return Ok(Self::default());
        }
        let (rows, rest) = U32::read_from_prefix(&section).map_err(|_| Cause::Damaged(BAD_TABLE))?;
        let (ends, items) =
            <[U32]>::ref_from_prefix_with_elems(rest, rows.get() as usize).map_err(|_| Cause::Damaged(BAD_TABLE))?;
        // A fold rather than `all`, so that it is vectorised.
        let rising = ends.windows(2).fold(true, |rising, pair| rising & (pair[0].get() <= pair[1].get()));
        let total = ends.last().map_or(0, |end| u64::from(end.get()));
        Cause::unless(rising && total * item_size as u64 == items.len() as u64, BAD_TABLE)?;
        Ok(Self { ends: section.slice_ref(ends.as_bytes()), items: section.slice_ref(items) })
    }

    fn rows(&self) -> usize {
        self.ends.len() / 4
    }

    fn span(&self, row: u32) -> Range<usize> {
        let ends = self.ends.as_chunks::<4>().0;
        let end = |row: u32| ends.get(row as usize).map(|end| u32::from_le_bytes(*end) as usize);
        match end(row) {
            Some(stop) => row.checked_sub(1).and_then(end).unwrap_or(0)..stop,
            None => 0..0,
        }
    }
}

/// Stored [`Lists`].
pub(super) struct StoredLists(Stored);

impl StoredLists {
    /// Checks that there are `rows` rows, and that every item is below `bound`.
    pub fn parse(section: Bytes, rows: usize, bound: usize) -> Result<Self, Cause> {
        let stored = Stored::parse(section, 4)?;
        let largest = stored.items.as_chunks::<4>().0.iter().map(|item| u32::from_le_bytes(*item)).max();
        let fits = largest.is_none_or(|largest| (largest as usize) < bound && stored.rows() == rows);
        Cause::unless(fits, "a table names a row that does not exist")?;
        Ok(Self(stored))
    }

    pub fn row(&self, row: u32) -> impl ExactSizeIterator<Item = u32> + Clone + use<'_> {
        self.0.items.as_chunks::<4>().0[self.0.span(row)].iter().map(|item| u32::from_le_bytes(*item))
    }

    pub fn pairs(&self) -> impl Iterator<Item = (u32, u32)> + Clone + '_ {
        (0..self.0.rows() as u32).flat_map(|row| self.row(row).map(move |item| (row, item)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.items.is_empty()
    }
}

/// Stored strings, sorted by their bytes.
pub(super) struct StoredStrings(Stored);

impl StoredStrings {
    pub fn parse(section: Bytes) -> Result<Self, Cause> {
        let strings = Self(Stored::parse(section, 1)?);
        let text = &strings.0.items;
        let valid = text.is_ascii() || (0..strings.len() as u32).all(|row| str::from_utf8(strings.bytes(row)).is_ok());
        Cause::unless(valid, "a name is not UTF-8")?;
        Ok(strings)
    }

    pub fn len(&self) -> usize {
        self.0.rows()
    }

    pub fn get(&self, row: u32) -> &str {
        str::from_utf8(self.bytes(row)).unwrap_or_default()
    }

    pub fn find(&self, string: &str) -> Option<u32> {
        let row = self.partition_point(|bytes| bytes < string.as_bytes());
        ((row as usize) < self.len() && self.bytes(row) == string.as_bytes()).then_some(row)
    }

    pub fn starting_with(&self, prefix: &str) -> Range<u32> {
        let prefix = prefix.as_bytes();
        self.partition_point(|bytes| bytes < prefix)
            ..self.partition_point(|bytes| bytes < prefix || bytes.starts_with(prefix))
    }

    fn bytes(&self, row: u32) -> &[u8] {
        &self.0.items[self.0.span(row)]
    }

    fn partition_point(&self, is_before: impl Fn(&[u8]) -> bool) -> u32 {
        let (mut low, mut high) = (0, self.len() as u32);
        while low < high {
            let middle = low + (high - low) / 2;
            if is_before(self.bytes(middle)) { low = middle + 1 } else { high = middle }
        }
        low
    }
}
