//! Defold: `game.project`, its resources in Protocol Buffers' text form, and its scripts.

use super::{Format, head};
use crate::scan::findings::Written;
use crate::scan::read::Text;
use crate::scan::{Findings, Reference, ScanError, paths};

pub const FORMAT: Format = Format {
    extensions: "project collection go atlas tilesource tileset tilemap sprite gui particlefx material font label model \
                 mesh animationset factory collectionfactory collectionproxy sound collisionobject render cubemap \
                 compute spinemodel spinescene script gui_script render_script lua",
    scan,
};

fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let extension = paths::extension(path).to_ascii_lowercase();
    if paths::file_name(path) == "game.project" {
        read_project(&Text::decode(bytes), findings);
    } else if extension == "lua" || extension.ends_with("script") {
        read_script(&Text::decode(bytes), findings);
    } else if starts_with_field(&head(bytes)) {
        read_resource(&Text::decode(bytes), extension == "collectionproxy", findings);
    }
    Ok(())
}

fn starts_with_field(text: &str) -> bool {
    let text = text.trim_start();
    let rest = text.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_');
    rest.len() < text.len() && rest.trim_start().starts_with([':', '{'])
}

fn read_project(text: &Text, findings: &mut Findings) {
    for (key, value) in text.filled_lines().filter_map(|line| line.split_once('=')) {
        let (key, value) = (key.trim(), value.trim());
        if key == "custom_resources" {
            continue;
        }
        if value.starts_with('/') && !paths::extension(value).is_empty() {
            // These keys name what the editor compiles a file to, which has a `c` more.
            let is_compiled =
                ["main_collection", "render", "game_binding", "gamepads", "display_profiles"].contains(&key);
            let source = value.strip_suffix('c').filter(|_| is_compiled).unwrap_or(value);
            findings.add(Reference::to(Written::Defold(source)).at_line(text.line_of(value)));
        }
    }
}

/// An embedded component is the same text in a string, so its quotes are escaped.
fn read_resource(text: &Text, is_proxy: bool, findings: &mut Findings) {
    for (before, path) in quoted_paths(text) {
        let key = before.trim_end_matches('\\').trim_end();
        let reference = Reference::to(Written::Defold(path)).at_line(text.line_of(path));
        // A proxy loads its collection when the game asks.
        let is_proxied = key.ends_with("collection:") && (is_proxy || before.ends_with('\\'));
        findings.add(if is_proxied { reference.weak() } else { reference });
    }
}

/// The paths of resource properties. Any string may look like one.
fn read_script(text: &Text, findings: &mut Findings) {
    for code in text.filled_lines().filter_map(|line| line.split("--").next()) {
        for (_, path) in quoted_paths(code) {
            findings.add(Reference::to(Written::Defold(path)).optional().at_line(text.line_of(path)));
        }
    }
}

/// Each string that starts with a slash and has an extension, with all the text before its quote.
fn quoted_paths(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.match_indices("\"/").filter_map(|(at, _)| {
        let path = text[at + 1..].split(['"', '\\', '\n']).next()?;
        (!paths::extension(path).is_empty()).then(|| (&text[..at], path))
    })
}
