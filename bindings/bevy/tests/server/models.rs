//! Bevy's own glTF and image loaders, given addresses and variant names.

use baler_bevy::Loader;
use baler_loader::testing::TestBuild;
use bevy_asset::prelude::*;
use bevy_gltf::{Gltf, GltfMaterial, GltfPlugin};
use bevy_image::{CompressedImageFormats, Image, ImageLoader, ImagePlugin};
use bevy_mesh::{Mesh, MeshPlugin};

use crate::rig::{Game, Note};

const TRIANGLE: &str = r#"{
    "asset": {"version": "2.0"},
    "buffers": [{"uri": "points.bin", "byteLength": 36}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [0, 0, 0]}],
    "images": [{"uri": "../red%20dot.png"}],
    "textures": [{"source": 0}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}]
}"#;

fn glb() -> Vec<u8> {
    let json = format!("{TRIANGLE:0$}", TRIANGLE.len().next_multiple_of(4));
    let head =
        [*b"glTF", 2u32.to_le_bytes(), (20 + json.len() as u32).to_le_bytes(), (json.len() as u32).to_le_bytes()];
    [&head.concat()[..], b"JSON", json.as_bytes()].concat()
}

fn game() -> Game {
    let build = TestBuild::new().asset("art/red dot.png", include_bytes!("red.png")).address("dot");
    let build = build.asset("art/100%/points.bin", [0; 36]).asset("a.note", "text").address("note");
    let build = build.asset("art/100%/text.gltf", TRIANGLE).address("hero").variant("hero.gltf", &["hd"]);
    let loader = Loader::new(build.asset("art/100%/binary.GLB", glb()).address("foes/boss.v2").build());
    loader.set_variants(["hd"]);
    game_on(&loader)
}

fn game_on(loader: &Loader) -> Game {
    let mut game = Game::new(loader);
    game.0.add_plugins((ImagePlugin::default(), MeshPlugin, GltfPlugin::default()));
    game.0.init_asset::<bevy_world_serialization::WorldAsset>();
    game.0.register_asset_loader(ImageLoader::new(CompressedImageFormats::BC)).finish();
    game
}

#[track_caller]
fn loaded<A: Asset>(game: &mut Game, path: &str) -> Handle<A> {
    let handle = game.server().load(path.to_owned());
    game.until(|game| {
        let state = game.server().recursive_dependency_load_state(&handle);
        assert!(!state.is_failed(), "{path}: {state:?}");
        state.is_loaded()
    });
    handle
}

fn get<'a, A: Asset>(game: &'a Game, handle: &Handle<A>) -> &'a A {
    game.0.world().resource::<Assets<A>>().get(handle).unwrap()
}

#[test]
fn a_model_finds_its_buffer_and_texture_under_any_of_its_names() {
    for name in ["art/100%/text.gltf", "hero", "hero.gltf", "foes/boss.v2"] {
        let mut game = game();
        let mesh: Handle<Mesh> = loaded(&mut game, &format!("{name}#Mesh0/Primitive0"));
        assert_eq!(get(&game, &mesh).count_vertices(), 3);
        let model: Handle<Gltf> = loaded(&mut game, name);
        let material: &GltfMaterial = get(&game, &get(&game, &model).materials[0]);
        let texture = material.base_color_texture.clone().unwrap();
        game.until(|game| game.server().is_loaded(&texture));
        assert_eq!(get(&game, &texture).data.as_deref(), Some(&[255, 0, 0, 255][..]));
    }
}

#[test]
fn an_address_gets_the_loader_and_format_of_its_file() {
    let mut game = game();
    let image: Handle<Image> = loaded(&mut game, "dot");
    assert_eq!(get(&game, &image).width(), 1);

    let untyped = game.server().load_builder().load_untyped("note");
    game.until(|game| game.server().is_loaded_with_dependencies(&untyped));
    assert_eq!(game.text(&get(&game, &untyped).handle.clone().typed::<Note>()), Some("text"));
}

#[test]
#[ignore = "needs the baler binary"]
fn a_cooked_and_encrypted_model_loads_with_its_textures_by_their_sources_names() {
    let (out, key) = (tempfile::tempdir().unwrap(), baler_bevy::ContentKey::from_bytes([3; 32]));
    let mut build = std::process::Command::new(std::env::var_os("BALER").expect("set BALER, as .ci/bindings does"));
    build.args([
        "build",
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../test-assets/cooking"),
        "--target",
        "desktop",
        "-o",
    ]);
    assert!(build.arg(out.path()).env("BALER_CONTENT_KEY", key.reveal()).output().unwrap().status.success());
    assert!(baler_bevy::BalerPlugin::open(out.path()).is_err());
    baler_bevy::BalerPlugin::open_with_keys(out.path(), std::slice::from_ref(&key)).map(drop).unwrap();

    let mut game = game_on(&Loader::builder().content_key(key).open(out.path()).unwrap());
    let model: Handle<Gltf> = loaded(&mut game, "flag.gltf");
    let mesh: Handle<Mesh> = loaded(&mut game, "flag.gltf#Mesh0/Primitive0");
    assert!(get(&game, &mesh).count_vertices() == 4 && get(&game, &model).named_nodes.contains_key("Tip"));
    let material: &GltfMaterial = get(&game, &get(&game, &model).materials[0]);
    let textures = [&material.base_color_texture, &material.normal_map_texture].map(|it| it.clone().unwrap());
    game.until(|game| textures.iter().all(|texture| game.server().is_loaded(texture)));
    let described = textures.map(|texture| {
        let descriptor = &get(&game, &texture).texture_descriptor;
        format!("{:?} {}", descriptor.format, descriptor.mip_level_count)
    });
    assert_eq!(described, ["Bc7RgbaUnormSrgb 6", "Bc7RgbaUnorm 5"]);
}
