//! A hash at the end of a cache's entry, which shows damage.

use baler_manifest::Hash;

pub(super) fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(Hash::of(&bytes).to_bytes());
    bytes
}

pub(super) fn unseal(bytes: &[u8]) -> Option<&[u8]> {
    bytes.split_last_chunk().filter(|(body, hash)| Hash::of(body).to_bytes() == **hash).map(|(body, _)| body)
}
