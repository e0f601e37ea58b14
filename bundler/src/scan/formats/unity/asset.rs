//! Scenes, prefabs, materials and all else that Unity serializes.

use super::{binary, read_yaml};
use crate::scan::formats::{Format, head};
use crate::scan::read::Text;
use crate::scan::{Findings, ScanError, paths};

pub const FORMAT: Format = Format {
    extensions: "unity prefab asset mat anim controller overridecontroller mask playable signal mixer preset \
                 physicmaterial physicsmaterial physicsmaterial2d rendertexture cubemap flare giparams lighting \
                 spriteatlas spriteatlasv2 terrainlayer brush guiskin fontsettings shadervariants scenetemplate \
                 mesh vfx vfxblock vfxoperator spritelib blendtree state statemachine transition",
    scan,
};

const FORCE_TEXT: &str = "in Unity, set Project Settings > Editor > Asset Serialization to Force Text";

fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    if binary::recognises(bytes) {
        return binary::read(bytes, findings).map_err(|error| error.with_hint(FORCE_TEXT));
    }
    // Judge by the start, so that another engine's large mesh is not decoded for nothing.
    let start = head(bytes);
    if !start.contains('\0') {
        read_yaml(&Text::decode(bytes), None, findings);
    } else if paths::has_extension(path, "unity") || paths::has_extension(path, "prefab") {
        return Err(ScanError::new("it is in a binary form that Baler does not know").with_hint(FORCE_TEXT));
    }
    Ok(())
}
