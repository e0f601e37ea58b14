//! A bundle, whose CRCs are made right, with a manifest that is made to agree with it.

use baler_loader::SourceFile;
use baler_manifest::format::{AssetDraft, BundleDraft, BundleIndex, BundleWriter, Codec, Draft, Entry, Header};
use baler_manifest::site::StoredBundle;
use baler_manifest::{BundleKind, Hash};

use super::mend_crc;
use crate::{Target, fixtures, playing};

pub const TARGET: Target = Target { name: "bundle", run, seeds };

const FOOTER: usize = 28;
const RECORD: usize = 12;
const CONTINUES: u32 = 1 << 30;

fn run(input: &[u8]) -> Option<()> {
    let mut bytes = input.to_vec();
    let (index_start, sizes) = mend_frames(&mut bytes).unwrap_or_default();
    mend_crc(&mut bytes[index_start..])?;
    let file = SourceFile::from_bytes(bytes.clone());
    let index = BundleIndex::read(&Codec::default(), file.size(), |range| file.read(range)).ok()?;

    let paths: Vec<String> = (0..sizes.len()).map(|slot| format!("{slot:06}")).collect();
    let assets = paths.iter().zip(sizes).zip(0..).map(|((path, size), slot)| {
        let hash = hash_of(index.entry(slot, size).expect("the records describe this entry"), &bytes);
        AssetDraft { path, size, hash, ..Default::default() }
    });
    let bundles = vec![BundleDraft { name: "fuzz", kind: BundleKind::Root, is_merged: false, is_cut: false }];
    let manifest = Draft { assets: assets.collect(), bundles, ..Default::default() }.finish().unwrap();
    let bundle = manifest.bundle_at(0).unwrap();
    let footer = bytes.len() - FOOTER;
    bytes[footer..][..16].copy_from_slice(&bundle.hash().to_bytes());
    mend_crc(&mut bytes[index_start..]);

    let file = SourceFile::from_bytes(bytes);
    let stored = StoredBundle::of(&Codec::default(), file.size(), |range| file.read(range)).unwrap();
    stored.open_index(&file.read(stored.index_range()).unwrap(), bundle).expect("a site gives the same index");
    let whole = file.read(0..file.size()).unwrap();
    playing::read_all(&playing::build_of(&manifest, move |_| Some(SourceFile::from_bytes(whole.clone())))).then_some(())
}

/// Mends each frame's CRC. Returns where the index starts, and each entry's size.
fn mend_frames(bytes: &mut [u8]) -> Option<(usize, Vec<u64>)> {
    let number = |bytes: &[u8], at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
    let footer = bytes.len().checked_sub(FOOTER)?;
    let (frames, chunks) = (number(bytes, footer + 16) as usize, number(bytes, footer + 20) as usize);
    let index_start = footer.checked_sub(frames * RECORD + chunks * 16)?;
    let (body, index) = bytes.split_at_mut(index_start);
    let (mut body, mut sizes) = (body.get(Header::LEN..)?, Vec::new());
    for record in index.chunks_mut(RECORD).take(frames) {
        let stored = body.split_off(..number(record, 0) as usize).unwrap_or_default();
        record[8..].copy_from_slice(&crc32fast::hash(stored).to_le_bytes());
        let bits = number(record, 4);
        let before = if bits & CONTINUES == 0 { 0 } else { sizes.pop().unwrap_or(0) };
        sizes.push(before + u64::from(bits % CONTINUES));
    }
    Some((index_start, sizes))
}

/// The hash of as much as decodes.
fn hash_of(entry: Entry<'_>, bundle: &[u8]) -> Hash {
    let mut plain = Vec::new();
    let stored = |range: std::ops::Range<u64>| &bundle[range.start as usize..range.end as usize];
    let _ = entry
        .frames()
        .iter()
        .try_for_each(|frame| Codec::default().decode_unchecked(frame, stored(frame.range()), &mut plain));
    Hash::of(&plain)
}

fn seeds() -> Vec<Vec<u8>> {
    let mut chunked = Vec::new();
    let mut writer = BundleWriter::new(&Codec::default(), &mut chunked).unwrap();
    let chunks = [b"stone ".repeat(40), b"wood".to_vec(), b"moss ".repeat(30)];
    for chunk in &chunks {
        writer.frame(&Codec::default().encode(chunk).unwrap(), Some(Hash::of(chunk))).unwrap();
    }
    writer.end_entry(Hash::of(&chunks.concat()));
    writer.add(b"", Hash::of(b"")).unwrap();
    writer.finish().unwrap();
    [fixtures::ending_in(fixtures::BUILD_FOLDER, ".bale"), vec![chunked]].concat()
}
