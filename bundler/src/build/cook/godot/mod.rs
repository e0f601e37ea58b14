//! `--godot-pack`: Godot's own export takes the place of the project's files, and keeps their names in the graph.
//!
//! The engine stores `level.tscn` as `level.tscn.remap` and a binary scene, and `hero.png` as `hero.png.import` and a
//! texture. Those become sidecars of a *marker*: an asset with the source's name and references that holds only its name.

mod pck;
mod tidy;

use std::collections::BTreeMap;
use std::path::Path;

use baler_loader::SourceFile;
use baler_manifest::Hash;
use baler_manifest::godot::SETTINGS_FILE;
use bytes::Bytes;
use foldhash::HashMap;
use rayon::prelude::*;

use super::{Artifact, Artifacts, Origin, Storage};
use crate::build::read::Sources;
use crate::build::sniff::{ContentKind, Digest, Digester};
use crate::error::Error;

const PROJECT_FILE: &str = "project.godot";
/// What the engine needs of the project as a whole.
const PROJECT_PARTS: [&str; 4] =
    [SETTINGS_FILE, ".godot/uid_cache.bin", ".godot/global_script_class_cache.cfg", ".godot/extension_list.cfg"];

/// The files of the export, and their markers, by name.
pub(super) struct Export(BTreeMap<String, File>);

struct File {
    bytes: Bytes,
    digest: Digest,
    owner: Option<String>,
}

impl Export {
    pub fn read(path: &Path, sources: &Sources) -> Result<Self, Error> {
        if sources.find(PROJECT_FILE).is_none() {
            return Err(Error::refusal(
                &sources.root,
                "with `--godot-pack`, build the folder that holds `project.godot`",
            ));
        }
        let pack = SourceFile::open(path).and_then(|file| file.read(0..file.size())).map_err(Error::at(path))?;
        let files = pck::read(&pack).map_err(|why| Error::refusal(path, &why.0))?;
        if !files.contains_key(SETTINGS_FILE) {
            return Err(Error::refusal(path, "it holds no project settings, so it is not a whole export"));
        }
        let file = |(name, bytes): (String, Bytes)| {
            let file = File::new(tidy::tidy(&name, &bytes).map_or(bytes, Bytes::from), None);
            (name, file)
        };
        let mut export = Self(files.into_par_iter().map(file).collect());
        export.find_owners();
        export.add_markers();
        Ok(export)
    }

    /// Puts the export's files in the place of the project's.
    pub fn replace<'a>(&'a self, sources: impl Iterator<Item = Artifact<'a>>) -> Artifacts<'a> {
        let absent = |source: Artifact<'a>| (source.name, Artifact { origin: Origin::NotExported, ..source });
        let mut artifacts: BTreeMap<&str, Artifact<'a>> = sources.map(absent).collect();
        for (name, File { bytes, digest, owner }) in &self.0 {
            let source = artifacts.get(name.as_str());
            let artifact = Artifact {
                name,
                size: bytes.len() as u64,
                digest: Some(*digest),
                kind: source.map_or(ContentKind::Asset, |source| source.kind),
                references: source.and_then(|source| source.references),
                owner: owner.as_deref(),
                origin: Origin::Exported,
                storage: Storage::Memory(bytes),
            };
            artifacts.insert(name, artifact);
        }
        artifacts.into_values().collect()
    }

    fn find_owners(&mut self) {
        let mut owned: Vec<(String, String)> = PROJECT_PARTS.map(|part| (part.into(), PROJECT_FILE.into())).into();
        for (name, file) in &self.0 {
            let Some(source) = name.strip_suffix(".remap").or(name.strip_suffix(".import")) else { continue };
            let text = String::from_utf8_lossy(&file.bytes);
            let targets = text.lines().filter(|line| line.starts_with("path")).filter_map(|line| {
                Some(line.split_once("\"res://")?.1.rsplit_once('"')?.0.replace("\\\"", "\"").replace("\\'", "'"))
            });
            owned.extend(targets.chain([name.clone()]).map(|file| (file, source.to_owned())));
        }
        for (name, owner) in owned.into_iter().filter(|(name, owner)| name != owner) {
            self.0.get_mut(&name).into_iter().for_each(|file| _ = file.owner.get_or_insert_with(|| owner.clone()));
        }
    }

    /// A pack's directory has names, which a bundle's content hash must therefore cover.
    fn add_markers(&mut self) {
        let mut copies: HashMap<Hash, u32> = HashMap::default();
        self.0.values().for_each(|file| *copies.entry(file.digest.hash).or_default() += 1);
        let mut markers = Vec::new();
        for (name, file) in &self.0 {
            let owner = file.owner.as_ref().unwrap_or(name);
            markers.extend((!self.0.contains_key(owner)).then(|| (owner.clone(), None)));
            // A bundle stores equal files once, so their marker says which content each has.
            if copies[&file.digest.hash] > 1 {
                markers.push((format!("{name}.{}", &file.digest.hash.to_string()[..6]), Some(owner.clone())));
            } else if file.owner.is_none() {
                markers.push((format!("{name}.name"), Some(owner.clone())));
            }
        }
        for (name, owner) in markers {
            self.0.entry(name.clone()).or_insert_with(|| File::new(name.into(), owner));
        }
    }
}

impl File {
    fn new(bytes: Bytes, owner: Option<String>) -> Self {
        let mut digester = Digester::new(true);
        digester.update(&bytes, true);
        Self { bytes, digest: digester.finish(), owner }
    }
}
