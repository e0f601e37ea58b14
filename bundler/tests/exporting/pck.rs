//! Reads packs of formats 1 to 3 as the engine does. It shares no code with the writer.

use std::collections::BTreeMap;
use std::path::Path;

pub struct Pack {
    pub format: u64,
    pub engine: [u64; 3],
    /// By path from the project's folder. Each has passed its MD5.
    pub files: BTreeMap<String, Vec<u8>>,
}

fn number(rest: &mut &[u8], width: usize) -> u64 {
    rest.split_off(..width).unwrap().iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub fn read(path: &Path) -> Pack {
    parse(&std::fs::read(path).unwrap(), false)
}

/// The files of a pack that is a bundle too. Such a pack has no MD5s, and no `res://` in its names.
pub fn files(bytes: &[u8]) -> BTreeMap<String, Vec<u8>> {
    parse(bytes, true).files
}

fn parse(bytes: &[u8], is_bundle: bool) -> Pack {
    let rest = &mut bytes.strip_prefix(b"GDPC").expect("a pack");
    let (format, engine) = (number(rest, 4), [(); 3].map(|()| number(rest, 4)));
    let (flags, base) = if format >= 2 { (number(rest, 4), number(rest, 8)) } else { (0, 0) };
    assert_eq!(flags & !2, 0, "encrypted or sparse");
    *rest = if format >= 3 { &bytes[number(rest, 8) as usize..] } else { &rest[64..] };

    let mut files = BTreeMap::new();
    for _ in 0..number(rest, 4) {
        let length = number(rest, 4) as usize;
        let name = str::from_utf8(rest.split_off(..length).unwrap()).unwrap().trim_end_matches('\0');
        let name = if format >= 3 || is_bundle { name } else { name.strip_prefix("res://").unwrap() };
        let (offset, size) = (base + number(rest, 8), number(rest, 8));
        let content = &bytes[offset as usize..][..size as usize];
        assert_eq!(rest.split_off(..16).unwrap(), if is_bundle { [0; 16] } else { md5::compute(content).0 }, "{name}");
        assert!(format == 1 || number(rest, 4) == 0, "{name} has flags");
        assert!(files.insert(name.to_owned(), content.to_vec()).is_none(), "{name} is there twice");
    }
    Pack { format, engine, files }
}

/// A pack in format 3, whose directory follows its files.
pub fn write(files: &[(&str, &[u8])]) -> Vec<u8> {
    let (mut body, mut directory) = (Vec::<u8>::new(), (files.len() as u32).to_le_bytes().to_vec());
    for (path, bytes) in files {
        let place = [(body.len() as u64).to_le_bytes(), (bytes.len() as u64).to_le_bytes()].concat();
        directory.extend([&(path.len() as u32).to_le_bytes(), path.as_bytes(), &place, &[0; 20]].concat());
        body.extend(*bytes);
    }
    let numbers = [3u32, 4, 6, 0, 2].map(u32::to_le_bytes).concat();
    [
        b"GDPC",
        &numbers[..],
        &104u64.to_le_bytes(),
        &(104 + body.len() as u64).to_le_bytes(),
        &[0; 64],
        &body,
        &directory,
    ]
    .concat()
}
