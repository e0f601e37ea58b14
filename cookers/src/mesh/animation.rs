//! Copies animations. Every channel stays, and each key keeps its time.

use serde_json::Value;

use super::quantize;
use super::source::Source;
use super::stream::Stream;
use super::writer::{Use, Writer};
use crate::CookError;
use crate::gltf::{index, items, items_mut};

/// The precision of translations and scales, from their track's largest value.
const BITS: i32 = 15;

pub(super) fn rewrite(
    json: &mut Value,
    source: &Source<'_>,
    quantizes: bool,
    writer: &mut Writer,
) -> Result<(), CookError> {
    for animation in items_mut(json, "animations") {
        let mut paths = vec![Value::Null; items(animation, "samplers").len()];
        for channel in items(animation, "channels") {
            let path = index(&channel["sampler"]).and_then(|sampler| paths.get_mut(sampler));
            path.into_iter().for_each(|path| *path = channel["target"]["path"].clone());
        }
        for (sampler, path) in items_mut(animation, "samplers").zip(paths) {
            let (mut times, mut values) = (source.stream(&sampler["input"])?, source.stream(&sampler["output"])?);
            // A spline's tangents, and morph weights, have several values for each key.
            if times.count() == values.count() {
                if quantizes {
                    values = rounded(values, path.as_str().unwrap_or_default());
                }
                let last = values.count() - 1;
                // The last key stays, as it may be what gives the animation its length.
                if last > 1 && (1..=last).all(|key| values.element(key) == values.element(0)) {
                    (times, values) = (times.select(&[0, last]), values.select(&[0, last]));
                }
            }
            sampler["input"] = writer.add(times, Use::Times).into();
            sampler["output"] = writer.add(values, Use::Other).into();
            sampler
                .as_object_mut()
                .into_iter()
                .for_each(|it| it.retain(|key, value| key != "interpolation" || value != "LINEAR"));
        }
    }
    Ok(())
}

fn rounded(values: Stream, path: &str) -> Stream {
    match path {
        "rotation" => quantize::rotation(values),
        "translation" | "scale" => {
            let grid = quantize::grid_for(quantize::largest(&values), BITS);
            quantize::to_grid(values, grid)
        }
        _ => values,
    }
}
