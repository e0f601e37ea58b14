//! A plan for `BuildPipeline.BuildAssetBundles`, and the editor script that passes it on.

mod names;
mod parts;
mod project;
mod rules;

use std::path::Path;

use baler_loader::Build;
use baler_manifest::Asset;
use serde::Serialize;

use self::parts::Parts;
use self::project::Project;
use self::rules::Rules;
use super::{ExportError, Exported, late_reference_warning, write_json, write_text};
use crate::inspect::words::plain;

#[derive(Serialize)]
struct Plan<'a> {
    version: u32,
    bundles: Vec<Planned<'a>>,
}

/// The fields of an `AssetBundleBuild`, and the bundles that Unity should find it to need.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Planned<'a> {
    asset_bundle_name: &'a str,
    asset_names: Vec<&'a str>,
    addressable_names: Vec<&'a str>,
    dependencies: Vec<&'a str>,
}

pub(crate) fn export<'a>(
    build: &'a Build,
    folder: &Path,
    project: Option<&str>,
    with_resources: bool,
) -> Result<Exported<'a>, ExportError> {
    let mut exported = Exported::default();
    let rules = Rules { project: Project::find(build, project)?, with_resources };
    let split = Parts::new(build, &rules, &mut exported.left_out)?;
    let parts = &split.parts;
    if parts.is_empty() {
        return Err(ExportError::NoUnityAssets);
    }
    let names = names::of(parts);
    let planned = parts.iter().enumerate().map(|(place, part)| {
        // An empty name stands for the path. A scene is loaded through `SceneManager`, which knows no other name.
        let address = |asset: Asset<'a>| asset.addresses().next().filter(|_| !part.holds_scenes).unwrap_or_default();
        let others = split.needs(part).parts.into_iter().filter(|&other| other != place);
        let mut dependencies: Vec<&str> = others.map(|other| names[other].as_str()).collect();
        dependencies.sort_unstable();
        dependencies.dedup();
        Planned {
            asset_bundle_name: &names[place],
            asset_names: part.assets.iter().map(|(_, path)| path.as_str()).collect(),
            addressable_names: part.assets.iter().map(|&(asset, _)| address(asset)).collect(),
            dependencies,
        }
    });
    let mut bundles: Vec<Planned<'_>> = planned.collect();
    bundles.sort_by_key(|bundle| bundle.asset_bundle_name);
    write_json(folder, "Editor/BalerPlan.json", &Plan { version: 1, bundles })?;
    write_text(folder, "Editor/BalerBundles.cs", include_str!("BalerBundles.cs"))?;

    exported.bundles = parts.len();
    exported.assets = parts.iter().map(|part| part.assets.len()).sum();
    exported.left_out.sort_by_key(|left_out| left_out.path);
    exported.warnings.extend(late_reference_warning(build.manifest()));
    exported.warnings.extend(split.copies_warning());
    exported.warnings.extend(rules.project.absent_packages.iter().map(|name| {
        let name = plain(name);
        format!(
            "Unity will copy the local package `{name}` into each bundle that uses it; build a folder that holds it too"
        )
    }));
    Ok(exported)
}
