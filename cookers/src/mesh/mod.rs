//! `mesh`: glTF and GLB to one GLB whose geometry is ordered for the GPU, and on request quantised and compressed.
//!
//! Only accessors, buffers and images are rewritten. Nodes, names, materials and extras stay as they are.

mod animation;
mod primitive;
mod quantize;
mod source;
mod stream;
mod writer;

use serde::Deserialize;
use serde_json::Value;
use source::Source;
use writer::{Use, Writer};

use crate::cooker::refuse;
use crate::gltf::{Converted, Document, Survey, convert_images, items, items_mut};
use crate::{
    CookError, Cooker, Dependencies, FindDependencies, InnerRule, Job, Keys, NoProject, Output, Recipe, Reshape,
    Texture,
};

/// The `mesh` cooker.
#[derive(Debug)]
pub struct Mesh;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    compress: bool,
    quantize: Option<bool>,
    position_bits: i32,
    uv_bits: i32,
    textures: Textures,
}

/// How the images inside a model are cooked.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "`textures` is `false`, or a table of the `texture` cooker's keys")]
enum Textures {
    Cooked(Keys),
    Left(bool),
}

impl Default for Options {
    fn default() -> Self {
        Self { compress: false, quantize: None, position_bits: 14, uv_bits: 12, textures: Textures::Left(false) }
    }
}

impl Options {
    fn quantizes(&self) -> bool {
        self.quantize.unwrap_or(self.compress)
    }
}

impl Cooker for Mesh {
    fn revision(&self) -> &str {
        "mesh-1"
    }

    fn resolve(&self, recipe: Recipe<'_>) -> Result<String, CookError> {
        let options: Options = recipe.parse()?;
        let Options { compress, position_bits, uv_bits, .. } = options;
        if ![position_bits, uv_bits].iter().all(|bits| (8..=22).contains(bits)) {
            refuse!("`position_bits` and `uv_bits` are from 8 to 22");
        }
        let textures = match &options.textures {
            Textures::Cooked(keys) => Texture.revision().to_owned() + &Texture.resolve(Recipe { keys, ..recipe })?,
            Textures::Left(true) => refuse!("`textures` is `false`, or a table such as `{{ format = \"bc7\" }}`"),
            Textures::Left(false) => String::new(),
        };
        Ok(format!("{compress} {} {position_bits} {uv_bits} {textures}", options.quantizes()))
    }

    fn dependencies(&self) -> Option<FindDependencies> {
        Some(|model| {
            let Survey { buffers, has_inner_images, .. } = Survey::of(model);
            // Its materials give the images inside it their roles.
            let [extension, cooker, key, role] = ["png", "texture", "textures", "role"].map(String::from);
            let inner_rule = has_inner_images.then(|| InnerRule { extension, cooker, key, omitted_keys: vec![role] });
            Dependencies { embedded: buffers, inner_rule, ..Dependencies::default() }
        })
    }

    /// Images inside it may grow some fifty times as they are decoded.
    fn memory(&self, job: &Job<'_>) -> u64 {
        50 * job.bytes.len() as u64
    }

    fn cook(&self, job: &Job<'_>) -> Result<Vec<Output>, CookError> {
        let options: Options = job.recipe.parse()?;
        let mut document = Document::parse(job.bytes)?;
        check_extensions(&document.json)?;
        let source = Source::take(&mut document, job.project)?;
        let mut writer = Writer::new(options.compress);

        for mesh in items_mut(&mut document.json, "meshes") {
            primitive::rewrite_all(mesh, &source, &options, &mut writer)?;
        }
        animation::rewrite(&mut document.json, &source, options.quantizes(), &mut writer)?;
        copy_other_accessors(&mut document.json, &source, &mut writer)?;
        let output = cook_images(&mut document, job, &options, &source, &mut writer)?;
        let binary = writer.finish(&mut document)?;
        let glb = Document { json: document.json, binary: Some(&binary) }.into_bytes()?;
        Ok(vec![Output { bytes: glb, ..output.format("glb") }])
    }
}

/// Refuses an extension that may refer to vertices or bytes by their places, which are about to change.
fn check_extensions(json: &Value) -> Result<(), CookError> {
    let primitives = items(json, "meshes").iter().flat_map(|mesh| items(mesh, "primitives"));
    let data = ["accessors", "bufferViews", "buffers"].into_iter().flat_map(|list| items(json, list));
    let on_data = primitives.chain(data).filter_map(|it| it["extensions"].as_object()).flatten().map(|it| &**it.0);
    let used = items(json, "extensionsUsed").iter().filter_map(Value::as_str);
    let on_views = used.filter(|name| ["metadata", "audio", "accessor"].iter().any(|word| name.contains(word)));
    match on_data.chain(on_views).find(|&name| name != "KHR_materials_variants") {
        Some(name) => refuse!("it uses `{name}`, whose data the `mesh` cooker cannot rearrange"),
        None => Ok(()),
    }
}

/// Skins' matrices, and instances' transforms.
fn copy_other_accessors(json: &mut Value, source: &Source<'_>, writer: &mut Writer) -> Result<(), CookError> {
    let mut copy =
        |accessor: &mut Value| source.stream(accessor).map(|it| *accessor = writer.add(it, Use::Other).into());
    items_mut(json, "skins").filter_map(|skin| skin.get_mut("inverseBindMatrices")).try_for_each(&mut copy)?;
    let instanced =
        items_mut(json, "nodes").filter_map(|it| it.pointer_mut("/extensions/EXT_mesh_gpu_instancing/attributes"));
    instanced.filter_map(Value::as_object_mut).flat_map(|attributes| attributes.values_mut()).try_for_each(copy)
}

/// Returns what the output has to say of them.
fn cook_images(
    document: &mut Document<'_>,
    job: &Job<'_>,
    options: &Options,
    source: &Source<'_>,
    writer: &mut Writer,
) -> Result<Output, CookError> {
    /// Marks an entry whose `bufferView` is one of the new file's.
    const WRITTEN: &str = "\0";
    let (mut video_memory, mut kept_part) = (None, None);
    convert_images(document, |image, usage| {
        let (Textures::Cooked(keys), Some(bytes)) = (&options.textures, source.image(image)?) else { return Ok(None) };
        let cooked = Texture.cook(&Job::new(&bytes, "", Recipe { keys, ..job.recipe }.with_usage(usage), &NoProject));
        let output = match cooked {
            Ok(mut outputs) => outputs.swap_remove(0),
            Err(why) if why.keeps_source() => {
                kept_part = Some(format!("an image in it is left uncooked, since {why}"));
                return Ok(None);
            }
            Err(why) => refuse!("an image in it: {why}"),
        };
        if output.reshape == Some(Reshape::Padded) {
            refuse!(
                "an image in it would be padded, which its texture coordinates cannot express; use `fit = \"resize\"`"
            );
        }
        video_memory = output.video_memory.map(|own| own + video_memory.unwrap_or_default());
        let mut image = image.clone();
        (image["bufferView"], image[WRITTEN]) = (writer.add_file(&output.bytes).into(), true.into());
        Ok(Some(Converted(image, output.format)))
    })?;
    for image in items_mut(&mut document.json, "images") {
        if image.get(WRITTEN).is_none() {
            let Some(bytes) = source.image(image)? else { continue };
            let stated = image["uri"].as_str().and_then(|uri| uri.get(5..uri.find(';')?)).map(Value::from);
            if image["mimeType"].is_null() {
                image["mimeType"] = stated.unwrap_or_default();
            }
            image["bufferView"] = writer.add_file(&bytes).into();
        }
        image.as_object_mut().into_iter().for_each(|image| image.retain(|key, _| key != "uri" && key != WRITTEN));
    }
    Ok(Output { video_memory, kept_part, ..Output::default() })
}
