//! Godot's binary resources.

use baler::WarningKind::Unscannable;

use crate::case::Case;

/// `uid://ba` and `uid://bb`, in base 34.
const BA: u64 = 34;
const BB: u64 = 35;

type Dependency<'a> = (&'a str, Option<u64>);

fn string(text: &str) -> Vec<u8> {
    [&(text.len() as u32 + 1).to_le_bytes(), text.as_bytes(), b"\0"].concat()
}

/// What follows the magic number. With a uid it is Godot 4's, with a script class; without, Godot 3's.
fn body(uid: Option<u64>, property: &str, dependencies: &[Dependency]) -> Vec<u8> {
    let mut bytes = [0u32, 0, if uid.is_some() { 4 } else { 3 }, 2, 3].map(u32::to_le_bytes).concat();
    bytes.extend(string("Resource"));
    bytes.extend([0; 8]);
    match uid {
        Some(uid) => bytes.extend([&11u32.to_le_bytes()[..], &uid.to_le_bytes(), &string("Item"), &[0; 44]].concat()),
        None => bytes.extend([0; 56]),
    }
    bytes.extend([&1u32.to_le_bytes()[..], &string(property), &(dependencies.len() as u32).to_le_bytes()].concat());
    for (path, its_uid) in dependencies {
        bytes.extend([string("Texture"), string(path)].concat());
        bytes.extend(uid.into_iter().flat_map(|_| its_uid.unwrap_or(u64::MAX).to_le_bytes()));
    }
    bytes
}

pub fn plain(uid: Option<u64>, dependencies: &[Dependency]) -> Vec<u8> {
    [b"RSRC", &body(uid, "name", dependencies)[..]].concat()
}

fn compressed(body: &[u8], block_size: usize) -> Vec<u8> {
    let mut blocks: Vec<&[u8]> = body.chunks(block_size).collect();
    blocks.resize(body.len() / block_size + 1, &[]);
    let blocks: Vec<Vec<u8>> = blocks.iter().map(|block| zstd::bulk::compress(block, 1).unwrap()).collect();
    let numbers = [2, block_size, body.len()].into_iter().chain(blocks.iter().map(Vec::len));
    let header: Vec<u8> = numbers.flat_map(|number| (number as u32).to_le_bytes()).collect();
    [b"RSCC", &header[..], &blocks.concat(), b"RSCC"].concat()
}

cases! {
    godot_3_tables_hold_paths: Case::new()
        .bytes("ui/a.theme", plain(None, &[("res://a.png", None), ("b.stylebox", None)]))
        .strong("ui/a.theme", &["a.png", "ui/b.stylebox"]);

    godot_4_tables_hold_uids_that_match_the_text_form: Case::new()
        .bytes("a.scn", plain(Some(BA), &[("res://stale.gd", Some(BB)), ("res://a.png", None)]))
        .text("b.gd", "const A = preload(\"uid://ba\")")
        .text("b.gd.uid", "uid://bb")
        .strong("a.scn", &["b.gd", "a.png"])
        .strong("b.gd", &["a.scn"]);

    a_compressed_table_may_span_blocks: Case::new()
        .bytes("a.anim", compressed(&body(Some(BA), "name", &[("res://a.png", None), ("res://b.png", None)]), 64))
        .strong("a.anim", &["a.png", "b.png"]);

    built_in_scripts_and_path_strings_are_read: Case::new()
        .bytes("a.scn", [
            plain(Some(BA), &[]),
            [&5u32.to_le_bytes()[..], &string("extends Node\nvar t = preload(\"res://a.png\")\n")].concat(),
            [&5u32.to_le_bytes()[..], &string("res://next.png")].concat(),
        ].concat())
        .strong("a.scn", &["a.png"])
        .weak("a.scn", &["next.png"]);

    damaged_tables_are_warned_of: Case::new()
        .bytes("cut.res", &plain(None, &[("res://a.png", None)])[..100])
        .bytes("zero.res", b"RSCC\x02\0\0\0\0\0\0\0\x01\0\0\0")
        .warns(Unscannable, "cut.res: its references cannot be read: the binary resource is cut short")
        .warns(Unscannable, "zero.res: its references cannot be read: the binary resource is damaged");
}

#[test]
fn no_more_than_the_limit_is_decompressed() {
    Case::new()
        .bytes("a.res", compressed(&body(None, &"x".repeat(17 << 20), &[]), 1 << 20))
        .warns(Unscannable, "its dependency table is over 16 MiB")
        .check();
}
