//! Binary resources, `RSRC` and `RSCC` when compressed: their dependency table, built-in scripts and path strings.

use std::io::{self, BufRead, BufReader, Read};

use super::{add_path_strings, external, script};
use crate::scan::formats::{Format, shader};
use crate::scan::read::Binary;
use crate::scan::scanned::Id;
use crate::scan::{Findings, ScanError};

pub const FORMAT: Format = Format {
    extensions: "res scn anim atlastex curvetex font fontdata image largetex lmbake material mesh meshlib meshtex \
                 multimesh occ phymat shape stylebox tex theme translation",
    scan,
};

/// The table lies at the start, and no more than this is decompressed to reach its end.
const MAX_TABLE_BYTES: u64 = 16 << 20;
const ZSTD: u32 = 2;
const HAS_UIDS: u32 = 2;
const HAS_SCRIPT_CLASS: u32 = 8;
const RESERVED_BYTES: u64 = 44;

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let damaged = |error| ScanError::damaged("binary resource", &error);
    match bytes.split_first_chunk() {
        Some((b"RSRC", mut rest)) => {
            read_table(&mut rest, findings).map_err(damaged)?;
            read_strings(rest, findings);
            Ok(())
        }
        Some((b"RSCC", rest)) => {
            let mut stream = BufReader::new(decompress(rest).map_err(damaged)?.take(MAX_TABLE_BYTES));
            read_table(&mut stream, findings).map_err(|error| match stream.get_ref().limit() {
                0 => ScanError::new(format_args!("its dependency table is over {} MiB", MAX_TABLE_BYTES >> 20)),
                _ => damaged(error),
            })?;
            // What could be decompressed is searched, whatever follows it.
            let mut rest = Vec::new();
            _ = stream.read_to_end(&mut rest);
            read_strings(&rest, findings);
            Ok(())
        }
        _ => Ok(()),
    }
}

/// After a header and the blocks' sizes come the blocks, each a zstd frame, so they read as one stream.
fn decompress(mut bytes: &[u8]) -> io::Result<impl Read> {
    let mut header = Binary::new(&mut bytes);
    let (codec, block_size, size) = (header.u32()?, header.u32()?, header.u32()?);
    if codec != ZSTD {
        return Err(io::Error::other("it is not compressed with zstd"));
    }
    let whole_blocks = size.checked_div(block_size).ok_or_else(|| io::Error::other("its block size is 0"))?;
    header.skip((u64::from(whole_blocks) + 1) * 4)?;
    let mut decoder = zstd::Decoder::with_buffer(bytes)?;
    decoder.window_log_max(MAX_TABLE_BYTES.ilog2())?;
    Ok(decoder.take(size.into()))
}

fn read_table(source: impl BufRead, findings: &mut Findings) -> io::Result<()> {
    let mut file = Binary::new(source);
    file.big_endian = file.u32()? != 0;
    file.skip(16)?; // the width of reals; the engine's and the format's versions
    file.skip_list(1)?; // the resource's type
    // Godot 3 reserves the flags and the uid, and writes zeros.
    let (_metadata_offset, flags, own_uid) = (file.u64()?, file.u32()?, file.u64()?);
    let valid = |uid: u64| (flags & HAS_UIDS != 0 && uid.cast_signed() >= 0).then_some(uid);
    if let Some(uid) = valid(own_uid) {
        findings.declare(Id::Uid(uid));
    }
    if flags & HAS_SCRIPT_CLASS != 0 {
        file.skip_list(1)?;
    }
    file.skip(RESERVED_BYTES)?;
    for _ in 0..file.u32()? {
        file.skip_list(1)?; // a property's name
    }
    for _ in 0..file.u32()? {
        file.skip_list(1)?; // the dependency's type
        let path = file.counted_bytes()?;
        let uid = if flags & HAS_UIDS != 0 { valid(file.u64()?) } else { None };
        findings.add(external(uid, String::from_utf8_lossy(&path).trim_end_matches('\0')));
    }
    Ok(())
}

/// Finds the string values by their shape, without knowing every other type: a tag, a length, and text that ends in 0.
fn read_strings(bytes: &[u8], findings: &mut Findings) {
    const STRING_TAG: &[u8; 4] = b"\x05\0\0\0";
    let mut end = 0;
    for start in memchr::memmem::find_iter(bytes, STRING_TAG) {
        let string = || {
            let (len, rest) = bytes[start + STRING_TAG.len()..].split_first_chunk()?;
            let text = rest.get(..u32::from_le_bytes(*len) as usize)?;
            let text = text.strip_suffix(b"\0").filter(|it| memchr::memchr(0, it).is_none())?;
            str::from_utf8(text).ok()
        };
        let Some(string) = (start >= end).then(string).flatten() else { continue };
        end = start + string.len();
        let has_line = |start: &str| string.lines().any(|line| line.starts_with(start));
        if has_line("shader_type ") {
            shader::read(string, &|_| 0, findings);
        } else if string.contains('\n') && (has_line("extends ") || has_line("func ")) {
            script::read(string, &|_| 0, findings);
        } else {
            add_path_strings(string, 0, findings);
        }
    }
}
