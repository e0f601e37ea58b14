//! Reads the data of the model that is being cooked. Every offset and count in it is checked here.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::Value;

use super::stream::{BYTE, FLOAT, Layout, Stream, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT};
use crate::cooker::refuse;
use crate::gltf::{Document, index, items, path_of};
use crate::{CookError, Project};

/// An accessor with no data is all zeros, so a small file could claim any size.
const MAX_ZEROS: usize = 64 << 20;
pub(super) const SHAPES: [(&str, usize); 5] = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];

pub(super) struct Source<'a> {
    accessors: Value,
    views: Value,
    buffers: Vec<Cow<'a, [u8]>>,
    /// By material: whether it blends, so that the order of its triangles shows.
    pub blends: Vec<bool>,
}

impl<'a> Source<'a> {
    /// Moves the lists that describe data out of `document`.
    pub fn take(document: &mut Document<'a>, project: &dyn Project) -> Result<Self, CookError> {
        let load = |buffer: &Value| match (path_of(buffer), inline(buffer)?) {
            (Some(path), _) => project.read(&path).map(Cow::Owned),
            (_, Some(bytes)) => Ok(bytes.into()),
            (None, None) => Ok(document.binary.unwrap_or_default().into()),
        };
        let buffers = items(&document.json, "buffers").iter().map(load).collect::<Result<_, _>>()?;
        let blends = items(&document.json, "materials").iter().map(|it| it["alphaMode"] == "BLEND").collect();
        let [accessors, views, _] = ["accessors", "bufferViews", "buffers"]
            .map(|list| document.json.as_object_mut().and_then(|json| json.remove(list)).unwrap_or_default());
        Ok(Self { accessors, views, buffers, blends })
    }

    /// The file of an image that lies inside the model.
    pub fn image(&self, image: &Value) -> Result<Option<Cow<'_, [u8]>>, CookError> {
        match (image.get("bufferView"), inline(image)?) {
            (Some(view), _) => Ok(Some(self.view(view).ok_or_else(|| damaged("buffer view", view))?.0.into())),
            (None, bytes) => Ok(bytes.map(Cow::Owned)),
        }
    }

    /// The accessor with this number, which has at least one element, and only finite numbers.
    pub fn stream(&self, number: &Value) -> Result<Stream, CookError> {
        let stream = index(number).and_then(|number| self.read(&self.accessors[number]));
        let is_sound =
            |it: &Stream| it.count() > 0 && (it.layout.component != FLOAT || it.numbers().all(f64::is_finite));
        stream.filter(is_sound).ok_or_else(|| damaged("accessor", number))
    }

    /// A scalar accessor of whole numbers.
    pub fn indices(&self, number: &Value) -> Result<Vec<usize>, CookError> {
        let stream = self.stream(number)?;
        if stream.layout.width != 1 || ![UNSIGNED_BYTE, UNSIGNED_SHORT, UNSIGNED_INT].contains(&stream.layout.component)
        {
            refuse!("its accessor {number} holds no indices");
        }
        Ok(stream.numbers().map(|it| it as usize).collect())
    }

    fn read(&self, accessor: &Value) -> Option<Stream> {
        let width = SHAPES.iter().find(|shape| accessor["type"] == shape.0)?.1;
        let layout = Layout::tight(component(accessor)?, accessor["normalized"] == true, width);
        let count = index(&accessor["count"])?;
        let mut stream = match accessor.get("bufferView") {
            Some(_) => self.elements(accessor, layout, count)?,
            None => {
                Stream { layout, bytes: vec![0; count.checked_mul(layout.stride).filter(|&len| len <= MAX_ZEROS)?] }
            }
        };
        if let Some(sparse) = accessor.get("sparse") {
            let (places, count) = (&sparse["indices"], index(&sparse["count"])?);
            let places = self.elements(places, Layout::tight(component(places)?, false, 1), count)?;
            let values = self.elements(&sparse["values"], layout, count)?;
            for (place, value) in places.numbers().zip(values.bytes.chunks(layout.stride)) {
                stream.bytes.chunks_mut(layout.stride).nth(place as usize)?.copy_from_slice(value);
            }
        }
        Some(stream)
    }

    /// `holder` has a `bufferView` and a `byteOffset`.
    fn elements(&self, holder: &Value, layout: Layout, count: usize) -> Option<Stream> {
        let (view, stride) = self.view(&holder["bufferView"])?;
        let view = view.get(index(&holder["byteOffset"]).unwrap_or(0)..)?;
        let elements = view.chunks(stride.unwrap_or(0).max(layout.stride)).take(count);
        let bytes: Vec<u8> = elements.filter_map(|element| element.get(..layout.stride)).flatten().copied().collect();
        (bytes.len() / layout.stride == count).then_some(Stream { layout, bytes })
    }

    /// Its bytes, and its stride.
    fn view(&self, number: &Value) -> Option<(&[u8], Option<usize>)> {
        let view = &self.views[index(number)?];
        let bytes = self.buffers.get(index(&view["buffer"])?)?.get(index(&view["byteOffset"]).unwrap_or(0)..)?;
        Some((bytes.get(..index(&view["byteLength"])?)?, index(&view["byteStride"])))
    }
}

fn component(accessor: &Value) -> Option<u32> {
    Some(index(&accessor["componentType"])? as u32).filter(|component| (BYTE..=FLOAT).contains(component))
}

/// The content of a `data:` URI.
fn inline(item: &Value) -> Result<Option<Vec<u8>>, CookError> {
    let Some(uri) = item["uri"].as_str().filter(|uri| uri.starts_with("data:")) else { return Ok(None) };
    let encoded = uri.split_once(',').map_or("", |(_, data)| data.trim_end_matches('='));
    STANDARD_NO_PAD.decode(encoded).map(Some).map_err(|error| CookError::new(format_args!("a `data:` URI: {error}")))
}

fn damaged(what: &str, number: &Value) -> CookError {
    CookError::new(format_args!("its {what} {number} is missing, empty or damaged, or its buffer is truncated"))
}
