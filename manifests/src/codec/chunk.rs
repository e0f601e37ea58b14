//! Where large content is cut into frames. The places follow the content, so an insertion moves only nearby cuts.

use fastcdc::v2020::{Normalization, cut_gear, get_gear_with_seed, select_masks};

/// The most plain bytes in one frame. Content up to this size is not cut.
pub const MAX_FRAME: usize = 512 << 10;

const MIN_CHUNK: usize = 96 << 10;
const AVERAGE_CHUNK: usize = 128 << 10;
const MAX_CHUNK: usize = 256 << 10;

/// The chunks at the front of `window`, which starts at a cut in content larger than [`MAX_FRAME`].
///
/// Unless the window `is_last`, a tail of under [`MAX_FRAME`] bytes is left for the next one, so the cuts do not depend
/// on how the content was read.
pub fn chunks(window: &[u8], is_last: bool) -> impl Iterator<Item = &[u8]> {
    // The shifted table is worked out, since the library's copy would add 2 kB to a browser's download.
    let (gear, _) = get_gear_with_seed(0);
    let shifted = Vec::from_iter(gear.iter().map(|value| value << 1));
    let (small, large) = select_masks(AVERAGE_CHUNK, Normalization::Level3);
    let cut = move |rest| {
        cut_gear(rest, MIN_CHUNK, AVERAGE_CHUNK, MAX_CHUNK, small, large, small << 1, large << 1, &gear, &shifted).1
    };
    let mut start = 0;
    std::iter::from_fn(move || {
        let left = window.len() - start;
        (left > if is_last { 0 } else { MAX_CHUNK }).then(|| {
            let end = start + cut(&window[start..]);
            &window[std::mem::replace(&mut start, end)..end]
        })
    })
}

/// Cuts a content of `size` bytes, which is over [`MAX_FRAME`], where a build would cut it.
///
/// `read` appends the bytes from a start, for a length.
pub fn each_chunk<E>(
    size: u64,
    mut read: impl FnMut(u64, u64, &mut Vec<u8>) -> Result<(), E>,
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    const STEP: usize = 2 * MAX_FRAME;
    let mut window = Vec::new();
    for start in (0..size).step_by(STEP) {
        let len = (size - start).min(STEP as u64);
        read(start, len, &mut window)?;
        let used = chunks(&window, start + len == size).try_fold(0, |used, it| take(it).map(|()| used + it.len()))?;
        window.drain(..used);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use fastcdc::v2020::FastCDC;

    use super::*;

    #[test]
    fn cuts_are_those_of_the_librarys_own_tables() {
        let mut content = vec![0; 4 << 20];
        blake3::Hasher::new().finalize_xof().fill(&mut content);
        let expected = FastCDC::with_level(&content, MIN_CHUNK, AVERAGE_CHUNK, MAX_CHUNK, Normalization::Level3);
        assert_eq!(
            Vec::from_iter(chunks(&content, true).map(<[u8]>::len)),
            Vec::from_iter(expected.map(|it| it.length))
        );
    }
}
