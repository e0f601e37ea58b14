//! What a model's images are for, and how it names them once they are cooked.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::document::{Document, index, items, items_mut, path_of};
use crate::cooker::refuse;
use crate::{CookError, Cooker, Job, Output, Project, Recipe, Role};

/// The files that a model names, by their paths from its folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// Those that hold its geometry.
    pub buffers: Vec<String>,
    /// Each image, once for each role that a material gives it.
    pub images: Vec<(String, Role)>,
    /// Whether it holds images itself.
    pub has_inner_images: bool,
}

/// The cooker of a model that has no rule, but shows an image whose format has changed. It edits only the JSON.
#[derive(Debug)]
pub struct Relink;

/// The entry that takes an image's place, and the usual extension of its format.
pub(crate) struct Converted(pub Value, pub String);

impl Survey {
    /// Of a glTF or GLB. It is empty for a damaged one, which the scanner or the cooker reports.
    pub fn of(model: &[u8]) -> Self {
        let Ok(Document { mut json, .. }) = Document::parse(model) else { return Self::default() };
        let uses = roles(&mut json).into_iter();
        let images = uses.filter_map(|(image, role)| Some((path_of(&json["images"][image])?, role))).collect();
        let has_inner_images = items(&json, "images").iter().any(|image| path_of(image).is_none());
        Self { buffers: items(&json, "buffers").iter().filter_map(path_of).collect(), images, has_inner_images }
    }
}

impl Cooker for Relink {
    fn revision(&self) -> &str {
        "relink-1"
    }

    fn resolve(&self, _: Recipe<'_>) -> Result<String, CookError> {
        Ok(String::new())
    }

    fn cook(&self, job: &Job<'_>) -> Result<Vec<Output>, CookError> {
        let mut document = Document::parse(job.bytes)?;
        convert_images(&mut document, |image, role| Ok(relink(image, role, job.project)))?;
        Ok(vec![Output::new(document.into_bytes()?)])
    }
}

/// For an image in a file of its own, which keeps its name.
pub(crate) fn relink(image: &Value, role: Role, project: &dyn Project) -> Option<Converted> {
    let (shipped, mut image) = (project.shipped(&path_of(image)?)?, image.clone());
    if let Some(suffix) = shipped.linear_suffix.filter(|_| !role.is_srgb()) {
        image["uri"] = format!("{}{suffix}", image["uri"].as_str()?).into();
    }
    Some(Converted(image, shipped.format.clone()))
}

/// Calls `convert` for each image and colour space that materials use. An image that is used in both becomes two.
pub(crate) fn convert_images(
    document: &mut Document<'_>,
    mut convert: impl FnMut(&Value, Role) -> Result<Option<Converted>, CookError>,
) -> Result<(), CookError> {
    let mut spaces = BTreeMap::new();
    for (image, role) in roles(&mut document.json) {
        spaces.entry((image, !role.is_srgb())).or_insert(role);
    }
    let [sources, originals] = ["images", "textures"].map(|list| items(&document.json, list).to_vec());
    let (mut images, mut textures, mut linear_copies) = (sources.clone(), originals.clone(), BTreeMap::new());
    let mut users = BTreeMap::<usize, Vec<usize>>::new();
    for (user, texture) in originals.iter().enumerate() {
        index(&texture["source"]).into_iter().for_each(|image| users.entry(image).or_default().push(user));
    }
    for (&(image, is_linear), &role) in &spaces {
        let Some(Converted(mut entry, format)) = convert(&sources[image], role)? else { continue };
        let (mime_type, extension) = match &*format {
            "png" => ("image/png", None),
            "jpg" | "jpeg" => ("image/jpeg", None),
            "ktx2" => ("image/ktx2", Some("KHR_texture_basisu")),
            "webp" => ("image/webp", Some("EXT_texture_webp")),
            _ => refuse!("it shows an image that is cooked to `{format}`; glTF can name only PNG, JPEG, KTX2 and WebP"),
        };
        entry["mimeType"] = mime_type.into();
        let is_copy = is_linear && spaces.contains_key(&(image, false));
        let place = if is_copy { images.len() } else { image };
        images.resize(images.len().max(place + 1), Value::Null);
        images[place] = entry;
        for &user in users.get(&image).into_iter().flatten() {
            let mut texture = originals[user].clone();
            texture["source"] = place.into();
            if let Some(extension) = extension {
                let mut extensions = texture["extensions"].as_object().cloned().unwrap_or_default();
                extensions.insert(extension.into(), json!({"source": place}));
                texture["extensions"] = extensions.into();
                // `source` may name only a PNG or a JPEG.
                texture.as_object_mut().and_then(|texture| texture.remove("source"));
                document.declare(extension);
            }
            if is_copy {
                linear_copies.insert(user, textures.len());
                textures.push(texture);
            } else {
                textures[user] = texture;
            }
        }
    }
    each_slot(&mut document.json, |texture, role| {
        if let Some(&copy) = index(texture).and_then(|it| linear_copies.get(&it)).filter(|_| !role.is_srgb()) {
            *texture = copy.into();
        }
    });
    if !spaces.is_empty() {
        (document.json["images"], document.json["textures"]) = (images.into(), textures.into());
    }
    Ok(())
}

/// Each image's place, with each role that it has.
fn roles(json: &mut Value) -> BTreeSet<(usize, Role)> {
    let mut slots = Vec::new();
    each_slot(json, |texture, role| slots.extend(index(texture).map(|texture| (texture, role))));
    let image_of =
        |texture: usize| index(&json["textures"][texture]["source"]).filter(|&it| json["images"][it].is_object());
    slots.into_iter().filter_map(|(texture, role)| Some((image_of(texture)?, role))).collect()
}

/// Shows the texture index in each slot of each material, in extensions too.
fn each_slot(json: &mut Value, mut visit: impl FnMut(&mut Value, Role)) {
    for material in items_mut(json, "materials") {
        let has_alpha = material["alphaMode"] == "BLEND" || material["alphaMode"] == "MASK";
        let mut pending = vec![material];
        while let Some(object) = pending.pop() {
            for (key, value) in object.as_object_mut().into_iter().flatten().filter(|(key, _)| *key != "extras") {
                let role = match &*key.to_lowercase() {
                    "basecolortexture" | "diffusetexture" if has_alpha => Role::Color,
                    "diffusetexture" | "emissivetexture" | "specularglossinesstexture" => Role::Opaque,
                    slot if slot.ends_with("colortexture") => Role::Opaque,
                    slot if slot.ends_with("normaltexture") => Role::Normal,
                    slot if slot.ends_with("texture") => Role::Data,
                    _ => {
                        pending.push(value);
                        continue;
                    }
                };
                value.get_mut("index").into_iter().for_each(|texture| visit(texture, role));
            }
        }
    }
}
