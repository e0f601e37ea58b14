//! What materials and engines' sidecars say of the images that they describe, for cookers.

use baler_cookers::gltf::Survey;
use baler_cookers::{Evidence, Role, Usage};

use super::formats::mtl_maps;
use super::paths;
use super::read::Text;

pub(crate) fn is_model(path: &str) -> bool {
    let extension = paths::extension(path);
    ["gltf", "glb", "vrm"].iter().any(|it| extension.eq_ignore_ascii_case(it))
}

pub(crate) fn is_material(path: &str) -> bool {
    is_model(path) || paths::has_extension(path, "mtl")
}

/// Of a file that [`is_material`], or else of a sidecar, whose one image has an empty path.
pub(crate) fn survey(path: &str, bytes: &[u8]) -> Survey {
    if is_model(path) {
        return Survey::of(bytes);
    }
    let text = Text::decode(bytes);
    let images = match is_material(path) {
        true => mtl_maps(&text).filter_map(|map| Some((map.name.to_owned(), mtl_usage(&map.keyword)?))).collect(),
        false => sidecar_usage(&String::from_utf8_lossy(bytes)).map(|it| (String::new(), it)).into_iter().collect(),
    };
    Survey { images, ..Survey::default() }
}

fn mtl_usage(keyword: &str) -> Option<Usage> {
    let role = match keyword.strip_prefix("map_").unwrap_or(keyword) {
        "kd" | "ka" | "ke" | "ks" | "refl" | "decal" => Role::Color,
        "norm" | "kn" => Role::Normal,
        "bump" | "disp" | "ns" | "pr" | "pm" | "ao" | "rma" | "orm" => Role::Data,
        // `map_d` most often names the colour map again, for its alpha.
        _ => return None,
    };
    Some(Usage::new(role, Evidence::Settings))
}

/// Bevy's and Unity's `.meta`, and Godot's `.import`.
fn sidecar_usage(text: &str) -> Option<Usage> {
    let value = |key: &str| {
        let mut after_keys = text.match_indices(key).map(|(at, _)| text[at + key.len()..].trim_start());
        let rest = after_keys.find_map(|rest| rest.strip_prefix([':', '=']))?.trim_start();
        rest.split(|it: char| !it.is_alphanumeric() && it != '.').next()
    };
    let is = |key: &str, wanted: &str| value(key) == Some(wanted);
    let role = match () {
        () if is("textureType", "1") || is("compress/normal_map", "1") => Role::Normal,
        () if is("is_srgb", "false") || is("sRGBTexture", "0") => Role::Data,
        () if is("is_srgb", "true") || is("sRGBTexture", "1") => Role::Color,
        () => return None,
    };
    let cutoff = value("alphaTestReferenceValue").filter(|_| is("mipMapsPreserveCoverage", "1"));
    Some(Usage {
        alpha_cutoff: cutoff.and_then(|it| it.parse().ok()).map(Usage::cutoff),
        is_unfiltered: is("mag_filter", "Nearest") || is("filterMode", "0"),
        ..Usage::new(role, Evidence::Settings)
    })
}
