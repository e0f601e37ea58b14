//! Writes a KTX2 file. It has no compression of its own: bundles add that, and so patches see its blocks.

use ktx2::{Format, Header, Index, LevelIndex, dfd};

use super::blocks::BLOCK_BYTES;
use crate::CookError;

/// `levels` start with the largest.
pub(super) fn write(format: Format, (width, height): (u32, u32), levels: &[Vec<u8>]) -> Result<Vec<u8>, CookError> {
    let (description, type_size) = dfd::Basic::from_format(format).map_err(CookError::new)?;
    let description = dfd::Block::Basic(description).to_vec();
    let (dfd_start, dfd_len) = (Header::LENGTH + levels.len() * LevelIndex::LENGTH, 4 + description.len());
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: width,
        pixel_height: height,
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: levels.len() as u32,
        supercompression_scheme: None,
        index: Index {
            dfd_byte_offset: dfd_start as u32,
            dfd_byte_length: dfd_len as u32,
            kvd_byte_offset: 0,
            kvd_byte_length: 0,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    let data_start = (dfd_start + dfd_len).next_multiple_of(BLOCK_BYTES);
    let mut end = data_start + levels.iter().map(Vec::len).sum::<usize>();
    let mut file = Vec::with_capacity(end);
    file.extend(header.as_bytes());
    // The index lists the largest level first, and the file holds it last.
    for level in levels {
        end -= level.len();
        let byte_length = level.len() as u64;
        file.extend(
            LevelIndex { byte_offset: end as u64, byte_length, uncompressed_byte_length: byte_length }.as_bytes(),
        );
    }
    file.extend((dfd_len as u32).to_le_bytes());
    file.extend(description);
    file.resize(data_start, 0);
    levels.iter().rev().for_each(|level| file.extend(level));
    Ok(file)
}
