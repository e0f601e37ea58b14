//! Tells whether anything in a model may refer to its data in a way that the cooker cannot follow.

use serde_json::Value;

use crate::CookError;
use crate::cooker::keep;
use crate::gltf::items;

/// How the names of extensions start that refer to no accessor, buffer view, vertex or triangle by its number. The
/// accessors of `EXT_mesh_gpu_instancing` are followed.
const KNOWN: &str = "ADOBE_materials_ AGI_ EXT_materials_ EXT_mesh_gpu_instancing EXT_texture_ GODOT_single_root \
    KHR_animation_pointer KHR_implicit_shapes KHR_interactivity KHR_lights_punctual KHR_materials_ \
    KHR_mesh_quantization KHR_node_ KHR_physics_rigid_bodies KHR_texture_ KHR_xmp MOZ_lightmap MSFT_lod MSFT_packing_ \
    MSFT_texture_dds OMI_collider OMI_physics_ VRM";

/// Keeps the source unless each of its extensions is known, or is among those that the rule has `allowed`.
pub(super) fn check(json: &Value, allowed: &[String]) -> Result<(), CookError> {
    let mut names: Vec<&str> = items(json, "extensionsUsed").iter().filter_map(Value::as_str).collect();
    // Not every writer lists what it uses.
    let mut pending = vec![(json, false)];
    while let Some((value, is_in_extras)) = pending.pop() {
        pending.extend(value.as_array().into_iter().flatten().map(|item| (item, is_in_extras)));
        for (key, value) in value.as_object().into_iter().flatten() {
            match (&**key, is_in_extras) {
                ("accessor" | "bufferView", true) => keep!("its extras refer to its data"),
                ("extensions", false) => names.extend(value.as_object().into_iter().flatten().map(|it| &**it.0)),
                _ => {}
            }
            pending.push((value, is_in_extras || key == "extras"));
        }
    }
    names.retain(|name| !KNOWN.split(' ').any(|it| name.starts_with(it)) && !allowed.iter().any(|it| it == name));
    if let Some(name) = names.iter().find(|name| name.ends_with("_compression")) {
        keep!("it is compressed already, with `{name}`; export it without that to have it cooked");
    } else if let Some(name) = names.iter().min() {
        keep!("it uses `{name}`, which may refer to data that the cooker would move");
    }
    let mut data = ["accessors", "bufferViews", "buffers"].into_iter().flat_map(|list| items(json, list));
    let is_empty = |value: &Value| value.as_object().map_or(value.is_null(), serde_json::Map::is_empty);
    if data.any(|it| !is_empty(&it["extras"]) || !is_empty(&it["extensions"])) {
        keep!("its accessors or buffers have extras or extensions, which would be lost");
    }
    Ok(())
}
