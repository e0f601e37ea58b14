//! glTF and GLB: each `uri`, in extensions too.

use percent_encoding::percent_decode_str;

use crate::scan::formats::Format;
use crate::scan::read::{Text, parse_json};
use crate::scan::{Findings, Reference, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "gltf glb vrm", scan };

/// In both versions of GLB, the JSON's length lies at 12 and the JSON itself at 20.
const JSON_LENGTH_AT: usize = 12;
const JSON_AT: usize = 20;

fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let is_binary = bytes.starts_with(b"glTF");
    let json = match is_binary {
        true => json_chunk(bytes).ok_or_else(|| ScanError::new("the GLB's JSON chunk is cut short"))?,
        false if paths::has_extension(path, "glb") => return Err(ScanError::new("it does not start as a GLB does")),
        false => bytes,
    };
    let text = Text::decode(json);
    parse_json(&text)?.root().walk(&mut |key, value| {
        if key == "uri" && !paths::is_url(value.as_str()) {
            let line = if is_binary { 0 } else { value.line() };
            findings.add(Reference::new(&percent_decode_str(value.as_str()).decode_utf8_lossy()).at_line(line));
        }
        // No loader follows an application's own data.
        key != "extras"
    });
    Ok(())
}

/// Where the JSON ends in the GLB that starts with `head`. Meshes and images follow, which name no files.
pub fn json_end(head: &[u8]) -> Option<u64> {
    let length = head.get(JSON_LENGTH_AT..).filter(|_| head.starts_with(b"glTF"))?.first_chunk()?;
    Some(JSON_AT as u64 + u64::from(u32::from_le_bytes(*length)))
}

fn json_chunk(glb: &[u8]) -> Option<&[u8]> {
    let chunk = glb.get(JSON_AT..usize::try_from(json_end(glb)?).ok()?)?;
    // Some writers pad with zeros where the standard asks for spaces.
    chunk.split(|&byte| byte == 0).next()
}
