//! The textures of an FBX file, binary or text.

use memchr::memmem;

use super::add_exported_texture;
use crate::scan::formats::Format;
use crate::scan::read::Text;
use crate::scan::{Findings, ScanError};

pub const FORMAT: Format = Format { extensions: "fbx", scan };

/// A binary record's name, after its length, and then the type of its one property: a string.
const RECORD: &[u8] = b"\x10RelativeFilenameS";
const MAX_PATH: usize = 4096;

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    if !bytes.starts_with(b"Kaydara FBX Binary") {
        let text = Text::decode(bytes);
        for path in text.statements("RelativeFilename:") {
            add_exported_texture(path.trim_matches('"'), text.line_of(path), findings);
        }
        return Ok(());
    }
    // Only arrays of numbers are compressed, so the records can be found without walking the tree.
    let paths = memmem::find_iter(bytes, RECORD).filter_map(|at| {
        let (length, rest) = bytes[at + RECORD.len()..].split_first_chunk()?;
        rest.get(..u32::from_le_bytes(*length) as usize).filter(|path| path.len() <= MAX_PATH)
    });
    paths.for_each(|path| add_exported_texture(&String::from_utf8_lossy(path), 0, findings));
    Ok(())
}
