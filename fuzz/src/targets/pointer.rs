//! The small texts: the pointers of an output folder and of an install, a channel's release, and keys.

use std::fs;
use std::hint::black_box;
use std::sync::LazyLock;

use baler_manifest::format::{Date, Folder, Identity, POINTER_FILE, Pointer};
use baler_manifest::site::{
    Blob, Installed, Kind, PatchLink, PublicKey, Release, Rollout, SecretKey, Share, SignedRelease,
};
use tempfile::TempDir;

use crate::Target;
use crate::fixtures::BUILD;

pub const TARGET: Target = Target { name: "pointer", run, seeds };

/// All zeros, and so no secret.
static KEY: LazyLock<SecretKey> =
    LazyLock::new(|| format!("baler-secret-{:064}{:08x}", 0, crc32fast::hash(&[0; 32])).parse().unwrap());
static PUBLIC_KEY: LazyLock<PublicKey> = LazyLock::new(|| KEY.public_key());

fn run(input: &[u8]) -> Option<()> {
    pointer(input).or(release(input)).or(name(input))
}

fn pointer(input: &[u8]) -> Option<()> {
    let pointer = Pointer::parse(input).ok()?;
    assert_eq!(Pointer::parse(pointer.to_text().as_bytes()).unwrap(), pointer);

    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(POINTER_FILE), input).unwrap();
    Folder::new(folder.path()).pointer().ok()?;
    let installed = Installed::parse(input)?;
    assert_eq!(Pointer::parse(installed.to_text().as_bytes()).unwrap(), installed.pointer);
    Some(())
}

/// A release's claims are parsed whoever signed it, so no signature stands in the way.
fn release(input: &[u8]) -> Option<()> {
    let signed = SignedRelease::parse(input).ok()?;
    black_box((signed.hash(), signed.is_signed_by(&PUBLIC_KEY)));
    let claims = signed.claims().ok()?;
    let again = SignedRelease::parse(claims.sign(&[]).as_bytes()).unwrap();
    assert_eq!(again.claims().unwrap(), claims);
    Some(())
}

/// A key, or the path of a file on a site.
fn name(input: &[u8]) -> Option<()> {
    let text = str::from_utf8(input).ok()?;
    let is_key = text.parse::<PublicKey>().is_ok() | text.parse::<SecretKey>().is_ok();
    (is_key | Kind::ALL.iter().any(|kind| kind.hash_of(text).is_some())).then_some(())
}

fn seeds() -> Vec<Vec<u8>> {
    let (pointer, blob) = (&Installed::pointer_to(BUILD.manifest().hash()), Blob::of(b"a file"));
    let installed = Installed {
        pointer: Installed::pointer_to(pointer.manifest),
        sequences: [("beta".into(), 3), ("live".into(), 12)].into(),
        requires: 2,
        shipped: Some(blob.hash),
        is_partial: true,
    };
    let release = Release {
        content_key: None,
        channel: "live".into(),
        sequence: 12,
        published: 1_800_000_000,
        expires: Some(1_900_000_000),
        has_new_runtime: true,
        identity: Identity {
            runtime: Some("engine=4.6".into()),
            channel: Some("stable".into()),
            is_whole_game: false,
            game: Some("Quest".into()),
            target: Some("desktop".into()),
            requires: 2,
            is_overlay: true,
            commit: Some("1a2b".into()),
            date: Some(Date { seconds: 1_700_000_000, later: 5 }),
            is_over_budget: true,
        },
        manifest: pointer.manifest,
        catalogue: blob,
        previous: Some(blob.hash),
        restores: Some(11),
        patches: [false, true]
            .map(|is_extended| PatchLink { from: blob.hash, outline: blob, is_extended, size: 1 << 20 })
            .into(),
        name: Some("1.2".into()),
        notes: Some("One\\two\nthree".into()),
        site: Some(7),
        former_names: vec!["pc".into()],
        supersedes: Some(Date { seconds: 1_700_000_001, later: 0 }),
        dropped_labels: vec![1, 2],
        is_public: true,
        is_staged: true,
        rollout: Some(Rollout { sequence: 13, share: Share::percent(10), record: blob }),
    };
    let release = release.sign(std::slice::from_ref(&KEY));
    [pointer.to_text(), installed.to_text(), release, KEY.reveal(), PUBLIC_KEY.to_string(), Kind::Patch.file(blob.hash)]
        .map(String::into_bytes)
        .into()
}
