//! Bevy resolves a model's uris against the path that was asked for. For a model that is loaded by an address or a
//! variant name, they are made to start at the source's root instead.

use serde_json::Value;

/// A GLB starts with a header of 12 bytes, and the length and type of its JSON chunk.
const GLB_JSON_START: usize = 20;

pub(crate) fn is_model(path: &str) -> bool {
    ["gltf", "glb"].contains(&&*crate::names::extension(path))
}

/// The model with `folder` before each relative uri. `None` if it cannot be read, which Bevy then reports.
pub(crate) fn rebased(model: &[u8], folder: &str) -> Option<Vec<u8>> {
    if !model.starts_with(b"glTF") {
        return rebased_json(model, folder);
    }
    let json_len = u32::from_le_bytes(*model.get(12..)?.first_chunk()?) as usize;
    let (json, rest) = model.get(GLB_JSON_START..)?.split_at_checked(json_len)?;
    let mut json = rebased_json(json, folder)?;
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = |len: usize| u32::try_from(len).ok().map(u32::to_le_bytes);
    let total = length(GLB_JSON_START + json.len() + rest.len())?;
    Some([&model[..8], &total, &length(json.len())?, b"JSON", &json, rest].concat())
}

fn rebased_json(json: &[u8], folder: &str) -> Option<Vec<u8>> {
    let mut document: Value = serde_json::from_slice(json).ok()?;
    let lists = document.as_object_mut()?.iter_mut().filter(|(key, _)| ["buffers", "images"].contains(&key.as_str()));
    for item in lists.filter_map(|(_, list)| list.as_array_mut()).flatten() {
        if let Some(Value::String(uri)) = item.get_mut("uri")
            && !(uri.starts_with("data:") || uri.starts_with('/') || uri.contains("://"))
        {
            *uri = format!("/{}{uri}", folder.replace('%', "%25"));
        }
    }
    serde_json::to_vec(&document).ok()
}
