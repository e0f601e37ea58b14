//! LDtk's projects, and the levels that it saves apart.

use crate::scan::formats::Format;
use crate::scan::read::{Json, Text, parse_json};
use crate::scan::{Findings, Reference, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "ldtk ldtkl", scan };

fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    // All paths start at the project's file, and its levels lie one folder down.
    let to_project = if paths::has_extension(path, "ldtkl") { "../" } else { "" };
    read_from(to_project, parse_json(&text)?.root(), findings);
    Ok(())
}

pub fn recognises(document: Json) -> bool {
    document.has("jsonVersion") && document.has("defs")
}

pub fn read(project: Json, findings: &mut Findings) {
    read_from("", project, findings);
}

fn read_from(to_project: &str, document: Json, findings: &mut Findings) {
    let mut add = |path: Json, refine: fn(Reference) -> Reference| {
        let (written, line) = (path.as_str(), path.line());
        let is_relative = !written.is_empty() && !paths::is_absolute(written) && !paths::is_url(written);
        let written = [if is_relative { to_project } else { "" }, written].concat();
        findings.add(refine(Reference::new(&written).at_line(line)));
    };
    document.walk(&mut |key, value| {
        match key {
            "tilesets" => add(value.get("relPath"), |image| image),
            "bgRelPath" | "__tilesetRelPath" => add(value, |image| image),
            "levels" => add(value.get("externalRelPath"), |level| level.weak()),
            // Only the editor reads these: the project holds a copy of their values.
            "externalEnums" => add(value.get("externalRelPath"), |source| source.weak().optional()),
            "fieldInstances" if matches!(value.get("__type").as_str(), "FilePath" | "Array<FilePath>") => {
                let files = value.get("__value");
                files.items().chain([files]).for_each(|file| add(file, |file| file.weak()));
            }
            _ => {}
        }
        true
    });
}
