//! Compresses the bytes that no cover has. On machine code, LZMA2 is about a twelfth smaller than zstd.

use std::io::{self, Read, Write};

use lzma_rust2::{Lzma2Options, Lzma2Reader, Lzma2Writer};

use crate::Malformed;
use crate::bytes::{Input, put_number};

/// The most bytes of base and literals that LZMA2 sees. Its encoder takes eleven times as many.
const MOST_SEEN: usize = 10 << 20;
const LEAST_DICTIONARY: usize = 4096;

/// Appends how much of the end of `base` it refers to, and then the compressed `literals`.
pub(super) fn compress(literals: &[u8], base: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
    // Indexing the base takes as long as compressing it would, which a few literals do not repay.
    let shown = base.len().min(MOST_SEEN.saturating_sub(literals.len())).min(literals.len() * 256);
    let mut options = Lzma2Options::with_preset(6);
    options.lzma_options.dict_size = (shown + literals.len()).max(LEAST_DICTIONARY) as u32;
    options.lzma_options.pb = 0;
    options.lzma_options.preset_dict = (shown > 0).then(|| base[base.len() - shown..].to_vec());
    put_number(out, shown as u64);
    let mut writer = Lzma2Writer::new(out, options);
    writer.write_all(literals)?;
    writer.finish().map(drop)
}

/// Undoes [`compress`], given how many literals there are.
pub(super) fn decompress(mut input: Input<'_>, base: &[u8], count: usize) -> Result<Vec<u8>, Malformed> {
    let (shown, mut literals) = (input.at_most(base.len().min(MOST_SEEN))?, vec![0; count]);
    let (dictionary, preset) = ((shown + count).max(LEAST_DICTIONARY), &base[base.len() - shown..]);
    let mut reader = Lzma2Reader::new(input.0, dictionary as u32, Some(preset));
    reader.read_exact(&mut literals).map(|()| literals).map_err(|_| Malformed)
}
