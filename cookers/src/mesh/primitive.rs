//! Gives each primitive its own vertices: each distinct one once, in the order that the GPU will ask for them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use serde_json::Value;

use super::source::Source;
use super::stream::{FLOAT, Layout, Stream, UNSIGNED_INT, UNSIGNED_SHORT};
use super::writer::{Use, Writer};
use super::{Options, quantize};
use crate::CookError;
use crate::cooker::refuse;
use crate::gltf::{index, items, items_mut};

const TRIANGLES: usize = 4;
/// The grid of a morph target's normals and tangents, which is as fine as the vertices' own.
const DIRECTION_GRID: i32 = -7;

/// One attribute of a primitive or of a morph target, and where its accessor's number goes.
struct Attribute<'a> {
    name: &'a str,
    slot: &'a mut Value,
    stream: Rc<Stream>,
}

pub(super) fn rewrite_all(
    mesh: &mut Value,
    source: &Source<'_>,
    options: &Options,
    writer: &mut Writer,
) -> Result<(), CookError> {
    let grid = if options.quantizes() { Some(position_grid(mesh, source, options.position_bits)?) } else { None };
    // Primitives may share large accessors, and each use a little of them.
    let mut prepared: HashMap<(Option<usize>, &str, bool), Rc<Stream>> = HashMap::new();
    for primitive in items_mut(mesh, "primitives") {
        let is_triangles = index(&primitive["mode"]).unwrap_or(TRIANGLES) == TRIANGLES;
        let blends = index(&primitive["material"]).and_then(|it| source.blends.get(it)) == Some(&true);
        let has_more_weights = primitive["attributes"].get("WEIGHTS_1").is_some();
        let indices = primitive.get("indices").map(|accessor| source.indices(accessor)).transpose()?;
        // A cloud of points gains nothing by indices.
        let is_indexed = indices.is_some() || is_triangles;
        if is_indexed {
            primitive["indices"] = Value::Null;
        }

        let (mut attributes, mut indices_slot) = (Vec::new(), None);
        for (key, value) in primitive.as_object_mut().into_iter().flatten() {
            let (sets, is_target) = match (key.as_str(), value) {
                ("attributes", set) => (std::slice::from_mut(set), false),
                ("targets", Value::Array(sets)) => (&mut sets[..], true),
                (key, value) => {
                    indices_slot = indices_slot.or((key == "indices").then_some(value));
                    continue;
                }
            };
            for (name, slot) in sets.iter_mut().filter_map(Value::as_object_mut).flatten() {
                let key = (index(slot), name.as_str(), is_target || has_more_weights && name.starts_with("WEIGHTS"));
                if let Entry::Vacant(place) = prepared.entry(key) {
                    place.insert(Rc::new(prepare(source.stream(slot)?, name, key.2, grid, options).aligned()));
                }
                attributes.push(Attribute { name, slot, stream: prepared[&key].clone() });
            }
        }
        let count = attributes.first().map_or(0, |it| it.stream.count());
        let indices = indices.unwrap_or_else(|| (0..count).collect());
        if count == 0 || attributes.iter().any(|it| it.stream.count() != count) || indices.iter().any(|&it| it >= count)
        {
            refuse!("a primitive's attributes differ in length, or its indices lead past them");
        }
        if is_triangles && indices.len() % 3 != 0 {
            refuse!("a primitive's indices are no whole number of triangles");
        }

        let mut vertices = indices;
        if let Some(slot) = indices_slot {
            let (mut indices, distinct) = weld(&vertices, &attributes);
            if is_triangles && !blends {
                // The order of strips suits the GPU nearly as well, and compresses better.
                let order = if options.compress {
                    meshopt::optimize_vertex_cache_strip
                } else {
                    meshopt::optimize_vertex_cache
                };
                indices = order(&indices, distinct.len());
            }
            vertices = renumber_by_first_use(&mut indices, &distinct);
            let purpose = if is_triangles { Use::Triangles } else { Use::Indices };
            *slot = writer.add(index_stream(&indices, vertices.len()), purpose).into();
        }
        for Attribute { name, slot, stream } in attributes {
            *slot = writer.add(stream.select(&vertices), Use::Attribute(name.to_owned())).into();
        }
    }
    Ok(())
}

/// One grid for all of a mesh, so that no crack opens between its primitives.
fn position_grid(mesh: &Value, source: &Source<'_>, bits: i32) -> Result<i32, CookError> {
    let mut accessors: Vec<&Value> =
        items(mesh, "primitives").iter().filter_map(|it| it["attributes"].get("POSITION")).collect();
    accessors.dedup();
    let mut bounds = [(f64::INFINITY, f64::NEG_INFINITY); 3];
    for accessor in accessors {
        for (all, own) in bounds.iter_mut().zip(source.stream(accessor)?.bounds()) {
            *all = (all.0.min(own.0), all.1.max(own.1));
        }
    }
    Ok(quantize::grid_for(bounds.iter().fold(0.0, |most, (low, high)| (high - low).max(most)), bits))
}

/// `is_partial` says that the values are added to others: those of a morph target, or one of several sets of weights.
fn prepare(stream: Stream, name: &str, is_partial: bool, grid: Option<i32>, options: &Options) -> Stream {
    let Some(grid) = grid else { return stream };
    match (name.split('_').next().unwrap_or(name), is_partial) {
        ("POSITION", _) => quantize::to_grid(stream, grid),
        ("TEXCOORD", _) => quantize::to_grid(stream, -options.uv_bits),
        ("NORMAL" | "TANGENT", true) => quantize::to_grid(stream, DIRECTION_GRID),
        ("NORMAL" | "TANGENT", false) => quantize::direction(stream),
        ("COLOR", false) => quantize::color(stream),
        ("WEIGHTS", false) => quantize::weights(stream),
        ("JOINTS", false) if stream.layout.component != FLOAT => quantize::joints(stream),
        _ => stream,
    }
}

/// Returns new indices, and for each of their values a source vertex.
fn weld(indices: &[usize], attributes: &[Attribute<'_>]) -> (Vec<u32>, Vec<usize>) {
    let (mut by_place, mut by_content, mut distinct) = (HashMap::new(), HashMap::new(), Vec::new());
    let welded = indices.iter().map(|&vertex| {
        *by_place.entry(vertex).or_insert_with(|| {
            let content: Vec<u8> = attributes.iter().flat_map(|it| it.stream.element(vertex)).copied().collect();
            *by_content.entry(content).or_insert_with(|| {
                distinct.push(vertex);
                distinct.len() as u32 - 1
            })
        })
    });
    (welded.collect(), distinct)
}

/// Returns `vertices` in their new order.
fn renumber_by_first_use(indices: &mut [u32], vertices: &[usize]) -> Vec<usize> {
    let (mut places, mut ordered) = (vec![None; vertices.len()], Vec::with_capacity(vertices.len()));
    for index in indices {
        *index = *places[*index as usize].get_or_insert_with(|| {
            ordered.push(vertices[*index as usize]);
            ordered.len() as u32 - 1
        });
    }
    ordered
}

fn index_stream(indices: &[u32], vertices: usize) -> Stream {
    // The largest value of each type would restart a strip.
    let layout = Layout::tight(if vertices <= 0xffff { UNSIGNED_SHORT } else { UNSIGNED_INT }, false, 1);
    Stream { layout, bytes: indices.iter().flat_map(|it| it.to_le_bytes().into_iter().take(layout.stride)).collect() }
}
