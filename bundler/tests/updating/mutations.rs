//! Altered releases, catalogues and patches, read below the checks of their hashes, as if they had been signed.

use std::fs;
use std::sync::LazyLock;

use baler_loader::Build;
use baler_manifest::Manifest;
use baler_manifest::format::Codec;
use baler_manifest::site::{Catalogue, Kind, Outline, Patch, SignedRelease};
use proptest::prelude::*;

use crate::fixture::{fixture, public_key};
use crate::support::seeded;

struct Samples {
    release: Vec<u8>,
    catalogue: Vec<u8>,
    patch: Vec<u8>,
    old: Manifest,
}

static SAMPLES: LazyLock<Samples> = LazyLock::new(|| {
    let read = |file: &str| fs::read(fixture("site").join(file)).unwrap();
    let release = read("channels/stable.release");
    let claims = SignedRelease::parse(&release).unwrap().claims().unwrap();
    let catalogue = read(&Kind::Catalogue.file(claims.catalogue.hash));
    let patch = read(&Kind::Patch.file(claims.patches[0].outline.hash));
    Samples { release, catalogue, patch, old: Build::open(fixture("install")).unwrap().manifest().clone() }
});

/// A place, what to do there, and a byte.
type Edits = Vec<(prop::sample::Index, u8, u8)>;

fn edits() -> impl Strategy<Value = Edits> {
    prop::collection::vec((any::<prop::sample::Index>(), 0..8_u8, any::<u8>()), 1..4)
}

fn altered(bytes: &[u8], edits: &Edits) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for &(place, action, byte) in edits {
        let place = place.index(bytes.len());
        match action {
            0 => bytes.truncate(place + 1),
            1 => bytes.insert(place, byte),
            2 => drop(bytes.splice(place..place, vec![0xff; usize::from(byte % 9)])),
            3..6 => bytes[place] ^= 1 << (byte % 8),
            _ => bytes[place] = byte,
        }
    }
    bytes
}

fn peak_memory(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).bytes_max
}

/// The sample patch up to its plain length, and its plain part.
fn opened_patch() -> (Vec<u8>, Vec<u8>) {
    let Samples { patch, old, .. } = &*SAMPLES;
    let frame = patch.windows(4).position(|bytes| bytes == [0x28, 0xb5, 0x2f, 0xfd]).unwrap();
    let names = old.bundles().map(|bundle| bundle.name()).chain(old.assets().map(|asset| asset.path()));
    let base: Vec<u8> = names.flat_map(|name| [name.len() as u8].into_iter().chain(name.bytes())).collect();
    let size = u64::from(patch[frame - 2] & 0x7f) | u64::from(patch[frame - 1]) << 7;
    (patch[..frame - 2].to_vec(), Codec::default().decode_delta(&patch[frame..], &base, size).unwrap())
}

fn use_patch(bytes: &[u8]) {
    let _ = Patch::files(bytes);
    let Ok(outline) = Outline::parse(bytes, &SAMPLES.old) else { return };
    for span in outline.patch.parts.iter().flat_map(|part| outline.patch.reads(part)) {
        assert!(span.start + span.len <= SAMPLES.old.asset_at(span.asset as usize).unwrap().size());
    }
    _ = outline.manifest(|_| Default::default(), |kept| kept);
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn an_altered_release_that_passes_says_what_was_signed(edits in edits()) {
        let claims = SignedRelease::parse(&SAMPLES.release).unwrap().claims().unwrap();
        if let Ok(signed) = SignedRelease::parse(&altered(&SAMPLES.release, &edits))
            && signed.claims().ok() != Some(claims)
        {
            prop_assert!(!signed.is_signed_by(&public_key()));
        }
    }

    #[test]
    fn an_altered_catalogue_takes_no_more_memory_than_its_length_deserves(edits in edits()) {
        let bytes = altered(&SAMPLES.catalogue, &edits);
        let read = || Catalogue::parse(&bytes).iter().flat_map(|it| &it.bundles).for_each(|it| _ = it.index_range());
        prop_assert!(peak_memory(read) < 4096);
    }

    #[test]
    fn an_altered_patch_takes_no_more_memory_than_its_stated_size(edits in edits()) {
        let bytes = altered(&SAMPLES.patch, &edits);
        prop_assert!(peak_memory(|| use_patch(&bytes)) < Patch::MAX_LEN + (64 << 10));

        let (head, plain) = opened_patch();
        let plain = altered(&plain, &edits);
        let size = [plain.len() as u8 | 0x80, (plain.len() >> 7) as u8];
        let bytes = [&head[..], &size, &Codec::default().encode_delta(&plain, &[], 1).unwrap()].concat();
        prop_assert!(peak_memory(|| use_patch(&bytes)) < 64 << 10);
    }
}

#[test]
fn a_frame_cannot_expand_past_its_signed_size() {
    let bomb = Codec::default().encode_delta(&vec![0; 8 << 20], &[], 1).unwrap();
    assert!(peak_memory(|| drop(Codec::default().decode_delta(&bomb, &[], 1000).unwrap_err())) < 2000);
}
