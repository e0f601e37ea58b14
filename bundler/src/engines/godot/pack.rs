//! `--godot-pack`: the pack that Godot 4 has exported from a project.
//!
//! The engine stores `level.tscn` as `level.tscn.remap` and a binary scene, and `hero.png` as `hero.png.import` and a
//! texture. Each of those files is given its source as its owner.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use baler_loader::SourceFile;
use baler_manifest::godot::{GAME_LABEL, SETTINGS_FILE};
use bytes::Bytes;
use rayon::prelude::*;

use super::{pck, tidy};
use crate::engines::engine::{EnginePack, Exists, PackedFile};
use crate::error::Error;
use crate::settings::Settings;

pub(super) const PROJECT_FILE: &str = "project.godot";
/// What the engine needs of the project as a whole.
const PROJECT_PARTS: [&str; 4] =
    [SETTINGS_FILE, ".godot/uid_cache.bin", ".godot/global_script_class_cache.cfg", ".godot/extension_list.cfg"];

pub(crate) struct Pack(pub PathBuf);

impl EnginePack for Pack {
    fn path(&self) -> &Path {
        &self.0
    }

    fn check(&self, settings: &Settings, is_encrypted: bool) -> Result<(), Error> {
        if is_encrypted {
            Err(Error::refusal(&self.0, "Godot mounts packs only as plain files, so a content key cannot protect them"))
        } else if !settings.cook.is_empty() {
            Err(Error::refusal(&self.0, "Godot has converted its content already, so `[[cook]]` rules cannot apply"))
        } else {
            Ok(())
        }
    }

    fn read(&self, root: &Path, exists: Exists<'_>) -> Result<BTreeMap<String, PackedFile>, Error> {
        if !exists(PROJECT_FILE) {
            return Err(Error::refusal(root, "with `--godot-pack`, build the folder that holds `project.godot`"));
        }
        let pack = SourceFile::open(&self.0).and_then(|file| file.read(0..file.size())).map_err(Error::at(&self.0))?;
        let files = pck::read(&pack).map_err(|why| Error::refusal(&self.0, &why.0))?;
        if !files.contains_key(SETTINGS_FILE) {
            return Err(Error::refusal(&self.0, "it holds no project settings, so it is not a whole export"));
        }
        let owners = owners(&files);
        let file = |(name, bytes): (String, Bytes)| {
            let bytes = tidy::tidy(&name, &bytes).map_or(bytes, Bytes::from);
            let file = PackedFile { bytes, owner: owners.get(&name).cloned() };
            (name, file)
        };
        Ok(files.into_par_iter().map(file).collect())
    }

    fn shipped_label(&self) -> &'static str {
        GAME_LABEL
    }

    fn downloadable<'a>(&self, settings: &'a Settings) -> Vec<&'a str> {
        settings.godot.downloadable.iter().map(|label| &**label).collect()
    }
}

/// The source of each file that Godot made. If several sources name a file, the first owns it.
fn owners(files: &BTreeMap<String, Bytes>) -> BTreeMap<String, String> {
    let mut owners = BTreeMap::from(PROJECT_PARTS.map(|part| (part.into(), PROJECT_FILE.into())));
    for (name, bytes) in files {
        let Some(source) = name.strip_suffix(".remap").or(name.strip_suffix(".import")) else { continue };
        let text = String::from_utf8_lossy(bytes);
        let targets = text.lines().filter(|line| line.starts_with("path")).filter_map(|line| {
            Some(line.split_once("\"res://")?.1.rsplit_once('"')?.0.replace("\\\"", "\"").replace("\\'", "'"))
        });
        for file in targets.chain([name.clone()]).filter(|file| file != source) {
            owners.entry(file).or_insert_with(|| source.to_owned());
        }
    }
    owners
}
