//! What an image is for, which decides its colour space and how it is filtered.

use serde::{Deserialize, Serialize};

/// Of two roles in one colour space, the earlier one serves both.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// sRGB, with alpha as transparency.
    #[default]
    #[serde(alias = "colour", alias = "srgb")]
    Color,
    /// sRGB, where the colour shows whatever the alpha.
    Opaque,
    /// Linear, with each channel on its own.
    #[serde(alias = "linear")]
    Data,
    /// Linear, and a direction, which mips keep at length one.
    Normal,
    /// Named like a normal map, as `button_normal.png` is too. Its pixels decide between that and colour.
    #[serde(skip_deserializing)]
    NormalOrColor,
}

impl Role {
    /// Whether the image's values are sRGB.
    pub fn is_srgb(self) -> bool {
        matches!(self, Self::Color | Self::Opaque)
    }

    /// What the last word of a file's stem says, for an image that no model shows.
    ///
    /// Words such as `rough` and `metal` are left out, since a colour texture may have them for its material.
    pub fn from_stem(stem: &str) -> Self {
        const NORMAL: [&str; 9] = ["normal", "normals", "normalmap", "normalgl", "normaldx", "norm", "nrm", "nm", "n"];
        const DATA: [&str; 8] = [
            "roughness",
            "metallic",
            "metalness",
            "metallicroughness",
            "occlusion",
            "orm",
            "heightmap",
            "displacement",
        ];
        match &*stem.rsplit(['_', '-', '.', ' ']).next().unwrap_or(stem).to_lowercase() {
            word if NORMAL.contains(&word) => Self::NormalOrColor,
            word if DATA.contains(&word) => Self::Data,
            _ => Self::Color,
        }
    }
}
