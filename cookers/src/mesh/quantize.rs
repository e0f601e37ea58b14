//! Rounds floats to what a GPU needs. Positions and texture coordinates stay floats, on a grid, so that no node needs a
//! transform and no material a UV range.

use super::stream::{BYTE, FLOAT, Filter, Layout, SHORT, Stream, UNSIGNED_BYTE, UNSIGNED_SHORT};

/// The exponential filter's mantissa has 24 bits with its sign.
const MANTISSA_BITS: i32 = 22;
const DIRECTION_BITS: i32 = 8;
const ROTATION_BITS: i32 = 12;

/// The power of two of a grid on which `extent` has at most `2^bits` steps.
pub(super) fn grid_for(extent: f64, bits: i32) -> i32 {
    (-100..127).find(|&power| extent <= 2f64.powi(power)).unwrap_or(127) - bits
}

pub(super) fn largest(stream: &Stream) -> f64 {
    stream.numbers().fold(0.0, |most, number| number.abs().max(most))
}

/// Rounds to multiples of `2^grid`, or to the finest grid that the largest number allows.
pub(super) fn to_grid(stream: Stream, grid: i32) -> Stream {
    if stream.layout.component != FLOAT {
        return stream;
    }
    let grid = grid.max(grid_for(largest(&stream), MANTISSA_BITS)).max(-100);
    let step = 2f64.powi(grid);
    let words = stream.numbers().map(|number| ((number / step).round() as i32 & 0xff_ffff | grid << 24).to_le_bytes());
    Stream { bytes: words.flatten().collect(), layout: Layout { filter: Some(Filter::Exponential), ..stream.layout } }
}

/// A normal or a tangent, in four bytes.
pub(super) fn direction(stream: Stream) -> Stream {
    if stream.layout.component != FLOAT || !(3..=4).contains(&stream.layout.width) {
        return stream;
    }
    let encoded = meshopt::encode_filter_oct::<i8>(&vectors(&stream), DIRECTION_BITS);
    let layout =
        Layout { stride: 4, filter: Some(Filter::Octahedral), ..Layout::tight(BYTE, true, stream.layout.width) };
    Stream { layout, bytes: encoded.as_flattened().iter().map(|&it| it as u8).collect() }
}

pub(super) fn rotation(stream: Stream) -> Stream {
    if stream.layout != Layout::tight(FLOAT, false, 4) {
        return stream;
    }
    let encoded = meshopt::encode_filter_quat(&vectors(&stream), ROTATION_BITS);
    let layout = Layout { filter: Some(Filter::Quaternion), ..Layout::tight(SHORT, true, 4) };
    Stream { layout, bytes: encoded.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect() }
}

/// Colours in bytes, unless one is out of their range.
pub(super) fn color(stream: Stream) -> Stream {
    match shares(&stream).filter(|shares| shares.iter().all(|share| (0.0..=1.0).contains(share))) {
        Some(shares) => to_bytes(&stream, true, shares.iter().map(|share| (share * 255.0).round() as u8).collect()),
        None => stream,
    }
}

/// A vertex's only set of weights, in bytes that add up to exactly one.
pub(super) fn weights(stream: Stream) -> Stream {
    let Some(shares) = shares(&stream) else { return stream };
    let rounded = shares.chunks(stream.layout.width).flat_map(|weights| {
        let (total, mut sum, mut given) = (weights.iter().sum::<f64>(), 0.0, 0);
        weights.iter().map(move |weight| {
            sum += weight;
            let before = std::mem::replace(&mut given, (sum / total * 255.0).round() as u8);
            given.saturating_sub(before)
        })
    });
    to_bytes(&stream, true, rounded.collect())
}

pub(super) fn joints(stream: Stream) -> Stream {
    if largest(&stream) < 256.0 {
        to_bytes(&stream, false, stream.numbers().map(|it| it as u8).collect())
    } else {
        stream
    }
}

/// What a loader makes of a filtered stream.
pub(super) fn unfiltered(stream: &Stream) -> Stream {
    let bytes = match stream.layout.filter {
        None => stream.bytes.clone(),
        Some(Filter::Exponential) => {
            let words = stream.bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word));
            words.flat_map(|word| ((word << 8 >> 8) as f32 * 2f32.powi(word >> 24)).to_le_bytes()).collect()
        }
        Some(Filter::Octahedral) => {
            let mut all: Vec<[i8; 4]> = stream.bytes.as_chunks().0.iter().map(|it| it.map(|byte| byte as i8)).collect();
            meshopt::decode_filter_oct(&mut all);
            all.as_flattened().iter().map(|&it| it as u8).collect()
        }
        Some(Filter::Quaternion) => {
            let mut all: Vec<i16> = stream.bytes.as_chunks().0.iter().map(|&it| i16::from_le_bytes(it)).collect();
            meshopt::decode_filter_quat(all.as_chunks_mut().0);
            all.iter().flat_map(|it| it.to_le_bytes()).collect()
        }
    };
    Stream { bytes, layout: Layout { filter: None, ..stream.layout } }
}

fn vectors(stream: &Stream) -> Vec<[f32; 4]> {
    let numbers: Vec<f64> = stream.numbers().collect();
    let vector = |element: &[f64]| std::array::from_fn(|at| element.get(at).map_or(0.0, |&it| it as f32));
    numbers.chunks(stream.layout.width).map(vector).collect()
}

/// The components from 0 to 1, unless they are bytes already.
fn shares(stream: &Stream) -> Option<Vec<f64>> {
    let whole = match stream.layout.component {
        FLOAT => 1.0,
        UNSIGNED_SHORT => 65535.0,
        _ => return None,
    };
    Some(stream.numbers().map(|number| number / whole).collect())
}

fn to_bytes(like: &Stream, is_normalized: bool, bytes: Vec<u8>) -> Stream {
    Stream { layout: Layout::tight(UNSIGNED_BYTE, is_normalized, like.layout.width), bytes }
}
