//! What an image is for, which decides its colour space and how it is filtered.

use serde::{Deserialize, Serialize};

/// What an image is for.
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

/// All that a project says of how an image is used.
///
/// **Internal:** the builder fills it in. It may change in any release.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Usage {
    /// What it is for.
    pub role: Role,
    /// How the role is known.
    pub evidence: Evidence,
    /// The least alpha that is drawn, if a material tests alpha.
    pub alpha_cutoff: Option<u8>,
    /// Whether it is drawn without filtering, as pixel art is.
    pub is_unfiltered: bool,
    /// Whether a glTF names it, which limits its formats.
    pub is_in_gltf: bool,
}

/// Where a role comes from, from the least certain.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Evidence {
    /// Nothing says what the image is for.
    #[default]
    Nothing,
    /// Its name has a word such as `metal`, which both colour and data have.
    VagueName,
    /// Its name.
    Name,
    /// A `.mtl` or an engine's sidecar. These give the colour space, but not what alpha means.
    Settings,
    /// A glTF's material.
    Material,
    /// The cook rule.
    Rule,
}

const COLOR_WORDS: &str = "albedo basecolor col color colour diff diffuse emission emissive";
const NORMAL_WORDS: &str = "ddn n nm nml nor norm normal normaldx normalgl normals nrm nrml";
const DATA_WORDS: &str = "ambientocclusion anisotropy ao cavity curvature disp displacement glossiness lut metallic \
    metallicroughness metallicsmoothness metalness mra mrao occ occlusion occlusionroughnessmetallic opacity orm rgh rma \
    roughness smoothness";
/// These mean data in `rock_arm_2k` and `MaskMap`, but not in `robot_arm` or `gas_mask`.
const VAGUE_WORDS: &str = "arm bump control depth flow gloss height mask metal mr rough splat thickness weight";
/// What exporters put after the word that matters, besides numbers.
const TRAILING_WORDS: &str = "direct directx dx gl jpg k lod map ogl open opengl png tex texture tga x";

impl Role {
    /// Whether the image's values are sRGB.
    pub fn is_srgb(self) -> bool {
        matches!(self, Self::Color | Self::Opaque)
    }

    /// What a file's stem says, for an image that nothing else describes.
    pub fn from_stem(stem: &str) -> Self {
        Usage::from_stem(stem).role
    }
}

impl Usage {
    /// Of an image about which nothing else is known.
    pub fn new(role: Role, evidence: Evidence) -> Self {
        Self { role, evidence, ..Self::default() }
    }

    /// The least alpha, out of 255, that passes a test at `share` of 1.
    pub fn cutoff(share: f64) -> u8 {
        (share * 255.0).ceil() as u8
    }

    /// What the last telling word of a file's stem says.
    pub fn from_stem(stem: &str) -> Self {
        let mut is_map = false;
        for written in words_from_end(stem) {
            let word = ["map", "MAP"].iter().find_map(|it| written.strip_suffix(it)).filter(|it| !it.is_empty());
            is_map |= word.is_some() || ["map", "k"].iter().any(|it| written.eq_ignore_ascii_case(it));
            let word = word.unwrap_or(written);
            let lower = word.to_ascii_lowercase();
            // The quick search comes first, since each rebuild asks this of every image.
            let is_in = |list: &str| list.contains(&lower) && list.split(' ').any(|it| it == lower);
            // `Mesh_ARM` has an abbreviation.
            let is_acronym = || word.bytes().all(|it| it.is_ascii_uppercase()) && stem.contains(char::is_lowercase);
            let (role, evidence) = match () {
                () if is_in(TRAILING_WORDS) => continue,
                () if is_in(COLOR_WORDS) => (Role::Color, Evidence::Name),
                () if is_in(NORMAL_WORDS) => (Role::NormalOrColor, Evidence::Name),
                () if is_in(DATA_WORDS) || is_in(VAGUE_WORDS) && (is_map || is_acronym()) => {
                    (Role::Data, Evidence::Name)
                }
                () if is_in(VAGUE_WORDS) => (Role::Color, Evidence::VagueName),
                () => break,
            };
            return Self::new(role, evidence);
        }
        Self::default()
    }

    /// One usage that serves all of `uses`. If they differ in colour space it is the sRGB one, and the linear one follows.
    pub fn merge(uses: &[Self]) -> Option<(Self, Option<Self>)> {
        let evidence = uses.iter().map(|it| it.evidence).max()?;
        let best = || uses.iter().filter(|it| it.evidence == evidence);
        let in_space = |is_srgb: bool, general: Role| {
            let first = best().find(|it| it.role.is_srgb() == is_srgb)?;
            // Only the uses that read alpha as transparency have a say in the cutoff, and blending needs none.
            let cutoffs = best().filter(|it| is_srgb && it.role == Role::Color).map(|it| it.alpha_cutoff);
            Some(Self {
                role: if best().all(|it| it.role == first.role) { first.role } else { general },
                evidence,
                alpha_cutoff: cutoffs.min().flatten(),
                is_unfiltered: uses.iter().any(|it| it.is_unfiltered),
                is_in_gltf: uses.iter().any(|it| it.is_in_gltf),
            })
        };
        let is_only_normal = best().all(|it| it.role != Role::Data);
        let linear = in_space(false, if is_only_normal { Role::Normal } else { Role::Data });
        match in_space(true, Role::Opaque) {
            Some(color) => Some((color, linear)),
            None => Some((linear?, None)),
        }
    }
}

/// The runs of letters, which also end where a capital follows a small letter.
fn words_from_end(stem: &str) -> impl Iterator<Item = &str> {
    stem.rsplit(|letter: char| !letter.is_alphabetic()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let is_break = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
            let word;
            (rest, word) = rest.split_at(rest.as_bytes().windows(2).rposition(is_break).map_or(0, |at| at + 1));
            (!word.is_empty()).then_some(word)
        })
    })
}
