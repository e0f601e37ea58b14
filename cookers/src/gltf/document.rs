//! A glTF or GLB file, as its JSON and its binary chunk.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::CookError;
use crate::cooker::refuse;

const GLB_MAGIC: &[u8] = b"glTF";

pub(crate) struct Document<'a> {
    /// An object.
    pub json: Value,
    /// `None` if the file is JSON alone. A GLB with no binary chunk has an empty one.
    pub binary: Option<&'a [u8]>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, CookError> {
        let (text, binary) = if bytes.starts_with(GLB_MAGIC) {
            let Some((text, rest)) = bytes.get(12..).and_then(chunk) else { refuse!("the GLB is truncated") };
            (text, Some(chunk(rest).map_or(&[][..], |chunk| chunk.0)))
        } else {
            (bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), None)
        };
        // Some writers pad with zeros where the standard asks for spaces.
        let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
        let json: Value =
            serde_json::from_slice(text).map_err(|error| CookError::new(format_args!("its JSON: {error}")))?;
        if !json["asset"]["version"].as_str().is_some_and(|version| version.starts_with("2.")) {
            return Err(CookError::keep("it is not glTF 2"));
        }
        Ok(Self { json, binary })
    }

    pub fn into_bytes(mut self) -> Result<Vec<u8>, CookError> {
        // Whether serde_json keeps the order of keys depends on the other crates of a program.
        self.json.sort_all_objects();
        let text = self.json.to_string().into_bytes();
        let Some(binary) = self.binary else { return Ok(text) };
        let mut glb = [GLB_MAGIC, &2u32.to_le_bytes(), &[0; 4]].concat();
        for (kind, body, filler) in [(b"JSON", &text[..], b' '), (b"BIN\0", binary, 0)] {
            if !body.is_empty() {
                glb.extend([&(body.len().next_multiple_of(4) as u32).to_le_bytes(), kind, body].concat());
                glb.resize(glb.len().next_multiple_of(4), filler);
            }
        }
        let Ok(len) = u32::try_from(glb.len()) else { refuse!("a GLB cannot hold more than 4 GiB") };
        glb[8..12].copy_from_slice(&len.to_le_bytes());
        Ok(glb)
    }

    /// Lists an extension as used and required.
    pub fn declare(&mut self, extension: &str) {
        for list in ["extensionsUsed", "extensionsRequired"] {
            let mut names = items(&self.json, list).to_vec();
            names.retain(|name| name != extension);
            names.push(extension.into());
            self.json[list] = names.into();
        }
    }
}

/// A chunk's body, and what follows it.
fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    bytes.get(8..)?.split_at_checked(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
}

/// The list under `key`, which may be absent.
pub(crate) fn items<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().map_or(&[], Vec::as_slice)
}

/// The objects in that list, so that setting a key in one cannot fail.
pub(crate) fn items_mut<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter(|item| item.is_object())
}

pub(crate) fn index(value: &Value) -> Option<usize> {
    // Some writers give whole numbers a decimal point.
    value.as_f64().filter(|number| number.fract() == 0.0 && (0.0..4e9).contains(number)).map(|number| number as usize)
}

/// The file that a buffer or an image names, unless it holds its data itself.
pub(crate) fn path_of(item: &Value) -> Option<String> {
    let uri = item["uri"].as_str().filter(|uri| !uri.starts_with("data:") && !uri.contains("://"))?;
    Some(percent_decode_str(uri).decode_utf8_lossy().into_owned())
}
