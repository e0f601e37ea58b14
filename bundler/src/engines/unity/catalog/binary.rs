//! The binary form, in which records refer to each other by their offsets.

use std::io;

use baler_manifest::Cause;
use foldhash::HashMap;

use super::model::{Budget, Catalog, Key, Location, OUT_OF_BOUNDS, counted, decode, is_bundle, numbers};

pub(super) const MAGIC: [u8; 4] = 0x0de3_8942_u32.to_le_bytes();
/// Version 1 came with Addressables 1.21, version 2 with 2.0, and version 3 with 4.0.
const NEWEST_VERSION: u32 = 3;
const NONE: u32 = u32::MAX;
/// Flags in a string's offset.
const IS_UTF16: u32 = 1 << 31;
const IS_IN_PARTS: u32 = 1 << 30;

struct Reader<'a> {
    bytes: &'a [u8],
    version: u32,
    budget: Budget,
    /// The offset of each location that has been met, and the reverse.
    offsets: Vec<u32>,
    number_at: HashMap<u32, u32>,
    /// The names of types and providers, which nearly all records share.
    class_names: HashMap<u32, String>,
}

pub(super) fn parse(bytes: &[u8], budget: Budget) -> Result<Catalog, Cause> {
    let [_, version, key_table] = numbers(bytes, 0)?;
    if !(1..=NEWEST_VERSION).contains(&version) {
        let why = format!(
            "this catalog has version {version}, and Baler reads 1 to {NEWEST_VERSION}; set \"Enable Json Catalog\" in Addressables' settings"
        );
        return Err(io::Error::new(io::ErrorKind::InvalidData, why).into());
    }
    let (offsets, number_at, class_names) = Default::default();
    let mut reader = Reader { bytes, version, budget, offsets, number_at, class_names };

    let mut keys = Vec::new();
    for record in reader.array(key_table)?.as_chunks::<8>().0 {
        let [name, locations] = numbers(record, 0)?;
        keys.push(Key { name: reader.key(name)?, locations: reader.locations(locations)? });
    }
    keys.retain(|key| !key.name.is_empty());

    let (mut locations, mut dependency_sets, mut set_at) = (Vec::new(), Vec::new(), HashMap::default());
    while let Some(&offset) = reader.offsets.get(locations.len()) {
        let [primary_key, internal_id, provider, dependencies, _, _, resource_type] = numbers(bytes, offset as usize)?;
        if dependencies != NONE && !set_at.contains_key(&dependencies) {
            set_at.insert(dependencies, dependency_sets.len() as u32);
            dependency_sets.push(reader.locations(dependencies)?);
        }
        locations.push(Location {
            primary_key: reader.string(primary_key, "/")?,
            internal_id: reader.string(internal_id, "/")?,
            is_bundle: is_bundle(&reader.class_name(provider)?, &reader.type_name(resource_type)?),
            dependencies: set_at.get(&dependencies).copied(),
        });
    }
    Ok(Catalog { locations, dependency_sets, keys, budget: reader.budget })
}

impl<'a> Reader<'a> {
    /// An array's length in bytes comes before its offset.
    fn array(&mut self, offset: u32) -> Result<&'a [u8], Cause> {
        if offset == NONE {
            return Ok(&[]);
        }
        let bytes = counted(self.bytes, offset.checked_sub(4).ok_or(OUT_OF_BOUNDS)? as usize)?;
        self.budget.spend(bytes.len()).map(|()| bytes)
    }

    fn locations(&mut self, offset: u32) -> Result<Vec<u32>, Cause> {
        let offsets = self.array(offset)?.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
        let number = |offset| {
            *self.number_at.entry(offset).or_insert_with(|| {
                self.offsets.push(offset);
                self.offsets.len() as u32 - 1
            })
        };
        Ok(offsets.map(number).collect())
    }

    /// It is empty unless the key is text.
    fn key(&mut self, offset: u32) -> Result<String, Cause> {
        let [key_type, value] = self.record(offset)?;
        if self.type_name(key_type)? != "System.String" {
            return Ok(String::new());
        }
        let [string, separator] = self.record(value)?;
        self.string(string, &String::from_utf16_lossy(&[separator as u16]))
    }

    fn type_name(&mut self, offset: u32) -> Result<String, Cause> {
        let [_assembly, class] = self.record(offset)?;
        self.class_name(class)
    }

    /// A class's name is compared only with short ones, so a longer one is dropped.
    fn class_name(&mut self, offset: u32) -> Result<String, Cause> {
        if let Some(name) = self.class_names.get(&offset) {
            return Ok(name.clone());
        }
        let name = Some(self.string(offset, ".")?).filter(|name| name.len() < 256).unwrap_or_default();
        self.class_names.insert(offset, name.clone());
        Ok(name)
    }

    fn record(&self, offset: u32) -> Result<[u32; 2], Cause> {
        if offset == NONE { Ok([NONE; 2]) } else { numbers(self.bytes, offset as usize) }
    }

    /// A string may be a linked list of parts, which runs from the last part to the first since version 2.
    fn string(&mut self, offset: u32, separator: &str) -> Result<String, Cause> {
        if offset & IS_IN_PARTS == 0 {
            return self.part(offset);
        }
        let (mut parts, mut next) = (Vec::new(), offset);
        while next != NONE {
            self.budget.spend(8)?;
            let [part, after] = self.record(next & !(IS_UTF16 | IS_IN_PARTS))?;
            parts.push(self.part(part)?);
            next = after;
        }
        if self.version >= 2 {
            parts.reverse();
        }
        Ok(parts.join(separator))
    }

    fn part(&mut self, offset: u32) -> Result<String, Cause> {
        let bytes = self.array(if offset == NONE { NONE } else { offset & !IS_UTF16 })?;
        Ok(decode(bytes, offset & IS_UTF16 != 0))
    }
}
