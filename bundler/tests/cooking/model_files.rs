//! Writes models, and reads them with the `gltf` crate, which shares no code with the cooker.

use gltf::accessor::{DataType, Item, Iter};
use serde_json::{Value, json};

/// An accessor's elements.
pub type Rows = Vec<Vec<f32>>;

pub struct Model {
    pub json: Value,
    binary: Vec<u8>,
}

impl Model {
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), binary: Vec::new() }
    }

    /// Its compressed views are decoded into the binary chunk.
    pub fn parse(glb: &[u8]) -> Self {
        let glb = gltf::Glb::from_slice(glb).unwrap();
        let mut model = Self { json: serde_json::from_slice(&glb.json).unwrap(), binary: glb.bin.unwrap().to_vec() };
        for view in model.json["bufferViews"].as_array_mut().unwrap() {
            if let Some(compressed) = view.pointer("/extensions/EXT_meshopt_compression") {
                let decoded = decompress(compressed, &model.binary);
                (view["buffer"], view["byteOffset"]) = (0.into(), model.binary.len().into());
                model.binary.extend(decoded);
            }
        }
        model
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let (json, bin) = (json.to_string().into_bytes().into(), Some(self.binary[..].into()));
        gltf::Glb { header, json, bin }.to_vec().unwrap()
    }

    /// Returns the item's number in its list.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        let number = items.len() - 1;
        self.json[list] = items.into();
        number
    }

    pub fn view(&mut self, bytes: Vec<u8>) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.push("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        let view = self.view(rows.iter().flatten().flat_map(|it| it.to_le_bytes()).collect());
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1];
        self.push("accessors", json!({"bufferView": view, "componentType": 5126, "count": rows.len(), "type": shape}))
    }

    pub fn indices(&mut self, indices: &[u32]) -> usize {
        let (view, count) = (self.view(indices.iter().flat_map(|it| it.to_le_bytes()).collect()), indices.len());
        self.push("accessors", json!({"bufferView": view, "componentType": 5125, "count": count, "type": "SCALAR"}))
    }

    /// `count` vectors, of which only those `listed` are not zero.
    pub fn sparse(&mut self, count: usize, listed: &[(u32, [f32; 3])]) -> usize {
        let places = self.view(listed.iter().flat_map(|it| it.0.to_le_bytes()).collect());
        let values = self.view(listed.iter().flat_map(|it| it.1).flat_map(f32::to_le_bytes).collect());
        let indices = json!({"bufferView": places, "componentType": 5125});
        let sparse = json!({"count": listed.len(), "indices": indices, "values": {"bufferView": values}});
        self.push("accessors", json!({"componentType": 5126, "count": count, "type": "VEC3", "sparse": sparse}))
    }

    /// The accessor whose number is at this JSON pointer, as a shader gets it.
    pub fn read(&self, pointer: &str) -> Rows {
        let parts = json!({"asset": self.json["asset"], "accessors": self.json["accessors"],
            "bufferViews": self.json["bufferViews"], "buffers": [{"byteLength": self.binary.len()}]});
        let document = gltf::Document::from_json_without_validation(serde_json::from_value(parts).unwrap());
        let accessor =
            document.accessors().nth(self.json.pointer(pointer).unwrap().as_u64().unwrap() as usize).unwrap();
        match accessor.data_type() {
            DataType::I8 => self.rows::<i8>(accessor, 127.0),
            DataType::U8 => self.rows::<u8>(accessor, 255.0),
            DataType::I16 => self.rows::<i16>(accessor, 32767.0),
            DataType::U16 => self.rows::<u16>(accessor, 65535.0),
            DataType::U32 => self.rows::<u32>(accessor, 1.0),
            DataType::F32 => self.rows::<f32>(accessor, 1.0),
        }
    }

    fn rows<T: Item + Copy + Into<f64>>(&self, accessor: gltf::Accessor<'_>, whole: f64) -> Rows {
        let (whole, data) = (if accessor.normalized() { whole } else { 1.0 }, |_| Some(&self.binary[..]));
        let row = |row: &[T]| row.iter().map(|&it| (it.into() / whole) as f32).collect();
        match accessor.dimensions().multiplicity() {
            1 => Iter::<T>::new(accessor, data).unwrap().map(|it| row(&[it])).collect(),
            2 => Iter::<[T; 2]>::new(accessor, data).unwrap().map(|it| row(&it)).collect(),
            3 => Iter::<[T; 3]>::new(accessor, data).unwrap().map(|it| row(&it)).collect(),
            _ => Iter::<[T; 4]>::new(accessor, data).unwrap().map(|it| row(&it)).collect(),
        }
    }
}

fn decompress(view: &Value, binary: &[u8]) -> Vec<u8> {
    fn vertices<const STRIDE: usize>(bytes: &[u8], count: usize) -> Vec<u8>
    where
        [u8; STRIDE]: Default,
    {
        meshopt::decode_vertex_buffer::<[u8; STRIDE]>(bytes, count).unwrap().concat()
    }
    let [offset, len, count, stride] =
        ["byteOffset", "byteLength", "count", "byteStride"].map(|key| view[key].as_u64().unwrap() as usize);
    let bytes = &binary[offset..][..len];
    let narrow = |all: Vec<u32>| all.iter().flat_map(|it| it.to_le_bytes().into_iter().take(stride)).collect();
    let decoded: Vec<u8> = match (view["mode"].as_str().unwrap(), stride) {
        ("TRIANGLES", _) => narrow(meshopt::decode_index_buffer(bytes, count).unwrap()),
        ("INDICES", _) => narrow(meshopt::decode_index_sequence(bytes, count).unwrap()),
        (_, 4) => vertices::<4>(bytes, count),
        (_, 8) => vertices::<8>(bytes, count),
        (_, 12) => vertices::<12>(bytes, count),
        _ => vertices::<16>(bytes, count),
    };
    match view["filter"].as_str() {
        None => decoded,
        Some("EXPONENTIAL") => {
            let mut words: Vec<[u32; 1]> = decoded.as_chunks().0.iter().map(|&it| [u32::from_le_bytes(it)]).collect();
            meshopt::decode_filter_exp(&mut words);
            words.iter().flat_map(|it| it[0].to_le_bytes()).collect()
        }
        Some("OCTAHEDRAL") => {
            let mut numbers: Vec<i8> = decoded.iter().map(|&it| it as i8).collect();
            meshopt::decode_filter_oct(numbers.as_chunks_mut().0);
            numbers.iter().map(|&it| it as u8).collect()
        }
        Some(_) => {
            let mut numbers: Vec<i16> = decoded.as_chunks().0.iter().map(|&it| i16::from_le_bytes(it)).collect();
            meshopt::decode_filter_quat(numbers.as_chunks_mut().0);
            numbers.iter().flat_map(|it| it.to_le_bytes()).collect()
        }
    }
}
