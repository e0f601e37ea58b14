//! Made-up Unity bundles.
#![allow(dead_code, reason = "each test binary uses its own share")]

use std::io::Write;

use lz4::block::CompressionMode;
use lzma_rust2::{LzmaOptions, LzmaWriter};

/// As Unity 2022 writes it with LZ4, but with its table of blocks left plain.
pub fn unity_bundle(content: &[u8]) -> Vec<u8> {
    let pack = |plain| lz4::block::compress(plain, Some(CompressionMode::HIGHCOMPRESSION(12)), false).unwrap();
    archive(content.chunks(128 << 10).map(|plain| (plain.len(), pack(plain))).collect(), 3)
}

/// As Unity writes it by default: one block of LZMA.
pub fn lzma_bundle(content: &[u8]) -> Vec<u8> {
    let options = LzmaOptions::with_preset(0);
    let start = [&[options.get_props()][..], &options.dict_size.to_le_bytes()].concat();
    let mut writer = LzmaWriter::new_no_header(start, &options, false).unwrap();
    writer.write_all(content).unwrap();
    archive(vec![(content.len(), writer.finish().unwrap())], 1)
}

/// It holds one file, which is all of the blocks.
fn archive(blocks: Vec<(usize, Vec<u8>)>, compression: u8) -> Vec<u8> {
    let number = |number: usize| (number as u32).to_be_bytes();
    let mut table = [&[0; 16][..], &number(blocks.len())].concat();
    for (plain, packed) in &blocks {
        table.extend([&number(*plain)[..], &number(packed.len()), &[0, compression]].concat());
    }
    let size = number(blocks.iter().map(|block| block.0).sum());
    table.extend([&number(1)[..], &[0; 12], &size, &number(4), b"CAB-0\0"].concat());

    let start = b"UnityFS\0\0\0\0\x085.x.x\x002022.3.1f1\0";
    let mut file = [&start[..], &[0; 8], &number(table.len()), &number(table.len()), &number(0x240)].concat();
    for piece in [table, blocks.into_iter().flat_map(|block| block.1).collect()] {
        file.resize(file.len().next_multiple_of(16), 0);
        file.extend(piece);
    }
    let len = file.len() as u64;
    file[start.len()..][..8].copy_from_slice(&len.to_be_bytes());
    file
}

/// A serialized file of format 17, without type trees, whose one object is a `TextAsset`.
pub fn text_asset(name: &str, text: &[u8]) -> Vec<u8> {
    const DATA_START: usize = 128;
    let number = |number: usize| (number as u32).to_le_bytes();
    let string = |bytes: &[u8]| [&number(bytes.len()), bytes, &[0; 3][..bytes.len().wrapping_neg() % 4]].concat();
    let object = [string(name.as_bytes()), string(text)].concat();
    let class = [&number(49)[..], &[0, 0xff, 0xff], &[0; 16]].concat();
    let mut metadata = [&b"2022.3.1f1\0"[..], &number(19), &[0], &number(1), &class, &number(1)].concat();
    metadata.resize(metadata.len().next_multiple_of(4), 0);
    metadata.extend([&1u64.to_le_bytes()[..], &number(0), &number(object.len()), &number(0), &[0; 9]].concat());
    let header = [metadata.len(), DATA_START + object.len(), 17, DATA_START, 0].map(|it| (it as u32).to_be_bytes());
    let mut file = [header.as_flattened(), &metadata].concat();
    file.resize(DATA_START, 0);
    [file, object].concat()
}
