//! Rewrites a model where Bevy's loader needs it.
//!
//! Bevy resolves uris against the path that was asked for. For a model that is loaded by an address or a variant name,
//! they are made to start at the source's root instead. And it reads KTX2 and WebP images, but only as a texture's
//! `source`, not through the extensions that glTF has for them.

use serde_json::{Map, Value};

/// A GLB starts with a header of 12 bytes, and the length and type of its JSON chunk.
const GLB_JSON_START: usize = 20;
const IMAGE_EXTENSIONS: [&str; 2] = ["KHR_texture_basisu", "EXT_texture_webp"];

pub(crate) fn is_model(path: &str) -> bool {
    ["gltf", "glb"].contains(&&*crate::names::extension(path))
}

/// With `folder`, that goes before each relative uri. `None` if the model is to be served as it is.
pub(crate) fn rewritten(model: &[u8], folder: Option<&str>) -> Option<Vec<u8>> {
    if !model.starts_with(b"glTF") {
        return rewritten_json(model, folder);
    }
    let json_len = u32::from_le_bytes(*model.get(12..)?.first_chunk()?) as usize;
    let (json, rest) = model.get(GLB_JSON_START..)?.split_at_checked(json_len)?;
    let mut json = rewritten_json(json, folder)?;
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = |len: usize| u32::try_from(len).ok().map(u32::to_le_bytes);
    let total = length(GLB_JSON_START + json.len() + rest.len())?;
    Some([&model[..8], &total, &length(json.len())?, b"JSON", &json, rest].concat())
}

fn rewritten_json(json: &[u8], folder: Option<&str>) -> Option<Vec<u8>> {
    let text = str::from_utf8(json).ok()?;
    if folder.is_none() && !IMAGE_EXTENSIONS.iter().any(|name| text.contains(name)) {
        return None;
    }
    let mut document = serde_json::from_str(text).ok()?;
    folder.into_iter().for_each(|folder| rebase(&mut document, folder));
    give_sources(&mut document);
    serde_json::to_vec(&document).ok()
}

fn give_sources(document: &mut Map<String, Value>) {
    let textures = document.get_mut("textures").and_then(Value::as_array_mut).into_iter().flatten();
    for texture in textures.filter(|texture| texture["source"].is_null()) {
        if let Some(source) = IMAGE_EXTENSIONS.iter().find_map(|name| texture["extensions"][name].get("source")) {
            texture["source"] = source.clone();
        }
    }
    if let Some(Value::Array(required)) = document.get_mut("extensionsRequired") {
        required.retain(|name| !IMAGE_EXTENSIONS.iter().any(|known| name == known));
    }
}

fn rebase(document: &mut Map<String, Value>, folder: &str) {
    let lists = document.iter_mut().filter(|(key, _)| ["buffers", "images"].contains(&key.as_str()));
    for item in lists.filter_map(|(_, list)| list.as_array_mut()).flatten() {
        if let Some(Value::String(uri)) = item.get_mut("uri")
            && !(uri.starts_with("data:") || uri.starts_with('/') || uri.contains("://"))
        {
            *uri = format!("/{}{uri}", folder.replace('%', "%25"));
        }
    }
}
