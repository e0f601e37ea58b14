//! Chooses the precision of each attribute of a mesh.

use super::detail::Detail;
use super::grid::{Grid, step_for};
use super::primitive::{Attribute, POINTS, Primitive, TRIANGLES};
use super::stream::Stream;
use super::{Options, quantize};

/// The spacing of a morph target's normals and tangents, which is as fine as the vertices' own.
const DIRECTION_STEP: f64 = 1.0 / 128.0;

/// `scale` is the metres in one of the mesh's units.
pub(super) fn quantize(mesh: &mut [Primitive], scale: f64, options: &Options) {
    round_positions(mesh, options.max_error / scale, options.position_bits);
    for primitive in mesh {
        let has_more_weights = primitive.attribute("WEIGHTS_1").is_some();
        let corners = if primitive.mode == TRIANGLES { &primitive.indices[..] } else { &[] };
        for Attribute { name, target, stream } in &mut primitive.attributes {
            let uv_set = name.strip_prefix("TEXCOORD_").and_then(|set| set.parse().ok());
            let uv_scale = uv_set.and_then(|set| primitive.demands.uv_scales.get(&set)).filter(|it| it.is_finite());
            // Further colours, and coordinates that no texture reads, may hold any data.
            stream.replace(|stream| match (&**name, *target, uv_scale) {
                (_, None, Some(scale)) => round_uvs(stream, corners, step_for(1.0, options.uv_bits) / scale),
                ("NORMAL" | "TANGENT", None, _) => quantize::direction(stream),
                ("NORMAL" | "TANGENT", Some(_), _) if let Some(grid) = Grid::new(DIRECTION_STEP, stream.largest()) => {
                    grid.round(stream, |_| f64::INFINITY)
                }
                ("COLOR_0", None, _) => quantize::color(stream),
                ("WEIGHTS_0", None, _) if !has_more_weights => quantize::weights(stream),
                ("JOINTS_0" | "JOINTS_1", None, _) => quantize::joints(stream),
                _ => stream,
            });
        }
    }
}

/// On one grid for all of a mesh and its morph targets, so that no crack opens between its primitives.
fn round_positions(mesh: &mut [Primitive], max_step: f64, bits: i32) {
    let mut bounds = [(f64::INFINITY, f64::NEG_INFINITY); 3];
    for positions in mesh.iter().filter_map(|it| it.attribute("POSITION")) {
        for (all, own) in bounds.iter_mut().zip(positions.bounds()) {
            *all = (all.0.min(own.0), all.1.max(own.1));
        }
    }
    let extent = bounds.iter().fold(0.0, |most, (low, high)| (high - low).max(most));
    let largest = bounds.iter().fold(0.0, |most, (low, high)| high.max(-low).max(most));
    let Some(grid) = Grid::new(step_for(extent, bits).min(max_step), largest) else { return };

    let mut detail = Detail::default();
    let mut add = |primitive: &Primitive| {
        let corners = if primitive.mode == TRIANGLES { &primitive.indices[..] } else { &[] };
        let ids = detail.add(primitive.attribute("POSITION")?, corners);
        // Lines, strips and fans are rare, so their details are not looked for.
        if ![POINTS, TRIANGLES].contains(&primitive.mode) {
            detail.refine(ids.iter().copied(), grid.fine_step());
        }
        Some(ids)
    };
    let ids: Vec<_> = mesh.iter().map(&mut add).collect();
    detail.refine_open_edges(grid.fine_step());
    for (primitive, ids) in mesh.iter_mut().zip(ids) {
        let Some(ids) = ids else { continue };
        for positions in primitive.attributes.iter_mut().filter(|it| it.name == "POSITION") {
            positions.stream.replace(|stream| grid.round(stream, |vertex| detail.step(ids[vertex])));
        }
    }
}

fn round_uvs(uvs: Stream, corners: &[u32], step: f64) -> Stream {
    let Some(grid) = Grid::new(step, uvs.largest()) else { return uvs };
    let mut detail = Detail::default();
    let ids = detail.add(&uvs, corners);
    grid.round(uvs, |vertex| detail.step(ids[vertex]))
}
