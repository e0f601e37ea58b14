//! The files in which Unity lists its bundles.

#[path = "../../../bundler/tests/exporting/unity_catalogs.rs"]
mod catalogs;

use catalogs::Catalog;

use crate::Target;

pub const TARGET: Target = Target { name: "unity", run, seeds };

const INDEX: &str = "ManifestFileVersion: 0\nAssetBundleManifest:\n  AssetBundleInfos:\n    Info_0:\n      Name: 'a'\n      \
                     Dependencies:\n        Dependency_0: b\n";
const OWN: &str = "ManifestFileVersion: 0\nAssets:\n- \"Assets/\\u00E9\n  \\U0001F600.png\"\nDependencies:\n- C:/b\n";

fn run(input: &[u8]) -> Option<()> {
    baler::read_unity_index(input).then_some(())
}

fn seeds() -> Vec<Vec<u8>> {
    let catalog = Catalog::new("https://host.invalid/", &["a.bundle", "b.bundle", "local:c.bundle"])
        .asset("ui/é", &["menu"], &[0, 1])
        .asset("hero", &["menu", "game"], &[2, 1]);
    let json = catalog.json();
    // A bundle of one plain block, which holds the catalog after its length.
    let content = [&(json.len() as u32).to_le_bytes(), &json[..]].concat();
    let (header, len) =
        (b"UnityFS\0\0\0\0\x065\x005\0\0\0\0\0\0\0\0\0\0\0\0\x1e\0\0\0\x1e\0\0\0\0", content.len() as u32);
    let bundled = [&header[..], &[0; 19], &[1], &len.to_be_bytes(), &len.to_be_bytes(), &[0, 0], &content].concat();
    vec![json, bundled, catalog.binary(1), catalog.binary(2), INDEX.into(), OWN.into()]
}
