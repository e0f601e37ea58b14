//! The `mesh` cooker, and models whose images are cooked.

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Project, paths, seeded};
use crate::textures::header;
use crate::{build, builder, faults, load, number, rule, sample};

fn flag(settings: &str) -> Project {
    let project = Project::new();
    ["flag.gltf", "wood.png", "bumps.png"].iter().for_each(|name| _ = project.write(name, sample(name)));
    project.settings(settings);
    project
}

fn source() -> Value {
    serde_json::from_slice(&sample("flag.gltf")).unwrap()
}

/// A GLB's JSON and its binary chunk.
fn split(glb: &[u8]) -> (Value, &[u8]) {
    let end = 20 + number(glb, 12);
    (serde_json::from_slice(&glb[20..end]).unwrap(), &glb[end + 8..])
}

fn view<'a>((json, binary): &(Value, &'a [u8]), holder: &Value) -> &'a [u8] {
    let offset = |holder: &Value| holder["byteOffset"].as_u64().unwrap_or(0) as usize;
    &binary[offset(&json["bufferViews"][holder["bufferView"].as_u64().unwrap() as usize]) + offset(holder)..]
}

#[test]
fn all_but_the_data_stays_as_it_is() {
    for keys in ["", "quantize = true", "compress = true"] {
        let project = flag(&rule("*.gltf", "mesh", keys));
        build(&project);
        let (glb, format) = load(&project, "flag.gltf");
        let (cooked, source) = (split(&glb).0, source());
        for part in [
            "/nodes",
            "/scenes",
            "/materials",
            "/images",
            "/meshes/0/extras",
            "/skins/0/joints",
            "/animations/0/channels",
        ] {
            assert_eq!(cooked.pointer(part), source.pointer(part), "{part}");
        }
        let accessor =
            |pointer: &str| &cooked["accessors"][cooked.pointer(pointer).unwrap().as_u64().unwrap() as usize];
        assert_eq!(accessor("/meshes/0/primitives/0/attributes/POSITION")["count"], 4);
        assert_eq!(accessor("/meshes/0/primitives/0/targets/0/POSITION")["max"], json!([0, 0.5, 0]));
        let required = cooked["extensionsRequired"].as_array().map_or(0, Vec::len);
        assert_eq!(
            (required, &*format),
            (["", "quantize = true", "compress = true"].iter().position(|it| *it == keys).unwrap(), "glb")
        );
    }
}

#[test]
fn images_get_the_roles_of_their_slots_and_one_in_two_roles_is_cooked_twice() {
    let project = flag(&rule("*.png", "texture", "strict_gltf = false"));
    let mut model = source();
    model["materials"][0]["occlusionTexture"] = json!({"index": 0});
    let manifest = build(project.write("flag.gltf", model.to_string())).manifest;
    let needs: Vec<_> = manifest
        .asset("flag.gltf")
        .unwrap()
        .dependencies()
        .map(|it| (it.path(), header(&load(&project, it.path()).0)[0]))
        .collect();
    assert_eq!(needs, [("bumps.png", 145), ("wood.png", 146), ("wood.png.linear.ktx2", 145)]);

    let cooked: Value = serde_json::from_slice(&load(&project, "flag.gltf").0).unwrap();
    let image = |slot: &Value| {
        let texture = &cooked["textures"][slot["index"].as_u64().unwrap() as usize];
        assert!(texture["source"].is_null() && cooked["extensionsRequired"][0] == "KHR_texture_basisu");
        &cooked["images"][texture["extensions"]["KHR_texture_basisu"]["source"].as_u64().unwrap() as usize]
    };
    let material = &cooked["materials"][0];
    assert_eq!(
        *image(&material["pbrMetallicRoughness"]["baseColorTexture"]),
        json!({"uri": "wood.png", "mimeType": "image/ktx2"})
    );
    assert_eq!(image(&material["occlusionTexture"])["uri"], "wood.png.linear.ktx2");
}

/// The flag, with its images in a buffer beside it.
pub fn with_inner_images(project: &Project) {
    let (mut model, images) = (source(), [sample("wood.png"), sample("bumps.png")]);
    let (views, mut offset) = (model["bufferViews"].as_array().unwrap().len(), 0);
    for (place, image) in images.iter().enumerate() {
        model["bufferViews"]
            .as_array_mut()
            .unwrap()
            .push(json!({"buffer": 1, "byteOffset": offset, "byteLength": image.len()}));
        model["images"][place] = json!({"bufferView": views + place, "mimeType": "image/png"});
        offset += image.len();
    }
    model["buffers"].as_array_mut().unwrap().push(json!({"uri": "flag%20data.bin", "byteLength": offset}));
    project.write("m/flag.gltf", model.to_string()).write("m/flag data.bin", images.concat());
}

#[test]
fn a_buffer_is_cooked_in_and_inner_images_follow_the_texture_rule() {
    let project = Project::new();
    with_inner_images(
        project.settings(&(rule("**/*.gltf", "mesh", "") + &rule("**/*.png", "texture", "strict_gltf = false"))),
    );
    assert_eq!(paths(&build(&project)), ["m/flag.gltf"]);
    let glb = load(&project, "m/flag.gltf").0;
    let model = split(&glb);
    assert_eq!([0, 1].map(|image| header(view(&model, &model.0["images"][image]))[0]), [146, 145]);

    fs::rename(project.path("m"), project.path("moved")).unwrap();
    assert_eq!(build(&project).cooked, 0);
    assert!(faults(project.write("moved/flag data.bin", "cut"))[0].contains("truncated"));
    fs::remove_file(project.path("moved/flag data.bin")).unwrap();
    assert!(faults(&project)[0].contains("it needs `flag data.bin`"));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_triangle_survives_with_its_winding(
        points in prop::collection::vec([-4..4i8, -4..4i8, -4..4i8], 3..40),
        corners in prop::collection::vec([any::<prop::sample::Index>(), any::<prop::sample::Index>(), any::<prop::sample::Index>()], 1..60),
        quantizes: bool,
    ) {
        let indices: Vec<u8> = corners.iter().flatten().map(|it| it.index(points.len()) as u8).collect();
        let positions: Vec<u8> = points.iter().flatten().flat_map(|&it| f32::from(it).to_le_bytes()).collect();
        let model = json!({
            "asset": {"version": "2.0"},
            "buffers": [{"uri": "a.bin"}],
            "bufferViews": [{"buffer": 0, "byteLength": positions.len() + indices.len()}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": points.len(), "type": "VEC3"},
                {"bufferView": 0, "byteOffset": positions.len(), "componentType": 5121, "count": indices.len(), "type": "SCALAR"},
            ],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        });
        let project = Project::new();
        project.settings(&rule("a.gltf", "mesh", &format!("quantize = {quantizes}")));
        builder(project.write("a.gltf", model.to_string()).write("a.bin", [&positions[..], &indices].concat())).build(project.out()).unwrap();

        let glb = load(&project, "a.gltf").0;
        let cooked = split(&glb);
        let data = |pointer: &str| view(&cooked, &cooked.0["accessors"][cooked.0.pointer(pointer).unwrap().as_u64().unwrap() as usize]);
        let triangles = |corners: Vec<usize>, positions: &[u8]| {
            let turned = |it: &[usize]| (0..3).map(|first| [0, 1, 2].map(|at| positions[12 * it[(first + at) % 3]..][..12].to_vec())).min();
            let mut all: Vec<_> = corners.chunks(3).map(turned).collect();
            all.sort();
            all
        };
        let new_indices = data("/meshes/0/primitives/0/indices").chunks(2).take(indices.len()).map(|it| usize::from(it[0])).collect();
        let old = triangles(indices.iter().map(|&it| it.into()).collect(), &positions);
        prop_assert_eq!(triangles(new_indices, data("/meshes/0/primitives/0/attributes/POSITION")), old);
    }
}
