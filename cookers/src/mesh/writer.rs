//! Gathers the new accessors, buffer views and buffer. Equal accessors are stored once, and like ones share a view.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::quantize::unfiltered;
use super::source::SHAPES;
use super::stream::{FLOAT, Filter, Layout, Stream};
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
    Other,
}

#[derive(Default)]
pub(super) struct Writer {
    compresses: bool,
    has_quantized_directions: bool,
    accessors: Vec<Value>,
    known: HashMap<(Use, Stream), usize>,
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

    /// Returns the accessor's number.
    pub fn add(&mut self, stream: Stream, purpose: Use) -> usize {
        self.has_quantized_directions |= stream.layout.filter == Some(Filter::Octahedral);
        let key = (purpose, if self.compresses { stream } else { unfiltered(&stream) });
        if let Some(&number) = self.known.get(&key) {
            return number;
        }
        let (purpose, stream @ Stream { layout, .. }) = &key;
        let view = *self.view_for.entry((purpose.clone(), *layout)).or_insert_with(|| {
            self.views.push(View::Elements(purpose.clone(), Stream { layout: *layout, bytes: Vec::new() }));
            self.views.len() - 1
        });
        let shape = SHAPES.iter().find(|shape| shape.1 == layout.width).map(|shape| shape.0);
        let mut accessor =
            json!({"bufferView": view, "componentType": layout.component, "count": stream.count(), "type": shape});
        if let View::Elements(_, all) = &mut self.views[view] {
            if !all.bytes.is_empty() {
                accessor["byteOffset"] = all.bytes.len().into();
            }
            all.bytes.extend(&stream.bytes);
        }
        if layout.is_normalized {
            accessor["normalized"] = true.into();
        }
        if *purpose == Use::Times || *purpose == Use::Attribute("POSITION".into()) {
            let (least, most): (Vec<Value>, Vec<Value>) = unfiltered(stream)
                .bounds()
                .into_iter()
                .map(|it| (number(it.0, *layout), number(it.1, *layout)))
                .unzip();
            (accessor["min"], accessor["max"]) = (least.into(), most.into());
        }
        self.accessors.push(accessor);
        self.known.insert(key, self.accessors.len() - 1);
        self.accessors.len() - 1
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
                Use::Times | Use::Other => {}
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
        (Use::Indices, _) => ("INDICES", meshopt::encode_index_sequence(&indices(), most)),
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
