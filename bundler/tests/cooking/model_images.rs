//! A glTF stays valid, whatever becomes of the images that it names.

use baler::{Error, Report};
use baler_loader::Loader;
use serde_json::{Value, json};

use crate::image_files::{decode, is_srgb, photo, to_png};
use crate::support::{Project, noise, paths};
use crate::textures::header;
use crate::{build, builder, faults, load, number, rule, sample};

pub fn flag(settings: &str) -> Project {
    let project = Project::new();
    project.settings(settings).write("flag.gltf", sample("flag.gltf"));
    project.write("wood.png", to_png(&photo(1, 32, 32))).write("bumps.png", to_png(&photo(2, 16, 16)));
    project
}

/// The uri, the type and the extension through which a model names its base colour.
#[track_caller]
pub fn base_color(model: &[u8]) -> String {
    let json = if model.starts_with(b"glTF") { &model[20..20 + number(model, 12)] } else { model };
    let model: Value = serde_json::from_slice(json).unwrap();
    let at = |index: &Value| index.as_u64().unwrap() as usize;
    let texture = &model["textures"][at(&model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"])];
    let (extension, holder) = texture["extensions"].as_object().and_then(|it| it.iter().next()).unzip();
    for list in extension.iter().flat_map(|_| ["extensionsUsed", "extensionsRequired"]) {
        assert!(model[list].as_array().unwrap().contains(&json!(extension)) && texture["source"].is_null());
    }
    let image = &model["images"][at(&holder.unwrap_or(texture)["source"])];
    let words = [image["uri"].as_str(), image["mimeType"].as_str(), extension.map(String::as_str)];
    words.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

#[test]
fn an_image_that_a_model_names_has_a_format_that_gltf_allows() {
    const BASIS: &str = "wood.png image/ktx2 KHR_texture_basisu";
    for mesh in [String::new(), rule("*.gltf", "mesh", "")] {
        for format in ["bc7", "astc-8x8", "basis"] {
            let project = flag(&(rule("*.png", "texture", &format!("format = '{format}'")) + &mesh));
            build(&project);
            assert_eq!(base_color(&load(&project, "flag.gltf").0), BASIS);
            let [color, normal] = ["wood.png", "bumps.png"].map(|name| load(&project, name).0);
            assert!(header(&color) == [0, 32, 32, 6] && is_srgb(&color) && !is_srgb(&normal), "{format}");
        }
        let project = flag(&(rule("*.png", "texture", "format = 'webp'") + &mesh));
        build(&project);
        assert_eq!(base_color(&load(&project, "flag.gltf").0), "wood.png image/webp EXT_texture_webp");
    }
}

#[test]
#[cfg(unix)]
fn a_command_cannot_give_a_model_an_image_that_gltf_does_not_allow() {
    let bc7 = crate::image_files::cook("a.png", &sample("wood.png"), "").unwrap();
    let project = flag(&rule("wood.png", "command", "command = ['cp', 'made.bin', '{output}']\nformat = 'ktx2'"));
    assert!(faults(project.write("made.bin", bc7))[0].contains("`wood.png`, which is a KTX2 file without Basis"));
}

#[test]
fn a_materials_alpha_test_and_sampler_decide_how_its_image_is_cooked() {
    let (mut model, alphas): (Value, _) = (serde_json::from_slice(&sample("flag.gltf")).unwrap(), noise(1, 32 * 32));
    let mut image = photo(1, 32, 32);
    image.pixels_mut().zip(alphas).for_each(|(pixel, alpha)| pixel[3] = alpha);
    (model["materials"][0]["alphaMode"], model["materials"][0]["alphaCutoff"]) = (json!("MASK"), json!(0.7));
    let project = flag(&rule("wood.png", "texture", "max_error = 50"));
    build(project.write("flag.gltf", model.to_string()).write("wood.png", to_png(&image)));
    let drawn = decode(&load(&project, "wood.png").0, 2).pixels().filter(|pixel| pixel[3] >= 179).count();
    assert!((12..=26).contains(&drawn), "{drawn} of 64");

    (model["samplers"], model["textures"][0]["sampler"]) = (json!([{"magFilter": 9728}]), json!(0));
    build(project.settings(&rule("wood.png", "texture", "format = 'webp'")).write("flag.gltf", model.to_string()));
    assert!(decode(&load(&project, "wood.png").0, 0) == image);
}

fn overlay_on(base: &Project, overlay: &Project) -> Result<Report, Error> {
    builder(overlay).base(base.out()).build(overlay.out())
}

#[test]
fn an_overlays_model_names_the_images_of_its_base_as_they_are_cooked() {
    let (base, overlay) = (flag(&rule("*.png", "texture", "format = 'webp'")), Project::new());
    build(&base);
    assert_eq!(paths(&overlay_on(&base, overlay.write("mod.gltf", sample("flag.gltf"))).unwrap()), ["mod.gltf"]);
    let named = || {
        let loader = Loader::open(base.out()).unwrap();
        loader.mount(baler_loader::Build::open(overlay.out()).unwrap(), 1);
        base_color(loader.load("mod.gltf").unwrap().bytes())
    };
    assert_eq!(named(), "wood.png image/webp EXT_texture_webp");

    build(base.settings(&rule("*.png", "texture", "strict_gltf = false")));
    assert!(overlay_on(&base, &overlay).unwrap_err().to_string().contains("without Basis Universal"));
    overlay_on(&base, overlay.settings(&rule("*.png", "texture", "strict_gltf = false"))).unwrap();
    assert_eq!(named(), "wood.png image/ktx2 KHR_texture_basisu");
}

#[test]
fn an_overlays_image_must_suit_the_model_of_its_base() {
    let (base, overlay) = (flag(&rule("*.png", "texture", "")), Project::new());
    build(&base);
    let message = overlay_on(&base, overlay.write("bumps.png", sample("wood.png"))).unwrap_err().to_string();
    assert!(message.contains("the base's `flag.gltf` needs it as `ktx2`"), "{message}");
    overlay_on(&base, overlay.settings(&rule("*.png", "texture", ""))).unwrap();
    let loader = Loader::open(base.out()).unwrap();
    loader.mount(baler_loader::Build::open(overlay.out()).unwrap(), 1);
    let bumps = loader.load("bumps.png").unwrap();
    assert!(header(bumps.bytes()) == [0, 32, 32, 6] && !is_srgb(bumps.bytes()));
}
