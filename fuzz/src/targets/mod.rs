//! A file for each reader.

mod bundle;
mod catalogue;
mod cookers;
mod encrypted;
mod manifest;
mod near;
mod patch;
mod pointer;
mod save;
mod scanners;
mod single_file;
mod streams;
mod unity;
mod windows;

use crate::Target;

/// Every target. `run` lists them too.
pub const TARGETS: &[Target] = &[
    manifest::TARGET,
    bundle::TARGET,
    single_file::TARGET,
    patch::TARGET,
    catalogue::TARGET,
    pointer::TARGET,
    save::TARGET,
    scanners::TARGET,
    encrypted::TARGET,
    windows::TARGET,
    cookers::TARGET,
    near::TARGET,
    streams::TARGET,
    unity::TARGET,
];

/// Makes the last four bytes the CRC-32 of those before.
fn mend_crc(bytes: &mut [u8]) -> Option<()> {
    let (body, crc) = bytes.split_last_chunk_mut()?;
    *crc = crc32fast::hash(body).to_le_bytes();
    Some(())
}
