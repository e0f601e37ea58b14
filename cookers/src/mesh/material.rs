//! What a primitive's materials ask of its geometry.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::gltf::{index, items};

/// A sampler's `magFilter` for no filtering.
const NEAREST: usize = 9728;

#[derive(Default)]
pub(super) struct Demands {
    /// Whether the order of its triangles shows.
    pub blends: bool,
    /// For each set of texture coordinates that is read, how many times an error in it is magnified.
    pub uv_scales: BTreeMap<usize, f64>,
}

impl Demands {
    /// Of its own material, and of its variants'.
    pub fn of(primitive: &Value, json: &Value) -> Self {
        let variants = items(&primitive["extensions"]["KHR_materials_variants"], "mappings");
        let numbers = variants.iter().chain([primitive]).filter_map(|it| index(&it["material"]));
        let mut pending: Vec<&Value> = numbers.map(|number| &json["materials"][number]).collect();
        let blends = pending.iter().any(|material| material["alphaMode"] == "BLEND");
        // A game may give the first set a material of its own.
        let mut uv_scales = BTreeMap::from([(0, 1.0)]);
        while let Some(object) = pending.pop() {
            for (key, value) in object.as_object().into_iter().flatten() {
                match index(&value["index"]).filter(|_| key.ends_with("Texture")) {
                    Some(texture) => {
                        let transform = &value["extensions"]["KHR_texture_transform"];
                        let set = index(&transform["texCoord"]).or(index(&value["texCoord"])).unwrap_or(0);
                        let scale = uv_scales.entry(set).or_insert(1.0);
                        *scale = magnification(transform, &json["textures"][texture], json).max(*scale);
                    }
                    None => pending.push(value),
                }
            }
        }
        Self { blends, uv_scales }
    }
}

fn magnification(transform: &Value, texture: &Value, json: &Value) -> f64 {
    // Without filtering, the least error at a tile's edge shows the next tile.
    if index(&texture["sampler"]).and_then(|it| index(&json["samplers"][it]["magFilter"])) == Some(NEAREST) {
        return f64::INFINITY;
    }
    items(transform, "scale").iter().filter_map(Value::as_f64).fold(1.0, |most, it| it.abs().max(most))
}
