//! A small project, scanned and resolved. Each file is [`MARK`], its path, a line end and its bytes.

use std::collections::BTreeMap;
use std::hint::black_box;

use baler_manifest::format::{Codec, check_name};
use baler_manifest::nfc;

use crate::{Target, fixtures};

pub const TARGET: Target = Target { name: "scanners", run, seeds };

const MARK: &[u8] = b"\n=== ";

fn run(input: &[u8]) -> Option<()> {
    let project: BTreeMap<_, _> = files(input).collect();
    let (edges, warnings) = baler::scan::scan_in_memory(&project);
    assert!(edges.iter().all(|&(from, to)| from != to && (from.max(to) as usize) < project.len()));
    for warning in &warnings {
        assert!(!warning.hint.is_empty(), "{warning}");
        black_box(warning.to_string());
    }
    (!edges.is_empty()).then_some(())
}

/// Only those with names that a walk of a project could give.
fn files(input: &[u8]) -> impl Iterator<Item = (&str, &[u8])> {
    let starts: Vec<_> = memchr::memmem::find_iter(input, MARK).chain([input.len()]).collect();
    (1..starts.len()).filter_map(move |next| {
        let mut parts = input[starts[next - 1] + MARK.len()..starts[next]].splitn(2, |&byte| byte == b'\n');
        let path = str::from_utf8(parts.next()?).ok().filter(|path| check_name(path).is_ok() && nfc(path) == *path)?;
        Some((path, parts.next().unwrap_or_default()))
    })
}

fn project<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    files.into_iter().flat_map(|(path, bytes)| [MARK, path.as_bytes(), b"\n", bytes].concat()).collect()
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = fixtures::ending_in("fuzz/samples", ".txt");
    // Each referrer of the sample game, among the names of all its files.
    let game: Vec<_> = fixtures::files("test-assets/game").collect();
    for referrer in ["menu.tmx", "tilesets/actors.tsx", "models/chest.gltf", "shaders/actors.frag"] {
        seeds.push(project(game.iter().map(|(path, it)| (&**path, if path == referrer { &it[..] } else { &[] }))));
    }
    let guid = format!("guid: {}", "1".repeat(32));
    let beside =
        |(path, bytes): (&str, Vec<u8>)| project([("a.png", &[][..]), ("a.png.meta", guid.as_bytes()), (path, &bytes)]);
    seeds.extend(other_than_utf8().map(beside));
    seeds
}

/// A file of each binary form that refers to `a.png`.
fn other_than_utf8() -> [(&'static str, Vec<u8>); 6] {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let counted = |text: &[u8]| [&words(&[text.len() as u32]), text].concat();

    let godot = [
        words(&[0, 0, 4, 2, 3]),
        counted(b"Resource"),
        words(&[0, 0, 11, 34, 0]),
        counted(b"Item"),
        words(&[0; 11]),
        [words(&[1]), counted(b"name")].concat(),
        [words(&[1]), counted(b"Texture"), counted(b"res://a.png\0"), words(&[35, 0])].concat(),
    ]
    .concat();
    let block = Codec::default().encode_delta(&godot, &[], 1).unwrap();
    let blocks = [words(&[2, 4096, godot.len() as u32, block.len() as u32]), block].concat();

    // One type with an empty tree, no objects or scripts, and one external file.
    let types =
        [&b"5.6\0"[..], &words(&[5]), &[1], &words(&[1, 28]), &[0, 0xff, 0xff], &[0; 16], &words(&[0, 0])].concat();
    let table = [&types[..], &words(&[0, 0, 1]), &[0], &[0x11; 16], &words(&[0]), &[0]].concat();
    let unity = [[0, 20 + table.len() as u32, 17, 0, 0].map(u32::to_be_bytes).concat(), table].concat();

    let json = br#"{"images":[{"uri":"a.png"}]}"#;
    [
        ("a.res", [b"RSRC", &godot[..]].concat()),
        ("a.scn", [b"RSCC", &blocks[..]].concat()),
        ("a.asset", unity),
        ("a.glb", [b"glTF", &words(&[2, 48, json.len() as u32])[..], b"JSON", json].concat()),
        ("a.fnt", [b"BMF\x03\x01", &counted(b"info")[..], b"\x03", &counted(b"a.png\0")].concat()),
        ("a.mtl", "\u{feff}map_Kd a.png\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ]
}
