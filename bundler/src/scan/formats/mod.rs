//! The built-in scanners: a file for each format, and a folder for each family.

mod bevy;
mod cocos;
mod defold;
mod godot;
mod json;
mod lua;
mod maps;
mod models;
mod shader;
mod sprites;
mod unity;
mod xml;

use foldhash::HashMap;
pub(super) use models::mtl::maps as mtl_maps;

use super::read::Text;
use super::{Findings, ScanError, Scanner, paths};

const FORMATS: &[Format] = &[
    bevy::scene::FORMAT,
    bevy::shader::FORMAT,
    cocos::FORMAT,
    defold::FORMAT,
    godot::binary::FORMAT,
    godot::csharp::FORMAT,
    godot::script::FORMAT,
    godot::text::FORMAT,
    godot::uid::FORMAT,
    json::FORMAT,
    lua::FORMAT,
    maps::ldtk::FORMAT,
    maps::tiled_json::FORMAT,
    maps::tiled_world::FORMAT,
    maps::tiled_xml::FORMAT,
    models::collada::FORMAT,
    models::fbx::FORMAT,
    models::gltf::FORMAT,
    models::materialx::FORMAT,
    models::mtl::FORMAT,
    models::obj::FORMAT,
    models::usd::FORMAT,
    shader::FORMAT,
    sprites::atlas::FORMAT,
    sprites::bmfont::FORMAT,
    unity::assembly::FORMAT,
    unity::asset::FORMAT,
    unity::graph::FORMAT,
    unity::meta::FORMAT,
    unity::script::FORMAT,
    unity::shaderlab::FORMAT,
    unity::ui::FORMAT,
    xml::FORMAT,
];

/// Longer files are not decoded just to see whether they are blank.
const LONGEST_BLANK: usize = 256;

/// An empty file with one of these extensions is what a failed export leaves. Other empty files refer to nothing.
const NEVER_EMPTY: [&str; 11] =
    ["gltf", "glb", "tmx", "tmj", "tsj", "ldtk", "ldtkl", "tscn", "tres", "unity", "prefab"];

/// No format's extension is longer.
const MAX_EXTENSION: usize = 24;

/// Formats that name no other file, or whose names are for people to read.
const LEAVES: &str = "png jpg jpeg gif bmp tga tif tiff webp avif svg ico icns exr hdr dds ktx ktx2 basis astc pvr psd \
                      xcf kra ase aseprite wav ogg oga opus mp3 flac aac m4a aif aiff mod xm it s3m mid bank mp4 webm \
                      ogv mov avi bk2 ttf otf ttc woff woff2 po pot mo md rst html htm pdf log zip gz xz zst 7z dll \
                      so dylib exe a lib wasm bin pem import uid";

/// Built-in scanners look at these, but games keep data of their own in them too.
const SHARED: &str = "json jsonc xml plist ron lua sprite cfg";

/// Whether files with this extension may name others in a way that no built-in scanner knows.
pub(crate) fn may_be_own_format(extension: &str) -> bool {
    let is_in = |list: &str| list.split_whitespace().any(|known| known.eq_ignore_ascii_case(extension));
    // Defold's extensions are plain words, which any game may use.
    let is_taken = FORMATS.iter().any(|format| is_in(format.extensions)) && !is_in(defold::FORMAT.extensions);
    !extension.is_empty() && !is_in(LEAVES) && (is_in(SHARED) || !is_taken)
}

/// Whether Tiled writes files with this extension. A game keeps strings of its own in their properties.
#[cfg(feature = "cli")]
pub(super) fn is_tiled(extension: &str) -> bool {
    let formats = [maps::tiled_xml::FORMAT, maps::tiled_json::FORMAT];
    formats.iter().flat_map(|it| it.extensions.split(' ')).any(|known| known.eq_ignore_ascii_case(extension))
}

/// The start of a file as text, for telling its format without decoding it all.
fn head(bytes: &[u8]) -> Text<'_> {
    Text::decode(&bytes[..bytes.len().min(1024)])
}

struct Format {
    /// In lower case, parted by spaces. Formats may share one, so `scan` also checks the content.
    extensions: &'static str,
    scan: fn(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError>,
}

/// How much of the file that starts with `head` the built-in formats look at, where that is not all of it.
pub(super) fn bytes_needed(path: &str, head: &[u8]) -> Option<u64> {
    models::gltf::json_end(head)
        .filter(|_| ["glb", "vrm"].iter().any(|extension| paths::has_extension(path, extension)))
}

/// All built-in formats as one scanner, so that claiming a file takes one look-up.
pub(super) struct BuiltIn(HashMap<&'static [u8], Vec<&'static Format>>);

impl BuiltIn {
    pub fn new() -> Self {
        let mut by_extension = HashMap::<_, Vec<_>>::default();
        for format in FORMATS {
            for extension in format.extensions.split_whitespace() {
                by_extension.entry(extension.as_bytes()).or_default().push(format);
            }
        }
        Self(by_extension)
    }

    fn formats(&self, path: &str) -> &[&'static Format] {
        // Spine adds `.txt` to its atlases for Unity.
        let path = path.strip_suffix(".txt").filter(|stem| paths::has_extension(stem, "atlas")).unwrap_or(path);
        let (extension, mut buffer) = (paths::extension(path), [0; MAX_EXTENSION]);
        let Some(lowered) = buffer.get_mut(..extension.len()) else { return &[] };
        lowered.copy_from_slice(extension.as_bytes());
        lowered.make_ascii_lowercase();
        self.0.get(&*lowered).map_or(&[], Vec::as_slice)
    }
}

impl Scanner for BuiltIn {
    fn name(&self) -> &str {
        "built-in"
    }

    fn claims(&self, path: &str) -> bool {
        !self.formats(path).is_empty()
    }

    fn scan(&self, path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
        if bytes.len() <= LONGEST_BLANK && Text::decode(bytes).trim().is_empty() {
            let is_fault = NEVER_EMPTY.iter().any(|extension| paths::has_extension(path, extension));
            return if is_fault { Err(ScanError::new("it is empty")) } else { Ok(()) };
        }
        self.formats(path).iter().try_for_each(|format| (format.scan)(path, bytes, findings))
    }
}
