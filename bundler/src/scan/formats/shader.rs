//! `#include` in GLSL, HLSL, ShaderLab and Godot's shaders.

use super::Format;
use crate::scan::read::{Dialect, Kind, Text, Tokens};
use crate::scan::{Findings, Reference, ScanError, paths};

pub const FORMAT: Format = Format {
    extensions: "glsl glslinc vert frag geom tesc tese comp vs fs gs vsh fsh vp fp \
                 rgen rint rahit rchit rmiss rcall hlsl hlsli fx fxh cg cginc compute raytrace shader \
                 metal slang gdshader gdshaderinc h inc",
    scan,
};

/// How the names of the files in Unity's own include folder start.
const UNITY_INCLUDES: [&str; 9] = [
    "Unity",
    "AutoLight.",
    "EditorUIE.",
    "GLSLSupport.",
    "HLSLSupport.",
    "Lighting.",
    "SpeedTree",
    "Terrain",
    "Tessellation.",
];

fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    // A header may as well be C's, whose includes lie in folders that only its compiler knows.
    let is_header = ["h", "inc"].iter().any(|extension| paths::has_extension(path, extension));
    read_includes(&text, &|part| text.line_of(part), is_header, findings);
    Ok(())
}

/// `line_of` gives the line of a slice of `source`, which may be embedded in a scene.
pub fn read(source: &str, line_of: &dyn Fn(&str) -> u32, findings: &mut Findings) {
    read_includes(source, line_of, false, findings);
}

fn read_includes(source: &str, line_of: &dyn Fn(&str) -> u32, optional: bool, findings: &mut Findings) {
    if !source.contains("include") {
        return;
    }
    let mut tokens = Tokens::new(source, Dialect::C);
    while let Some(token) = tokens.next() {
        if !token.is("#") || !matches!(tokens.peek().text, "include" | "include_with_pragmas") {
            continue;
        }
        let Some(argument) = tokens.nth(1) else { break };
        if argument.kind == Kind::String {
            let reference = Reference::from_above(argument.text).at_line(line_of(argument.text));
            findings.add(if optional || comes_with_engine(argument.text) { reference.optional() } else { reference });
        } else if argument.is("<") {
            let rest = tokens.rest();
            let name = &rest[..rest.find(['>', '<', '\n']).unwrap_or(0)];
            // Angle brackets usually mean the compiler's or the engine's own folders.
            findings.add(Reference::from_above(name).optional().at_line(line_of(name)));
        }
    }
}

/// Unity's includes and packages, and Defold's `builtins`.
fn comes_with_engine(name: &str) -> bool {
    let file = name.strip_prefix("Internal/").unwrap_or(name);
    let is_built_in = matches!(paths::extension(file), "cginc" | "glslinc" | "hlsl")
        && !file.contains('/')
        && UNITY_INCLUDES.iter().any(|start| file.starts_with(start));
    is_built_in || name.starts_with("Packages/") || name.starts_with("/builtins/")
}
