//! Each coding gives back what it was given, and refuses anything else without a panic.

use baler_delta::near::{self, Effort};
use baler_delta::streams::{Format, MOST_PLAIN, Piece, Repacker, Table, find};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Text whose common words are much more common than its rare ones, with runs and stretches of noise.
fn text(seed: u64, len: usize) -> Vec<u8> {
    let (mut state, mut text) = (seed, Vec::new());
    while text.len() < len {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let word = (state >> 40) >> (state >> 32 & 15) >> 8;
        match word % 499 {
            300 => text.extend(vec![0; word as usize % 700]),
            301..=320 => text.extend([0xe8, word as u8, (word >> 8) as u8, 0, 0]),
            _ => text.extend(format!("{:x} ", word * 2_654_435 % 1_000_003).bytes()),
        }
    }
    text.truncate(len);
    text
}

fn zlib_ng(plain: &[u8], level: i32) -> Vec<u8> {
    let mut out = vec![0; plain.len() * 2 + 100];
    zlib_rs::compress_slice(&mut out, plain, zlib_rs::DeflateConfig::new(level)).0.to_vec()
}

fn libdeflate(plain: &[u8], level: i32) -> Vec<u8> {
    let (mut out, level) = (vec![0; plain.len() * 2 + 100], libdeflater::CompressionLvl::new(level).unwrap());
    let len = libdeflater::Compressor::new(level).zlib_compress(plain, &mut out).unwrap();
    out[..len].to_vec()
}

fn miniz(plain: &[u8], level: i32) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(plain, level as u8)
}

/// The plain bytes and the recipe of the one stream in `file`, which they must give again.
#[track_caller]
fn unpack(file: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let found = &find(file, file.len(), 0)[0];
    let packed = &file[found.range.start as usize..found.range.end as usize];
    let unpacked = found.format.unpack(packed).unwrap();
    let recipe = unpacked.recipe(unpacked.setting(None).unwrap()).unwrap();
    assert!(found.format.pack(&unpacked.plain, &recipe).unwrap() == packed);
    (unpacked.plain, recipe)
}

fn alter(bytes: &mut [u8], flips: &[(Index, u8)]) {
    for (place, mask) in flips.iter().filter(|_| !bytes.is_empty()).collect::<Vec<_>>() {
        *place.get_mut(bytes) ^= mask;
    }
}

#[test]
fn the_recipes_of_zlib_ng_are_next_to_nothing() {
    let plain = text(1, 400_000);
    for level in 2..=9 {
        let (packed, name) = (zlib_ng(&plain, level), format!("level {level}"));
        assert!(unpack(&packed).1.len() < packed.len() / 100, "{name}");
    }
}

#[test]
fn a_stream_that_unpacks_past_the_limit_is_refused() {
    let packed = libdeflate(&vec![0; MOST_PLAIN + 1], 1);
    assert!(Format::Deflate.unpack(&packed[2..]).is_err());
}

#[test]
fn a_stream_is_found_after_megabytes_that_only_look_like_one() {
    for colour in [[0x78, 0x9c, 0x62], [0x78, 0x9c, 0x07]] {
        let file = [colour.repeat(1 << 20), vec![0xff; 64], zlib_ng(&text(1, 500), 6)].concat();
        assert_eq!(unpack(&file).0, text(1, 500));
    }
}

#[test]
fn an_unpacked_form_gives_its_file_however_it_is_cut() {
    let packed = [zlib_ng(&text(2, 5000), 6), miniz(&text(3, 900), 6)];
    let (mut table, mut rest) = (Table::default(), Vec::new());
    for ((plain, recipe), (packed, before)) in packed.iter().map(|it| unpack(it)).zip(packed.iter().zip([2, 6])) {
        assert!(table.add(before, Format::Deflate, plain.len(), &recipe));
        rest.extend([&packed[..2], &plain, &packed[packed.len() - 4..]].concat());
    }
    let form = [table.to_bytes(), rest].concat();
    for step in [1, 3, 1000, form.len()] {
        let (mut repacker, mut file) = (Repacker::default(), Vec::new());
        for mut piece in form.chunks(step) {
            while let Some(next) = repacker.next(&mut piece).unwrap() {
                match next {
                    Piece::Bytes(bytes) => file.extend_from_slice(bytes),
                    Piece::Stream(stream) => file.extend(stream.pack().unwrap()),
                }
            }
        }
        assert!(file == packed.concat(), "{step}");
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_encoders_stream_is_packed_again_and_an_altered_one_does_no_harm(
        (seed, len) in (any::<u64>(), prop_oneof![0..20_usize, 0..3000_usize, 0..90_000_usize]),
        (encoder, level) in (prop::sample::select(vec![zlib_ng as fn(&[u8], i32) -> Vec<u8>, libdeflate, miniz]), 0..=9),
        flips in prop::collection::vec(any::<(Index, u8)>(), 1..4),
    ) {
        let mut file = encoder(&text(seed, len), level);
        let (plain, mut recipe) = unpack(&file);
        prop_assert!(plain == text(seed, len));

        alter(&mut recipe, &flips);
        for format in Format::ALL {
            _ = format.pack(&plain, &recipe);
        }
        alter(&mut file[2..], &flips);
        if let Ok(unpacked) = Format::Deflate.unpack(&file[2..]) {
            let recipe = unpacked.recipe(0).unwrap();
            prop_assert!(Format::Deflate.pack(&unpacked.plain, &recipe).unwrap() == file[2..][..unpacked.len]);
        }
    }

    /// Each piece is a range of the base, and a number that is added to every so many of its bytes.
    #[test]
    fn near_repeats_decode_and_altered_ones_do_no_harm(
        (seed, len) in (any::<u64>(), prop_oneof![0..20_usize, 0..30_000_usize]),
        pieces in prop::collection::vec((any::<Index>(), 0..6000_usize, any::<u8>(), 1..2000_usize), 0..8),
        flips in prop::collection::vec(any::<(Index, u8)>(), 1..4),
    ) {
        let (base, mut plain) = (text(seed, len), text(seed + 1, seed as usize % 50));
        for (start, len, added, step) in pieces {
            let piece = base[start.index(base.len() + 1)..].iter().take(len).zip(1..);
            plain.extend(piece.map(|(byte, place)| byte.wrapping_add(if place % step == 0 { added } else { 0 })));
        }
        let mut coded = near::encode(&plain, &base, Effort::Thorough).unwrap().unwrap();
        prop_assert!(near::decode(&coded, &base, plain.len()).unwrap() == plain);
        alter(&mut coded, &flips);
        prop_assert!(near::decode(&coded, &base, plain.len()).iter().all(|other| other.len() == plain.len()));
    }
}
