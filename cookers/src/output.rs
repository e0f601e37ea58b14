//! What a cooker makes.

use serde::{Deserialize, Serialize};

/// One file that ships.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Output {
    /// Its content.
    pub bytes: Vec<u8>,
    /// The usual extension of its format, such as `ktx2`. It is empty if that is the extension of its name.
    pub format: String,
    /// For an output after the first: what follows the source's stem in its name, such as `.png`.
    pub suffix: String,
    /// For images.
    pub video_memory: Option<VideoMemory>,
    /// Whether an image's pixels have kept their places.
    pub reshape: Option<Reshape>,
    /// Why a part of the source was left as it is, such as an image in a model. The build's summary counts it.
    pub kept_part: Option<String>,
}

/// The bytes that images take on the GPU.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct VideoMemory {
    /// As the source would, at four bytes a pixel, with mips if the output has them.
    pub before: u64,
    /// As it ships.
    pub after: u64,
}

/// How an image's size has changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reshape {
    /// Coordinates in pixels no longer fit it.
    Resized,
    /// Coordinates from 0 to 1 no longer fit it.
    Padded,
}

impl Output {
    /// In the format of its name's extension.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), ..Self::default() }
    }

    /// Says that it is in another format, by that one's usual extension.
    #[must_use]
    pub fn format(self, format: impl Into<String>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// Names a further output, which ships beside the source and loads with it.
    #[must_use]
    pub fn suffix(self, suffix: impl Into<String>) -> Self {
        Self { suffix: suffix.into(), ..self }
    }
}

impl std::ops::Add for VideoMemory {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { before: self.before + other.before, after: self.after + other.after }
    }
}
