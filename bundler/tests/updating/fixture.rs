//! A site and an install in the first version of their formats, which every later Baler must go on reading.

use std::fs;
use std::path::{Path, PathBuf};

use baler::publish::{PublicKey, Site};
use baler_loader::Build;
use baler_loader::update::{Selection, Updater};

use crate::game::{contents, copy_folder, names, update};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../test-assets/site-v1").join(name)
}

pub fn public_key() -> PublicKey {
    fs::read_to_string(fixture("key.pub")).unwrap().parse().unwrap()
}

#[test]
fn the_stored_install_opens_and_its_site_lists_two_releases() {
    assert_eq!(contents(&Build::open(fixture("install")).unwrap())["intro.raw"], b"Once upon a time.\n");
    let releases = Site::open(fixture("site")).unwrap().releases("stable").unwrap();
    assert_eq!(releases.iter().map(|it| (it.sequence, it.requires)).collect::<Vec<_>>(), [(2, 3), (1, 0)]);
}

#[test]
fn the_stored_site_updates_the_stored_install_by_its_patch_alone_and_an_empty_folder_without_it() {
    for (is_installed, unneeded) in [(true, ["bundles", "catalogues"]), (false, ["patches", "releases"])] {
        let folder = tempfile::tempdir().unwrap();
        let (site, install) = (folder.path().join("site"), folder.path().join("install"));
        copy_folder(&fixture("site"), &site);
        unneeded.iter().for_each(|name| fs::remove_dir_all(site.join(name)).unwrap());
        if is_installed {
            copy_folder(&fixture("install"), &install);
        }
        let updater = Updater::builder(site.to_str().unwrap(), install, public_key()).game_version(3);
        let build = update(updater, &Selection::everything()).unwrap();
        let expected =
            "intro.raw levels/one.ref levels/two.ref long.txt moved/stone.txt voice/en/hi.txt voice/pt/hi.txt";
        assert_eq!(names(&build), expected);
        assert_eq!(contents(&build)["intro.raw"], b"Once upon a time, again.\n");
    }
}

#[test]
fn the_stored_encrypted_build_opens_and_its_site_updates_its_install_by_the_patch() {
    let (stored, keys) = (fixture("../site-v2"), [baler::ContentKey::from_bytes([7; 32])]);
    let single = Build::open_with_keys(stored.join("assets.baler"), &keys).unwrap();
    assert_eq!(contents(&single)["intro.txt"], b"Once upon a time.\n");
    assert_eq!(single.manifest().asset("words.txt").unwrap().format(), "sorted");

    let folder = tempfile::tempdir().unwrap();
    let (site, install) = (folder.path().join("site"), folder.path().join("install"));
    copy_folder(&stored.join("site"), &site);
    copy_folder(&stored.join("install"), &install);
    fs::remove_dir_all(site.join("bundles")).unwrap();
    let key = fs::read_to_string(stored.join("key.pub")).unwrap().parse().unwrap();
    let updater = Updater::builder(site.to_str().unwrap(), install, key).content_key(keys[0].clone());
    assert_eq!(
        contents(&update(updater, &Selection::everything()).unwrap())["intro.txt"],
        b"Once upon a time, again.\n"
    );
}
