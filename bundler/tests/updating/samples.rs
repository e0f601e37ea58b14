//! Made-up programs and archives.

use crate::support::noise;

/// Numbers that follow from `seed`.
pub fn numbers(seed: u64, count: usize) -> Vec<usize> {
    noise(seed, 4 * count).as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes) as usize).collect()
}

/// Text that compresses to about a third.
pub fn prose(seed: u64, len: usize) -> Vec<u8> {
    let words = numbers(seed, len / 2).into_iter().map(|it| format!("{:x} ", ((it % 4096) >> (it >> 29)) * 7919));
    words.flat_map(String::into_bytes).take(len).collect()
}

/// x86-64 code of `count` functions that call each other, and a table of their addresses. Those whose numbers
/// `is_edited` picks have more code, which moves all that follows.
pub fn program(count: usize, is_edited: impl Fn(usize) -> bool) -> Vec<u8> {
    let len = |function: usize| 240 + 32 * usize::from(is_edited(function));
    let starts = Vec::from_iter((0..count).scan(16, |at, it| Some(std::mem::replace(at, *at + len(it)))));
    let mut code = b"\x7fELF".repeat(4);
    for (function, targets) in numbers(9, count * 10).chunks(10).enumerate() {
        for (plain, target) in noise(function as u64, 190).chunks(19).zip(targets) {
            let distance = starts[target % count] as i32 - (code.len() + 24) as i32;
            code.extend([plain, &[0xe8], &distance.to_le_bytes()].concat());
        }
        code.resize(starts[function] + len(function), 0x90);
    }
    code.into_iter().chain(starts.into_iter().flat_map(|start| (0x40_0000 + start as u64).to_le_bytes())).collect()
}

/// The local headers and members of a zip, with zlib-ng's deflate.
pub fn zip(members: &[Vec<u8>]) -> Vec<u8> {
    let member = |(number, plain): (usize, &Vec<u8>)| {
        let (mut packed, config) =
            (vec![0; plain.len() + 1000], zlib_rs::DeflateConfig { window_bits: -15, ..Default::default() });
        let (packed, name) = (zlib_rs::compress_slice(&mut packed, plain, config).0, format!("{number}.lua"));
        let sizes = [zlib_rs::crc32::crc32(0, plain), packed.len() as u32, plain.len() as u32, name.len() as u32];
        [b"PK\x03\x04\x14\0\0\0\x08\0\0\0\x21\0", sizes.map(u32::to_le_bytes).as_flattened(), name.as_bytes(), packed]
            .concat()
    };
    members.iter().enumerate().flat_map(member).collect()
}

pub fn png(pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 500, pixels.len() as u32 / 500);
    encoder.set_compression(png::Compression::Balanced);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    file
}
