//! Compressed streams. The input is searched as a file, and is also packed as an unpacked form.

use baler_delta::streams::{self, Format, Found, Piece, Repacker, Table};

use crate::Target;

pub const TARGET: Target = Target { name: "streams", run, seeds };

fn run(input: &[u8]) -> Option<()> {
    let range = |range: std::ops::Range<u64>| input.get(range.start as usize..range.end as usize);
    let blocks = streams::unity_blocks(input.len() as u64, |it| range(it).map(<[u8]>::to_vec));
    let mut is_accepted = false;
    for Found { format, range: place } in
        streams::find(input, input.len(), 0).into_iter().chain(blocks.into_iter().flatten())
    {
        let packed = range(place).expect("a stream lies in its file");
        // Megabytes of plain bytes would only slow the search down.
        let Some(unpacked) = format.unpack(packed).ok().filter(|it| it.plain.len() < 16 << 10) else { continue };
        let Ok(setting) = unpacked.setting(None) else { continue };
        assert!(format.pack(&unpacked.plain, &unpacked.recipe(setting).unwrap()).is_ok_and(|again| again == packed));
        is_accepted = true;
    }
    let (mut repacker, mut form) = (Repacker::default(), input);
    while let Ok(Some(piece)) = repacker.next(&mut form) {
        if matches!(piece, Piece::Stream(stream) if stream.pack().is_err()) {
            break;
        }
        is_accepted = true;
    }
    is_accepted.then_some(())
}

fn seeds() -> Vec<Vec<u8>> {
    let plain = b"the quick brown fox, the quick brown dog, and the slow brown fox".repeat(3);
    // Each is a setting, and for deflate one last block that is fixed or dynamic. A PNG has zlib's header in between.
    let recipes: [(Format, &[u8]); 5] = [
        (Format::Deflate, &[0, 1, 3]),
        (Format::Deflate, &[1, 1, 5]),
        (Format::Png, &[0, 0x78, 0x9c, 1, 9, 0, 1, 5]),
        (Format::Lz4, &[12]),
        (Format::Zstd, &[2]),
    ];
    let mut seeds = Vec::new();
    for (format, recipe) in recipes {
        let (mut table, packed) = (Table::default(), format.pack(&plain, recipe).unwrap());
        table.add(0, format, plain.len(), recipe);
        seeds.push([table.to_bytes(), plain.clone()].concat());
        let (size, stored) = ((plain.len() as u32).to_be_bytes(), (packed.len() as u32).to_be_bytes());
        let start = match format {
            Format::Deflate => b"\x1f\x8b\x08\x08\0\0\0\0\0\0name\0".to_vec(),
            Format::Lz4 => {
                let header = b"UnityFS\0\0\0\0\x065\x005\0\0\0\0\0\0\0\0\0\0\0\0\x1e\0\0\0\x1e\0\0\0\0";
                [&header[..], &[0; 19], &[1], &size, &stored, &[0, 3]].concat()
            }
            Format::Png | Format::Zstd => Vec::new(),
        };
        seeds.push([start, packed].concat());
    }
    seeds
}
