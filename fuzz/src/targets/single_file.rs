//! A build in one file, whose table's CRC is made right.

use baler_loader::Build;
use baler_manifest::format::Header;

use crate::{Target, fixtures, playing};

pub const TARGET: Target = Target { name: "single-file", run, seeds: || vec![fixtures::single_file()] };

fn run(input: &[u8]) -> Option<()> {
    playing::read_all(&Build::from_bytes(with_right_crc(input)?).ok()?).then_some(())
}

pub(super) fn with_right_crc(input: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = input.to_vec();
    let (length, rest) = bytes.get_mut(Header::LEN..)?.split_first_chunk_mut()?;
    let (crc, rest) = rest.split_first_chunk_mut()?;
    *crc = crc32fast::hash(rest.get(..u32::from_le_bytes(*length) as usize).unwrap_or_default()).to_le_bytes();
    Some(bytes)
}
