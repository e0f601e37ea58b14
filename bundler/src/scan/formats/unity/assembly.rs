//! `.asmdef` and `.asmref`, which name assemblies by GUID or by name.

use crate::scan::formats::Format;
use crate::scan::read::{Text, parse_json};
use crate::scan::scanned::Id;
use crate::scan::{Findings, Reference, ScanError};

pub const FORMAT: Format = Format { extensions: "asmdef asmref", scan };

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    let parsed = parse_json(&text)?;
    let document = parsed.root();
    if document.has("name") {
        findings.declare(Id::Assembly(document.get("name").as_str()));
    }
    for assembly in document.get("references").items().chain([document.get("reference")]) {
        let reference = match assembly.as_str() {
            "" => continue,
            name => match name.strip_prefix("GUID:").and_then(Id::guid) {
                Some(guid) => Reference::id(guid),
                None => Reference::id(Id::Assembly(name)).optional(),
            },
        };
        findings.add(reference.at_line(assembly.line()));
    }
    Ok(())
}
