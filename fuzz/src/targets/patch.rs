//! A patch from the fixture build. The input holds its outline plain, and the target compresses that.

use std::hint::black_box;

use baler_delta::streams::Format;
use baler_manifest::Manifest;
use baler_manifest::format::{AssetDraft, Codec, Header};
use baler_manifest::site::{self, Alias, Blob, Origin, Outline, Part, Patch, Source, Span, Step, Stream, Window};

use crate::Target;
use crate::fixtures::BUILD;

pub const TARGET: Target = Target { name: "patch", run, seeds };

pub(super) fn outline(input: &[u8]) -> Option<Outline> {
    let (listing, plain) = split_listing(input)?;
    // The outline's length, as a number of three bytes.
    let length = [plain.len() as u8 | 0x80, (plain.len() >> 7) as u8 | 0x80, (plain.len() >> 14) as u8];
    let file = [listing, &length, &Codec::default().encode_delta(plain, &[], 1).unwrap()].concat();
    Outline::parse(&file, BUILD.manifest()).ok()
}

fn run(input: &[u8]) -> Option<()> {
    let (old, outline) = (BUILD.manifest(), outline(input)?);
    for part in &outline.patch.parts {
        for span in outline.patch.reads(part) {
            assert!(span.start + span.len <= old.asset_at(span.asset as usize).unwrap().size());
        }
        let fresh: u64 = part.targets.iter().map(site::Target::fresh_size).sum();
        assert_eq!(fresh, part.windows.iter().map(|window| window.size).sum::<u64>());
        black_box(part.stored_size());
    }
    outline.manifest(|_| Default::default(), |kept| kept).ok().map(drop)
}

/// Parts the header and the list of files from what follows.
fn split_listing(patch: &[u8]) -> Option<(&[u8], &[u8])> {
    let files = Patch::files(patch).ok()?;
    let end = files.iter().fold(after_number(patch, Header::LEN), |at, _| after_number(patch, at + 16));
    Some(patch.split_at(end))
}

fn after_number(bytes: &[u8], at: usize) -> usize {
    at + 1 + bytes[at..].iter().take_while(|&byte| byte & 0x80 != 0).count()
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let old = BUILD.manifest();
    let mut draft = old.draft();
    let added = draft.assets.len() as u32;
    draft.assets.push(AssetDraft { path: "zz/new.png", ..Default::default() });
    draft.weak = vec![(0, added)];
    draft.labels.push(("new", added));

    let first = old.assets().find(|asset| asset.size() > 2).unwrap();
    let whole = Span { asset: first.index() as u32, start: 0, len: first.size() };
    let steps = vec![Step::Copy(Span { start: 1, len: 1, ..whole }), Step::Fresh(9), Step::Copy(whole)];
    let part = Part {
        targets: vec![site::Target { asset: added, steps, ..Default::default() }],
        windows: vec![Window { stored: Blob::of(b"a window"), size: 9, base: vec![whole], is_near: false }],
        is_fallback: false,
    };
    let aliases = vec![Alias { asset: 0, origin: Origin::Old(1) }, Alias { asset: 1, origin: Origin::New(added) }];
    let patch = Patch { hashes: Blob::of(&[0; 16]), parts: vec![part], aliases, ..Patch::default() };
    let stream = Stream { format: Format::Deflate, setting: Some(0), spans: vec![whole] };
    let sources = vec![Source { asset: added, size: 100, streams: vec![stream] }];
    let mut extended = Patch { is_extended: true, sources, ..patch.clone() };
    extended.parts[0].targets[0].sizes = vec![10 + first.size()];
    let new = &draft.finish().unwrap();
    vec![seed(&patch, old, new), seed(&extended, old, new), seed(&Patch::default(), old, old)]
}

fn seed(patch: &Patch, old: &Manifest, new: &Manifest) -> Vec<u8> {
    let file = patch.to_bytes(old, new).unwrap();
    let (listing, rest) = split_listing(&file).unwrap();
    let (length, stored) = rest.split_at(after_number(rest, 0));
    let length = length.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f));
    let names = old.bundles().map(|bundle| bundle.name()).chain(old.assets().map(|asset| asset.path()));
    let base: Vec<u8> = names.flat_map(|name| [&[name.len() as u8], name.as_bytes()].concat()).collect();
    [listing, &Codec::default().decode_delta(stored, &base, length).unwrap()].concat()
}
