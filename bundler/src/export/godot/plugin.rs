//! Puts the Godot 4 add-on into a project: the export plug-in, the autoload, and the extension's libraries.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::project::PROJECT_FILE;
use crate::Error;
use crate::export::files::{make_folders, write_whole};
use crate::export::write_text;

const FOLDER: &str = "addons/baler";
const FILES: [(&str, &str); 11] = [
    ("plugin.cfg", include_str!("addon/plugin.cfg")),
    ("plugin.gd", include_str!("addon/plugin.gd")),
    ("editor/command.gd", include_str!("addon/editor/command.gd")),
    ("editor/panel.gd", include_str!("addon/editor/panel.gd")),
    ("editor/release.gd", include_str!("addon/editor/release.gd")),
    ("export.gd", include_str!("addon/export.gd")),
    ("baler.gd", include_str!("addon/baler.gd")),
    ("faults.gd", include_str!("addon/faults.gd")),
    ("trace.gd", include_str!("addon/trace.gd")),
    ("update_screen.gd", include_str!("addon/update_screen.gd")),
    ("update_screen.tscn", include_str!("addon/update_screen.tscn")),
];
/// Where the add-on finds the command that installed it. Godot's projects keep this folder out of version control.
const COMMAND_FILE: &str = ".godot/baler_command.txt";
/// Each system's feature tag, and its library.
const LIBRARIES: [(&str, &str); 2] = [("linux", "libbaler_godot.so"), ("windows", "baler_godot.dll")];

/// Whether Godot has put the extension into the folder of an exported game.
pub(super) fn has_library(game: &Path) -> bool {
    LIBRARIES.iter().any(|(_, library)| game.join(library).is_file())
}

/// Takes the libraries from the first of `folders` that has each. Returns the systems that the project now has one for.
pub(crate) fn install(project: &Path, command: &Path, folders: &[PathBuf]) -> Result<Vec<&'static str>, Error> {
    if !project.join(PROJECT_FILE).is_file() {
        return Err(Error::refusal(project, "it holds no `project.godot`"));
    }
    FILES.iter().try_for_each(|(name, text)| write_text(project, &format!("{FOLDER}/{name}"), text))?;
    write_text(project, COMMAND_FILE, &command.to_string_lossy())?;
    let mut present = Vec::new();
    for (system, library) in LIBRARIES {
        let name = format!("{FOLDER}/{library}");
        if let Some(found) = folders.iter().map(|folder| folder.join(library)).find(|path| path.is_file()) {
            let bytes = std::fs::read(&found).map_err(Error::at(&found))?;
            make_folders([&*name], project)?;
            write_whole(&project.join(&name), |file| file.write_all(&bytes))?;
        }
        present.extend(project.join(name).is_file().then_some((system, library)));
    }
    if !present.is_empty() {
        let head =
            "[configuration]\nentry_symbol = \"baler_godot_init\"\ncompatibility_minimum = \"4.4\"\n\n[libraries]\n";
        let lines = present.iter().map(|(system, library)| format!("{system}.x86_64 = \"res://{FOLDER}/{library}\"\n"));
        write_text(project, &format!("{FOLDER}/baler.gdextension"), &(head.to_owned() + &lines.collect::<String>()))?;
    }
    Ok(present.into_iter().map(|(system, _)| system).collect())
}
