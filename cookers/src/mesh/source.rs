//! Reads the data of the model that is being cooked. Every offset and count in it is checked here.

use std::borrow::Cow;
use std::cell::OnceCell;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::stream::{BYTE, FLOAT, Layout, Stream, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT};
use crate::cooker::{keep, refuse};
use crate::gltf::{Document, index, items, path_of};
use crate::{CookError, Project};

/// Accessors may share their data or have none, so a small file could declare any size. This much more than its
/// buffers hold is allowed.
const MAX_EXPANSION: u64 = 512 << 20;
pub(super) const SHAPES: [(&str, usize); 5] = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];

pub(super) struct Source<'a> {
    accessors: Value,
    views: Value,
    buffers: Vec<Cow<'a, [u8]>>,
    /// Each accessor, once it has been read.
    streams: Vec<OnceCell<Option<Stream>>>,
}

/// The bytes that a model's accessors take when they are read.
pub(super) fn declared_size(json: &Value) -> u64 {
    let size = |accessor: &Value| {
        let stride = layout(accessor).map_or(0, |it| it.stride);
        accessor["count"].as_f64().unwrap_or(0.0).max(0.0) * stride as f64
    };
    // One mesh at a time is copied, and each primitive may name an accessor many times.
    let copied = |primitive: &Value| {
        let sets = items(primitive, "targets").iter().chain([&primitive["attributes"]]);
        let numbers = sets.filter_map(Value::as_object).flat_map(|set| set.values()).filter_map(index);
        let most = index(&primitive["indices"]).and_then(|it| json["accessors"][it]["count"].as_f64());
        let used = |accessor: &Value| {
            let share = most.zip(accessor["count"].as_f64()).map_or(1.0, |(most, count)| (most / count).min(1.0));
            size(accessor) * share.max(0.0)
        };
        4.0 * most.unwrap_or(0.0).max(0.0) + numbers.map(|number| used(&json["accessors"][number])).sum::<f64>()
    };
    let meshes = items(json, "meshes").iter().map(|mesh| items(mesh, "primitives").iter().map(copied).sum());
    meshes.fold(items(json, "accessors").iter().map(size).sum(), f64::max) as u64
}

impl<'a> Source<'a> {
    /// Moves the lists that describe data out of `document`.
    pub fn take(document: &mut Document<'a>, project: &dyn Project) -> Result<Self, CookError> {
        let load = |buffer: &Value| match (path_of(buffer), inline(buffer)?) {
            (Some(path), _) => project.read(&path).map(Cow::Owned),
            (_, Some(bytes)) => Ok(bytes.into()),
            (None, None) if buffer["uri"].is_string() => keep!("one of its buffers is at a URL"),
            (None, None) => Ok(document.binary.unwrap_or_default().into()),
        };
        let buffers = items(&document.json, "buffers").iter().map(load).collect::<Result<_, _>>()?;
        let (declared, streams) =
            (declared_size(&document.json), vec![OnceCell::new(); items(&document.json, "accessors").len()]);
        let [accessors, views, _] = ["accessors", "bufferViews", "buffers"]
            .map(|list| document.json.as_object_mut().and_then(|json| json.remove(list)).unwrap_or_default());
        let source = Self { accessors, views, buffers, streams };
        if declared > 2 * source.size() as u64 + MAX_EXPANSION {
            refuse!("its accessors declare {declared} bytes, and its buffers hold only {}", source.size());
        }
        Ok(source)
    }

    /// The bytes in its buffers.
    pub fn size(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.len()).sum()
    }

    /// The file of an image that lies inside the model.
    pub fn image(&self, image: &Value) -> Result<Option<Cow<'_, [u8]>>, CookError> {
        match (image.get("bufferView"), inline(image)?) {
            (Some(view), _) => Ok(Some(self.view(view).ok_or_else(|| damaged("buffer view", view))?.0.into())),
            (None, bytes) => Ok(bytes.map(Cow::Owned)),
        }
    }

    /// The accessor with this number, which has at least one element.
    pub fn stream(&self, number: &Value) -> Result<&Stream, CookError> {
        let Some((place, stream)) = index(number).and_then(|it| Some((it, self.streams.get(it)?))) else {
            return Err(damaged("accessor", number));
        };
        let accessor = &self.accessors[place];
        if accessor["count"] == 0 || accessor["type"] == "MAT2" || accessor["type"] == "MAT3" {
            keep!("one of its accessors is empty, or holds small matrices");
        }
        let stream = stream.get_or_init(|| self.read(accessor).filter(|it| it.count() > 0));
        stream.as_ref().ok_or_else(|| damaged("accessor", number))
    }

    /// A scalar accessor of whole numbers.
    pub fn indices(&self, number: &Value) -> Result<Vec<u32>, CookError> {
        let stream = self.stream(number)?;
        if stream.layout.width != 1 || ![UNSIGNED_BYTE, UNSIGNED_SHORT, UNSIGNED_INT].contains(&stream.layout.component)
        {
            keep!("a primitive's indices are not unsigned integers");
        }
        Ok(stream.numbers().map(|it| it as u32).collect())
    }

    fn read(&self, accessor: &Value) -> Option<Stream> {
        let (layout, count) = (layout(accessor)?, index(&accessor["count"])?);
        let mut stream = match accessor.get("bufferView") {
            Some(_) => self.elements(accessor, layout, count)?,
            None => Stream { layout, bytes: vec![0; count.checked_mul(layout.stride)?] },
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

fn layout(accessor: &Value) -> Option<Layout> {
    let width = SHAPES.iter().find(|shape| accessor["type"] == shape.0)?.1;
    let is_sparse = accessor.get("sparse").is_some() || accessor.get("bufferView").is_none();
    Some(Layout { is_sparse, ..Layout::tight(component(accessor)?, accessor["normalized"] == true, width) })
}

fn component(accessor: &Value) -> Option<u32> {
    Some(index(&accessor["componentType"])? as u32).filter(|component| (BYTE..=FLOAT).contains(component))
}

/// The content of a `data:` URI.
fn inline(item: &Value) -> Result<Option<Vec<u8>>, CookError> {
    let Some(uri) = item["uri"].as_str().filter(|uri| uri.starts_with("data:")) else { return Ok(None) };
    let (head, data) = uri.split_once(',').unwrap_or_default();
    let mut data: Vec<u8> = percent_decode_str(data).collect();
    if head.ends_with(";base64") {
        data.retain(|&byte| byte != b'=' && !byte.is_ascii_whitespace());
        data = STANDARD_NO_PAD.decode(data).map_err(|error| CookError::new(format_args!("a `data:` URI: {error}")))?;
    }
    Ok(Some(data))
}

fn damaged(what: &str, number: &Value) -> CookError {
    CookError::new(format_args!("its {what} {number} is missing or damaged, or its buffer is truncated"))
}
