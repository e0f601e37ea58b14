//! Stores directions, rotations, colours and weights as small integers. Each result is decoded as a loader would, and
//! the floats stay if it is past its bound.

use super::stream::{BYTE, FLOAT, Filter, Layout, SHORT, Stream, UNSIGNED_BYTE, UNSIGNED_SHORT, length};

const DIRECTION_BITS: i32 = 8;
/// The distance between two unit vectors that are 1.5 degrees apart.
const DIRECTION_ERROR: f64 = 0.026;
const ROTATION_BITS: std::ops::RangeInclusive<i32> = 12..=16;
/// In radians: 0.1 degrees.
const ROTATION_ERROR: f64 = 0.00174;

/// The first candidate in which each element `is_near` the source's, or else the source.
pub(super) fn first_within(
    source: Stream,
    candidates: impl IntoIterator<Item = Stream>,
    is_near: impl Fn(usize, &[f64], &[f64]) -> bool,
) -> Stream {
    let (wanted, width) = (source.values(), source.layout.width);
    let is_within = |candidate: &Stream| {
        let got = unfiltered(candidate).values();
        wanted.chunks(width).zip(got.chunks(width)).enumerate().all(|(at, (wanted, got))| is_near(at, wanted, got))
    };
    candidates.into_iter().find(is_within).unwrap_or(source)
}

/// A normal or a tangent, in four bytes.
pub(super) fn direction(stream: Stream) -> Stream {
    let Some(vectors) = vectors(&stream).filter(|_| (3..=4).contains(&stream.layout.width)) else { return stream };
    let encoded = meshopt::encode_filter_oct::<i8>(&vectors, DIRECTION_BITS);
    let layout =
        Layout { stride: 4, filter: Some(Filter::Octahedral), ..Layout::tight(BYTE, true, stream.layout.width) };
    let rounded = Stream { layout, bytes: encoded.as_flattened().iter().map(|&it| it as u8).collect() };
    first_within(stream, [rounded], |_, wanted, got| distance(wanted, got, 1.0) <= DIRECTION_ERROR)
}

/// An animation's keys, in the fewest bits that turn none by more than `angle`.
pub(super) fn rotation(stream: Stream, angle: f64) -> Stream {
    let Some(keys) = vectors(&stream).filter(|_| stream.layout.width == 4) else { return stream };
    // Players take the shorter way between two keys. At half a turn, rounding could make that the other way.
    let is_half_turn = |pair: &[[f32; 4]]| pair[0].iter().zip(pair[1]).map(|(a, b)| a * b).sum::<f32>().abs() < 0.01;
    if keys.windows(2).any(is_half_turn) {
        return stream;
    }
    let layout = Layout { filter: Some(Filter::Quaternion), ..Layout::tight(SHORT, true, 4) };
    let candidates = ROTATION_BITS.map(|bits| {
        let encoded = meshopt::encode_filter_quat(&keys, bits);
        Stream { layout, bytes: encoded.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect() }
    });
    // A quaternion and its negative are one rotation.
    first_within(stream, candidates, |_, wanted, got| {
        2.0 * distance(wanted, got, 1.0).min(distance(wanted, got, -1.0)) <= angle.min(ROTATION_ERROR)
    })
}

/// Within half a step of 8-bit sRGB. The values are linear, so dark ones need 16 bits for that.
pub(super) fn color(stream: Stream) -> Stream {
    let (values, width) = (stream.values(), stream.layout.width);
    let candidates = [(UNSIGNED_BYTE, 255.0), (UNSIGNED_SHORT, 65535.0)].map(|(component, whole)| {
        Stream::of_integers(Layout::tight(component, true, width), values.iter().map(|it| (it * whole).round() as u32))
    });
    first_within(stream, candidates, |_, wanted, got| {
        wanted.iter().zip(got).all(|(wanted, got)| (wanted - got).abs() <= wanted.max(0.003).sqrt() / 360.0)
    })
}

/// A vertex's only set of weights, in bytes that add up to exactly one. Each is within one step.
pub(super) fn weights(stream: Stream) -> Stream {
    let (values, width) = (stream.values(), stream.layout.width);
    let bytes = values.chunks(width).flat_map(|weights| {
        let (total, mut sum, mut given) = (weights.iter().sum::<f64>(), 0.0, 0);
        weights.iter().map(move |weight| {
            sum += weight;
            let before = std::mem::replace(&mut given, (sum / total * 255.0).round() as u32);
            given.saturating_sub(before)
        })
    });
    let rounded = Stream::of_integers(Layout::tight(UNSIGNED_BYTE, true, width), bytes);
    first_within(stream, [rounded], |_, wanted, got| {
        wanted.iter().zip(got).all(|(wanted, got)| (wanted - got).abs() <= 1.0 / 255.0)
    })
}

pub(super) fn joints(stream: Stream) -> Stream {
    let layout = Layout::tight(UNSIGNED_BYTE, false, stream.layout.width);
    let bytes = Stream::of_integers(layout, stream.numbers().map(|it| it as u32));
    first_within(stream, [bytes], |_, wanted, got| wanted == got)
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

/// `None` unless it holds floats that the encoders can take.
fn vectors(stream: &Stream) -> Option<Vec<[f32; 4]>> {
    let vector = |element: &[f64]| std::array::from_fn(|at| element.get(at).map_or(0.0, |&it| it as f32));
    (stream.layout.component == FLOAT && stream.is_finite())
        .then(|| stream.values().chunks(stream.layout.width).map(vector).collect())
}

/// Between `a` and `sign` times `b`.
fn distance(a: &[f64], b: &[f64], sign: f64) -> f64 {
    length(a.iter().zip(b).map(|(a, b)| a - sign * b))
}
