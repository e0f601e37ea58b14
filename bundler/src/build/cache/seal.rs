//! Protects a cache's entry. A hash at its end shows damage; with a content key it is encrypted, which shows that too.

use baler_manifest::Hash;
use baler_manifest::format::Codec;

pub(super) fn seal(codec: &Codec, mut bytes: Vec<u8>) -> Vec<u8> {
    if codec.key().is_none() {
        bytes.extend(Hash::of(&bytes).to_bytes());
    }
    codec.seal(bytes)
}

pub(super) fn unseal(codec: &Codec, mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    if codec.key().is_some() {
        return codec.unseal(&bytes).ok().map(Into::into);
    }
    let body = bytes.split_last_chunk().filter(|(body, hash)| Hash::of(body).to_bytes() == **hash)?.0;
    bytes.truncate(body.len());
    Some(bytes)
}
