//! Writes a KTX2 file. Blocks get no compression of their own: bundles add that, and so patches see them.

use std::num::NonZeroU8;

use ktx2::{
    ColorModel, ColorPrimaries, Format, Header, Index, LevelIndex, SupercompressionScheme, TransferFunction, dfd,
};

use super::basis::Etc1s;
use super::blocks::BLOCK_BYTES;
use crate::CookError;

/// A file's content. Levels start with the largest.
pub(super) struct Ktx {
    format: Option<Format>,
    description: dfd::Basic,
    /// Only ETC1S has it.
    global_data: Option<Vec<u8>>,
    levels: Vec<Vec<u8>>,
}

impl Ktx {
    pub fn native(format: Format, levels: Vec<Vec<u8>>) -> Result<Self, CookError> {
        let (description, _) = dfd::Basic::from_format(format).map_err(CookError::new)?;
        Ok(Self { format: Some(format), description, global_data: None, levels })
    }

    pub fn uastc(levels: Vec<Vec<u8>>, is_srgb: bool, has_alpha: bool) -> Self {
        let mut description = describe_basis(ColorModel::UASTC, is_srgb, &[if has_alpha { 3 } else { 0 }]);
        description.bytes_planes[0] = BLOCK_BYTES as u8;
        Self { format: None, description, global_data: None, levels }
    }

    pub fn etc1s(Etc1s { levels, global_data, has_alpha }: Etc1s, is_srgb: bool) -> Self {
        let description = describe_basis(ColorModel::ETC1S, is_srgb, if has_alpha { &[0, 15] } else { &[0] });
        Self { format: None, description, global_data: Some(global_data), levels }
    }

    pub fn write(self, (width, height): (u32, u32)) -> Vec<u8> {
        let Self { format, description, global_data, levels } = self;
        let description = dfd::Block::Basic(description).to_vec();
        let (dfd_start, dfd_len) = (Header::LENGTH + levels.len() * LevelIndex::LENGTH, 4 + description.len());
        let is_compressed = global_data.is_some();
        let global_start = (dfd_start + dfd_len).next_multiple_of(if is_compressed { 8 } else { BLOCK_BYTES });
        let global_data = global_data.unwrap_or_default();
        let header = Header {
            format,
            type_size: 1,
            pixel_width: width,
            pixel_height: height,
            pixel_depth: 0,
            layer_count: 0,
            face_count: 1,
            level_count: levels.len() as u32,
            supercompression_scheme: is_compressed.then_some(SupercompressionScheme::BasisLZ),
            index: Index {
                dfd_byte_offset: dfd_start as u32,
                dfd_byte_length: dfd_len as u32,
                kvd_byte_offset: 0,
                kvd_byte_length: 0,
                sgd_byte_offset: if is_compressed { global_start as u64 } else { 0 },
                sgd_byte_length: global_data.len() as u64,
            },
        };
        let mut end = global_start + global_data.len() + levels.iter().map(Vec::len).sum::<usize>();
        let mut file = Vec::with_capacity(end);
        file.extend(header.as_bytes());
        // The index lists the largest level first, and the file holds it last.
        for level in &levels {
            end -= level.len();
            let byte_length = level.len() as u64;
            let uncompressed_byte_length = if is_compressed { 0 } else { byte_length };
            file.extend(LevelIndex { byte_offset: end as u64, byte_length, uncompressed_byte_length }.as_bytes());
        }
        file.extend((dfd_len as u32).to_le_bytes());
        file.extend(description);
        file.resize(global_start, 0);
        file.extend(global_data);
        levels.into_iter().rev().for_each(|level| file.extend(level));
        file
    }
}

/// As `KHR_texture_basisu` asks. `channels` are the model's numbers for what each part of a block holds.
fn describe_basis(model: ColorModel, is_srgb: bool, channels: &[u8]) -> dfd::Basic {
    let number = |it: u8| NonZeroU8::new(it).unwrap_or(NonZeroU8::MIN);
    let bits = if model == ColorModel::UASTC { 128 } else { 64 };
    let sample = |(&channel_type, place): (&u8, u16)| dfd::SampleInformation {
        bit_offset: place * u16::from(bits),
        bit_length: number(bits),
        channel_type,
        channel_type_qualifiers: dfd::ChannelTypeQualifiers::empty(),
        sample_positions: [0; 4],
        lower: 0,
        upper: u32::MAX,
    };
    dfd::Basic {
        color_model: Some(model),
        color_primaries: is_srgb.then_some(ColorPrimaries::BT709),
        transfer_function: Some(if is_srgb { TransferFunction::SRGB } else { TransferFunction::Linear }),
        flags: dfd::DataFormatFlags::empty(),
        texel_block_dimensions: [4, 4, 1, 1].map(number),
        bytes_planes: [0; 8],
        sample_information: channels.iter().zip(0..).map(sample).collect(),
    }
}
