//! The `[[cook]]` rules that suit a project's engine. Cooking changes what a game's own decoders are given, so they are
//! only suggested.

use std::fs;
use std::path::Path;

use super::{engine_entry, patterns, present};
use crate::build::Graph;

/// Engines, by what they can read.
#[derive(Clone, Copy, PartialEq)]
enum Engine {
    Bevy,
    /// One that runs in a browser, and reads compressed glTF.
    Web3d,
    /// One that runs in a browser, and reads no glTF.
    Web2d,
}

/// The file that lists a game's dependencies, the one that tells an engine, and that engine.
const DEPENDENCIES: [(&str, &str, Engine); 6] = [
    ("Cargo.toml", "bevy", Engine::Bevy),
    ("package.json", "three", Engine::Web3d),
    ("package.json", "@babylonjs/core", Engine::Web3d),
    ("package.json", "babylonjs", Engine::Web3d),
    ("package.json", "phaser", Engine::Web2d),
    ("package.json", "pixi.js", Engine::Web2d),
];

pub(super) fn suggest(project: &Path, graph: &Graph<'_>) -> Option<String> {
    // These engines convert their files themselves.
    if engine_entry(graph).is_some() {
        return None;
    }
    let (engine, mut rules) = (find_engine(project), Vec::new());
    let mut add = |why: &str, types: &[&str], keys: &str| {
        let types = present(graph, types);
        if !types.is_empty() {
            let rule = format!("{why}\n[[cook]]\ninclude = {}\n{keys}", patterns(&types));
            rules.push(rule.lines().map(|line| format!("# {line}\n")).collect::<String>());
        }
    };
    let (images, models) = (["png", "jpg", "jpeg", "tga"], ["gltf", "glb"]);
    let webp = "Every browser reads WebP. Photographs become lossy, and pixel art and data keep every pixel.";
    // A page states the type of its icons, and not all who fetch them are browsers.
    let as_webp = "exclude = \"**/{favicon,apple-touch-icon,android-chrome}*\"\nuse = \"texture\"\nformat = \"webp\"";
    match engine {
        Some(Engine::Bevy) if !present(graph, &models).is_empty() => {
            for (target, format) in [("desktop", "bc7"), ("mobile", "astc")] {
                let why = format!(
                    "With `--target {target}`: a quarter of the video memory. It is lossy, so exclude pixel art."
                );
                let keys = format!(
                    "targets = [\"{target}\"]\nuse = \"texture\"\nformat = \"{format}\"\n\
                     strict_gltf = false  # Baler's Bevy plugin reads this format in a glTF too"
                );
                add(&why, &images, &keys);
            }
        }
        Some(Engine::Web3d) => {
            add(webp, &images, &format!("{as_webp}  # or \"basis\", which saves video memory and needs a KTX2 loader"));
        }
        Some(Engine::Web2d) => add(webp, &images, as_webp),
        _ => {}
    }
    if matches!(engine, None | Some(Engine::Bevy)) {
        add("Smaller files, with the same pixels.", &["png"], "use = \"png\"");
    }
    match engine {
        Some(Engine::Web3d) => add(
            "Compressed with meshopt. three.js needs `GLTFLoader.setMeshoptDecoder` for that.",
            &models,
            "use = \"mesh\"\ncompress = true\ntextures = { format = \"webp\" }",
        ),
        Some(Engine::Web2d) => {}
        _ => add("Plain GLB, ordered for the GPU.", &models, "use = \"mesh\""),
    }
    let sound = if engine.is_some() { "" } else { " The game must be able to read Ogg Vorbis." };
    add(&format!("About a tenth of the size.{sound}"), &["wav"], "use = \"vorbis\"");
    (!rules.is_empty()).then(|| rules.join("\n"))
}

/// Assets lie in the game's folder or a little below it, as in `public/assets`.
fn find_engine(project: &Path) -> Option<Engine> {
    let project = project.canonicalize().ok()?;
    let is_game = |folder: &&Path| DEPENDENCIES.iter().any(|(file, ..)| folder.join(file).is_file());
    let game = project.ancestors().take(4).find(is_game)?;
    let is_used = |file: &str, name: &str| {
        let text = fs::read_to_string(game.join(file)).unwrap_or_default();
        let text = text.trim_start_matches('\u{feff}');
        let list: serde_json::Value = serde_json::from_str(text).or_else(|_| toml::from_str(text)).unwrap_or_default();
        let tables = [&list["dependencies"], &list["devDependencies"], &list["workspace"]["dependencies"]];
        tables.iter().any(|table| table.get(name).is_some())
    };
    DEPENDENCIES.iter().find(|(file, name, _)| is_used(file, name)).map(|it| it.2)
}
