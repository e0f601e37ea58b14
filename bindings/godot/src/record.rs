//! What the extension remembers between starts, so that it checks each file and each release only once.

use std::io::Write;
use std::path::{Path, PathBuf};

use baler_common::internal::files::StagedFile;
use baler_loader::manifest::Hash;
use serde::{Deserialize, Serialize};

use crate::packs::Checked;

/// Builds are named by their manifests' hashes.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Facts {
    shipped: String,
    /// The last release that was confirmed.
    pub good: String,
    /// The scripts that failed in that release too, and so say nothing against another.
    pub known_faults: Vec<String>,
    pub checked: Checked,
}

pub(crate) struct Record {
    pub facts: Facts,
    path: PathBuf,
    saved: Facts,
}

impl Record {
    /// A record that cannot be read, or is from before the store replaced the game, is started anew.
    pub fn read(folder: &Path, shipped: Hash) -> Self {
        let path = folder.join(".starts.json");
        let saved: Facts =
            std::fs::read(&path).ok().and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default();
        let fresh = Facts { shipped: shipped.to_string(), ..Facts::default() };
        Self { path, facts: if saved.shipped == fresh.shipped { saved.clone() } else { fresh }, saved }
    }

    /// A game must start even if nothing can be written.
    pub fn save(&mut self) {
        if self.facts == self.saved {
            return;
        }
        self.facts.checked.retain(|path, _| Path::new(path).exists());
        let write = || {
            std::fs::create_dir_all(self.path.with_file_name(""))?;
            let staged = StagedFile::create_beside(&self.path)?;
            staged.file().write_all(&serde_json::to_vec(&self.facts)?)?;
            staged.persist(&self.path)
        };
        _ = write();
        self.saved = self.facts.clone();
    }
}
