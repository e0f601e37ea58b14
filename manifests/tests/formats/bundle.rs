use std::io::Write;

use baler_manifest::format::{
    BundleCheck, BundleIndex, BundleWriter, Codec, Compression, CopyError, MAX_FRAME, chunks,
};
use baler_manifest::{BundleKind, Cause, Hash};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

fn noise(seed: u8, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    blake3::Hasher::new().update(&[seed]).finalize_xof().fill(&mut bytes);
    bytes
}

fn write(contents: &[Vec<u8>]) -> (Vec<u8>, Hash) {
    let mut bytes = Vec::new();
    let mut writer = BundleWriter::new(&Codec::default(), &mut bytes).unwrap();
    contents.iter().for_each(|content| writer.add(content, Hash::of(content)).unwrap());
    let (hash, len) = writer.finish().unwrap();
    assert_eq!(len, bytes.len() as u64);
    (bytes, hash)
}

fn slice(bytes: &[u8], range: std::ops::Range<u64>) -> &[u8] {
    &bytes[range.start as usize..range.end as usize]
}

fn index(bytes: &[u8]) -> Result<BundleIndex, Cause> {
    BundleIndex::read(&Codec::default(), bytes.len() as u64, |range| Ok(slice(bytes, range)))
}

fn read(bytes: &[u8], hash: Hash, like: &[Vec<u8>]) -> Result<Vec<Vec<u8>>, Cause> {
    let index = index(bytes)?.expect(hash)?;
    let entry = |(content, slot): (&Vec<u8>, u32)| {
        let mut plain = Vec::new();
        let entry = index.entry(slot, content.len() as u64)?;
        CODEC.decode_entry(entry, Hash::of(content), |range| Ok(slice(bytes, range)), |it| plain.write_all(it))?;
        Ok(plain)
    };
    like.iter().zip(0..).map(entry).collect()
}

const CODEC: &Codec = &Codec::new(Compression::FAST);

fn check_of(kind: BundleKind, contents: &[Vec<u8>]) -> BundleCheck<'static> {
    BundleCheck::of_entries(CODEC, kind, contents.iter().map(|content| (Hash::of(content), content.len() as u64)))
}

fn copy(check: &BundleCheck<'_>, bytes: &[u8]) -> Result<Vec<u8>, CopyError> {
    let mut out = Vec::new();
    check.copy(bytes.len() as u64, |range| Ok(slice(bytes, range)), &mut out).map(|()| out)
}

#[test]
fn a_checked_copy_refuses_every_truncation_addition_and_changed_byte() {
    let (contents, raw) = ([b"text ".repeat(40), vec![], noise(1, 30)], [noise(2, 50)]);
    for (check, whole) in [
        (check_of(BundleKind::Root, &contents), write(&contents).0),
        (check_of(BundleKind::Root, &contents).checksums_only(), write(&contents).0),
        (check_of(BundleKind::Raw, &raw).checksums_only(), raw[0].clone()),
    ] {
        assert_eq!(copy(&check, &whole).unwrap(), whole);
        assert!(copy(&check, &[&whole[..], &[0]].concat()).is_err());
        for at in 0..whole.len() {
            assert!(matches!(copy(&check, &whole[..at]), Err(CopyError::Read(_))));
            let mut changed = whole.clone();
            changed[at] ^= 4;
            assert!(matches!(copy(&check, &changed), Err(CopyError::Read(_))), "byte {at}");
        }
        let full_disk = check.copy(whole.len() as u64, |range| Ok(slice(&whole, range)), &mut [0; 9][..]);
        assert!(matches!(full_disk, Err(CopyError::Write(_))));
    }
}

#[test]
fn only_decoding_finds_a_bundle_that_was_written_with_the_wrong_content() {
    let mut bytes = Vec::new();
    let mut writer = BundleWriter::new(&Codec::default(), &mut bytes).unwrap();
    writer.add(b"wrong", Hash::of(b"right")).unwrap();
    writer.finish().unwrap();
    let check = check_of(BundleKind::Root, &[b"right".to_vec()]);
    assert!(copy(&check, &bytes).is_err());
    assert!(copy(&check.checksums_only(), &bytes).is_ok());
}

#[test]
fn content_is_stored_plain_unless_zstd_gains_enough() {
    let with_zeros = |zeros: usize| [noise(1, 100_000 - zeros), vec![0; zeros]].concat();
    let (bytes, _) = write(&[with_zeros(0), with_zeros(3000), with_zeros(11_000)]);
    let index = index(&bytes).unwrap();
    let is_plain = |slot| CODEC.stores_plain(index.entry(slot, 100_000).unwrap());
    assert_eq!([0, 1, 2].map(is_plain), [true, true, false]);
}

/// Builds are reproducible, and caches are shared by the encoding's name.
#[test]
fn stored_bytes_depend_only_on_the_content_and_the_encodings_name() {
    let words = |len| noise(3, len).into_iter().flat_map(|byte| format!("word{} ", byte % 40).into_bytes()).collect();
    let contents: [Vec<u8>; 4] = [words(500), [noise(1, 9800), vec![0; 200]].concat(), words(45_000), noise(2, 20_000)];
    let store = |compression| {
        let (codec, mut bytes) = (Codec::new(compression), Vec::new());
        let mut writer = BundleWriter::new(&codec, &mut bytes).unwrap();
        contents.iter().for_each(|content| writer.add(content, Hash::of(content)).unwrap());
        let (hash, len) = writer.finish().unwrap();
        assert_eq!(read(&bytes, hash, &contents).unwrap(), contents);
        format!("{} {len} {}", codec.encoding(), Hash::of(&bytes))
    };
    let [fast, release] = [
        "fast1-zstd10600 91260 e1f008e8301439ba0b35269dec1f1f1f",
        "release2-zstd10600 73354 5e9057ded6c41412bc1df1dbf5c6ad39",
    ];
    // One thread's context serves both, in any order.
    let stored = [Compression::FAST, Compression::RELEASE, Compression::FAST, Compression::RELEASE].map(store);
    assert_eq!(stored, [fast, release, fast, release], "new bytes need a new name");
}

#[test]
fn repeated_noise_is_compressed_though_any_sample_of_it_looks_random() {
    assert!(write(&[noise(1, 9973).repeat(20)]).0.len() < 11_000);
}

#[test]
fn every_truncation_and_every_changed_byte_is_noticed() {
    let contents = [b"text ".repeat(40), vec![], noise(1, 30)];
    let (whole, hash) = write(&contents);
    for at in 0..whole.len() {
        assert!(read(&whole[..at], hash, &contents).is_err());
        let mut changed = whole.clone();
        changed[at] ^= 4;
        assert!(read(&changed, hash, &contents).is_err(), "byte {at}");
    }
}

/// Clients reuse chunks across releases, so these places must never move.
#[test]
fn chunks_are_cut_at_fixed_places() {
    assert_eq!(
        chunks(&noise(1, 1 << 20), true).map(<[u8]>::len).collect::<Vec<_>>(),
        [134_417, 131_351, 121_481, 155_899, 134_784, 131_352, 132_566, 106_726]
    );
}

#[test]
fn an_insertion_changes_only_the_chunks_around_it() {
    let mut content = noise(2, 8 << 20);
    let before: Vec<Hash> = chunks(&content, true).map(Hash::of).collect();
    content.splice(3_000_000..3_000_000, *b"ten  bytes");
    let changed = chunks(&content, true).filter(|chunk| !before.contains(&Hash::of(chunk)));
    assert!((1..=2).contains(&changed.count()));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_bundle_gives_back_its_contents(
        shapes in vec((prop_oneof![0..3usize, 0..9000usize, MAX_FRAME - 1..MAX_FRAME + 2, Just(900_000)], 0..=4usize), 0..5),
    ) {
        let content = |&(len, quarters): &(usize, usize)| [noise(3, len * quarters / 4), vec![9; len - len * quarters / 4]].concat();
        let contents: Vec<Vec<u8>> = shapes.iter().map(content).collect();
        let (bytes, hash) = write(&contents);
        prop_assert!(read(&bytes, hash, &contents).unwrap() == contents);
        prop_assert!(copy(&check_of(BundleKind::Root, &contents), &bytes).unwrap() == bytes);
    }
}
