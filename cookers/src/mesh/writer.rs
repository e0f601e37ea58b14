//! Gathers the new accessors, buffer views and buffer. Equal accessors are stored once, and like ones share a view.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::quantize::unfiltered;
use super::source::SHAPES;
use super::stream::{FLOAT, Filter, Layout, Stream, UNSIGNED_INT, UNSIGNED_SHORT};
use crate::CookError;
use crate::gltf::Document;

const COMPRESSION: &str = "EXT_meshopt_compression";
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Use {
    /// With its name.
    Attribute(String),
    Triangles,
    Indices,
    /// An animation's.
    Times,
    /// The places that a sparse accessor lists.
    Places,
    Other,
}

#[derive(Default)]
pub(super) struct Writer {
    compresses: bool,
    has_quantized_directions: bool,
    accessors: Vec<Value>,
    /// By each accessor's JSON.
    numbers: HashMap<String, usize>,
    /// The `bufferView` and `byteOffset` of what is stored.
    places: HashMap<(Use, Stream), Value>,
    size: usize,
    views: Vec<View>,
    view_for: HashMap<(Use, Layout), usize>,
}

enum View {
    Elements(Use, Stream),
    File(Vec<u8>),
}

impl Writer {
    pub fn new(compresses: bool) -> Self {
        Self { compresses, ..Self::default() }
    }

    pub fn compresses(&self) -> bool {
        self.compresses
    }

    /// The bytes of all accessors so far, before compression.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Returns the accessor's number.
    pub fn add(&mut self, stream: Stream, purpose: Use) -> usize {
        let (layout, decoded) = (stream.layout, unfiltered(&stream));
        self.has_quantized_directions |= layout.filter == Some(Filter::Octahedral);
        let stream = if self.compresses { &stream } else { &decoded };
        let mut accessor = match (listed_places(&decoded), &purpose) {
            (Some(places), Use::Attribute(_) | Use::Other) => json!({"sparse": self.store_sparse(stream, &places)}),
            (_, Use::Attribute(_)) => self.store(stream.clone().aligned(), purpose.clone()),
            _ => self.store(stream.clone(), purpose.clone()),
        };
        (accessor["componentType"], accessor["count"]) = (layout.component.into(), stream.count().into());
        accessor["type"] = SHAPES.iter().find(|shape| shape.1 == layout.width).map(|shape| shape.0).into();
        if layout.is_normalized {
            accessor["normalized"] = true.into();
        }
        if purpose == Use::Times || purpose == Use::Attribute("POSITION".into()) {
            let (least, most): (Vec<Value>, Vec<Value>) =
                decoded.bounds().into_iter().map(|it| (number(it.0, layout), number(it.1, layout))).unzip();
            (accessor["min"], accessor["max"]) = (least.into(), most.into());
        }
        *self.numbers.entry(accessor.to_string()).or_insert_with(|| {
            self.accessors.push(accessor);
            self.accessors.len() - 1
        })
    }

    /// Returns an object with its `bufferView` and `byteOffset`.
    fn store(&mut self, mut stream: Stream, purpose: Use) -> Value {
        stream.layout.is_sparse = false;
        let place = self.places.entry((purpose, stream)).or_insert_with_key(|(purpose, stream)| {
            let view = *self.view_for.entry((purpose.clone(), stream.layout)).or_insert_with(|| {
                self.views.push(View::Elements(purpose.clone(), stream.select(&[])));
                self.views.len() - 1
            });
            let mut place = json!({"bufferView": view});
            if let View::Elements(_, all) = &mut self.views[view] {
                if !all.bytes.is_empty() {
                    place["byteOffset"] = all.bytes.len().into();
                }
                all.bytes.extend(&stream.bytes);
            }
            self.size += stream.bytes.len();
            place
        });
        place.clone()
    }

    fn store_sparse(&mut self, stream: &Stream, places: &[usize]) -> Value {
        let component = if stream.count() <= 0xffff { UNSIGNED_SHORT } else { UNSIGNED_INT };
        let indices = Stream::of_integers(Layout::tight(component, false, 1), places.iter().map(|&it| it as u32));
        let mut indices = self.store(indices, Use::Places);
        indices["componentType"] = component.into();
        json!({"count": places.len(), "indices": indices, "values": self.store(stream.select(places), Use::Other)})
    }

    /// Returns the view's number.
    pub fn add_file(&mut self, bytes: &[u8]) -> usize {
        self.views.push(View::File(bytes.to_vec()));
        self.views.len() - 1
    }

    /// Puts the lists in `document`, and returns its binary chunk.
    pub fn finish(self, document: &mut Document<'_>) -> Result<Vec<u8>, CookError> {
        let (mut binary, mut decoded_len, mut views) = (Vec::new(), 0, Vec::new());
        let mut store = |bytes: &[u8]| {
            let place = json!({"buffer": 0, "byteOffset": binary.len(), "byteLength": bytes.len()});
            binary.extend(bytes);
            binary.resize(binary.len().next_multiple_of(4), 0);
            place
        };
        for view in &self.views {
            let (purpose, stream) = match view {
                View::Elements(purpose, stream) => (purpose, stream),
                View::File(bytes) => {
                    views.push(store(bytes));
                    continue;
                }
            };
            let mut view = match self.compresses.then(|| compress(purpose, stream)).flatten().transpose() {
                Err(error) => return Err(CookError::new(error)),
                Ok(None) => store(&stream.bytes),
                Ok(Some((mode, bytes))) => {
                    let (mut place, start) = (store(&bytes), decoded_len);
                    (place["mode"], place["count"]) = (mode.into(), stream.count().into());
                    place["byteStride"] = stream.layout.stride.into();
                    stream.layout.filter.into_iter().for_each(|filter| place["filter"] = filter_name(filter).into());
                    decoded_len += stream.bytes.len().next_multiple_of(4);
                    let len = stream.bytes.len();
                    json!({"buffer": 1, "byteOffset": start, "byteLength": len, "extensions": {COMPRESSION: place}})
                }
            };
            match purpose {
                Use::Attribute(_) => {
                    (view["target"], view["byteStride"]) = (ARRAY_BUFFER.into(), stream.layout.stride.into())
                }
                Use::Triangles | Use::Indices => view["target"] = ELEMENT_ARRAY_BUFFER.into(),
                Use::Times | Use::Places | Use::Other => {}
            }
            views.push(view);
        }

        let mut buffers = Vec::from_iter((!binary.is_empty()).then(|| json!({"byteLength": binary.len()})));
        if decoded_len > 0 {
            buffers.push(json!({"byteLength": decoded_len, "extensions": {COMPRESSION: {"fallback": true}}}));
            document.declare(COMPRESSION);
        }
        if self.has_quantized_directions {
            document.declare("KHR_mesh_quantization");
        }
        for (name, list) in [("accessors", self.accessors), ("bufferViews", views), ("buffers", buffers)] {
            if !list.is_empty() {
                document.json[name] = list.into();
            }
        }
        Ok(binary)
    }
}

/// The elements that are not zero, if the stream may be sparse and is smaller so.
fn listed_places(stream: &Stream) -> Option<Vec<usize>> {
    let is_listed = |&at: &usize| stream.element(at).iter().any(|&byte| byte != 0);
    let places: Vec<usize> = stream.layout.is_sparse.then(|| (0..stream.count()).filter(is_listed).collect())?;
    // A sparse accessor lists at least one.
    let places = if places.is_empty() { vec![0] } else { places };
    (places.len() * (stream.layout.stride + 4) < stream.bytes.len()).then_some(places)
}

/// A float in the fewest digits that give it back.
fn number(value: f64, layout: Layout) -> Value {
    if layout.component != FLOAT || value.fract() == 0.0 && value.abs() < 1e9 {
        return (value as i64).into();
    }
    (value as f32).to_string().parse().unwrap_or(value).into()
}

/// The codec's name and its bytes. `None` for elements of a size that it does not take.
fn compress(purpose: &Use, stream: &Stream) -> Option<meshopt::Result<(&'static str, Vec<u8>)>> {
    /// The extension allows only the first version of the vertex codec.
    fn vertices<const STRIDE: usize>(stream: &Stream) -> meshopt::Result<Vec<u8>> {
        meshopt::encode_vertex_buffer_level(stream.bytes.as_chunks::<STRIDE>().0, 2, Some(0))
    }
    let indices = || stream.numbers().map(|it| it as u32).collect::<Vec<_>>();
    let most = u32::MAX as usize >> 1;
    let (mode, bytes) = match (purpose, stream.layout.stride) {
        (Use::Triangles, _) => ("TRIANGLES", meshopt::encode_index_buffer(&indices(), most)),
        (Use::Indices | Use::Places, _) => ("INDICES", meshopt::encode_index_sequence(&indices(), most)),
        (_, 4) => ("ATTRIBUTES", vertices::<4>(stream)),
        (_, 8) => ("ATTRIBUTES", vertices::<8>(stream)),
        (_, 12) => ("ATTRIBUTES", vertices::<12>(stream)),
        (_, 16) => ("ATTRIBUTES", vertices::<16>(stream)),
        (_, 64) => ("ATTRIBUTES", vertices::<64>(stream)),
        _ => return None,
    };
    Some(bytes.map(|bytes| (mode, bytes)))
}

fn filter_name(filter: Filter) -> &'static str {
    match filter {
        Filter::Exponential => "EXPONENTIAL",
        Filter::Octahedral => "OCTAHEDRAL",
        Filter::Quaternion => "QUATERNION",
    }
}
