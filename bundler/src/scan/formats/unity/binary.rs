//! The table of external files in a binary asset. Unity stores terrain and lighting data so, whatever its settings.

use std::io;
use std::ops::RangeInclusive;

use crate::scan::read::Binary;
use crate::scan::scanned::Id;
use crate::scan::{Findings, Reference, ScanError};

/// Unity 5.0 to Unity 6.7.
const VERSIONS: RangeInclusive<u32> = 15..=26;
/// The version that put a hash and a size before each type tree.
const SIZED_TREES: u32 = 23;
/// The version that widened the header's sizes to 64 bits.
const LARGE_FILES: u32 = 22;
const MONO_BEHAVIOUR: u32 = 114;

/// The format has no magic number, but its header holds the file's size.
pub fn recognises(bytes: &[u8]) -> bool {
    header(&mut Binary::new(bytes)).is_ok_and(|(_, size)| size == bytes.len() as u64)
}

pub fn read(bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let damaged = |error| ScanError::damaged("binary asset", &error);
    let mut file = Binary::new(bytes);
    let (version, _) = header(&mut file).map_err(damaged)?;
    if !VERSIONS.contains(&version) {
        return Err(ScanError::new(format_args!("it is in version {version} of Unity's binary form")));
    }
    skip_types(&mut file, version).and_then(|()| read_externals(&mut file, version, findings)).map_err(damaged)
}

/// The format's version and the file's size. It leaves `file` in the byte order of the rest.
fn header(file: &mut Binary<&[u8]>) -> io::Result<(u32, u64)> {
    file.big_endian = true;
    let (_metadata_size, size, version, _data_offset) = (file.u32()?, file.u32()?, file.u32()?, file.u32()?);
    let [big_endian, ..] = file.array::<4>()?;
    let mut size = u64::from(size);
    if version >= LARGE_FILES {
        (_, size, _, _) = (file.u32()?, file.u64()?, file.u64()?, file.u64()?);
    }
    file.big_endian = big_endian != 0;
    Ok((version, size))
}

fn skip_types(file: &mut Binary<&[u8]>, version: u32) -> io::Result<()> {
    file.skip_c_string()?; // the editor's version
    let (_platform, has_trees) = (file.u32()?, file.u8()? != 0);
    for _ in 0..file.u32()? {
        let class = file.u32()?;
        file.skip(u64::from(version >= 16))?; // whether it is stripped
        let has_script_index = version >= 17 && file.array()? != [0xff; 2];
        // Before version 16, each script's type has a negative class.
        let is_script =
            has_script_index || class == MONO_BEHAVIOUR && version >= 16 || class.cast_signed() < 0 && version < 17;
        file.skip(if is_script { 32 } else { 16 })?; // the script's hash, and the type's
        if has_trees {
            if version >= SIZED_TREES {
                file.skip(16)?;
                file.skip_list(1)?;
            } else {
                let (nodes, string_bytes) = (u64::from(file.u32()?), u64::from(file.u32()?));
                file.skip(nodes * if version >= 19 { 32 } else { 24 } + string_bytes)?;
            }
            if version >= 21 {
                file.skip_list(4)?; // the types that this one needs
            }
        }
    }
    Ok(())
}

fn read_externals(file: &mut Binary<&[u8]>, version: u32, findings: &mut Findings) -> io::Result<()> {
    // The objects, then the scripts.
    let object: u64 = match version {
        15 => 25,
        16 => 23,
        ..LARGE_FILES => 20,
        _ => 24,
    };
    for record in [object, 12] {
        if let Some(others) = file.u32()?.checked_sub(1) {
            // Each record starts at a multiple of four.
            file.align(4)?;
            file.skip(u64::from(others) * record.next_multiple_of(4) + record)?;
        }
    }
    for _ in 0..file.u32()? {
        file.skip_c_string()?;
        // The text form writes each byte's low digit first.
        let id = Id::Guid(file.array::<16>()?.map(|byte| byte.rotate_left(4)));
        let _kind = file.u32()?;
        file.skip_c_string()?;
        super::add(Reference::id(id), id, findings);
    }
    Ok(())
}
