//! Remembers which release last started, so that one which fails to start can be given up.

use std::io::Write;
use std::path::{Path, PathBuf};

use baler_common::internal::files::StagedFile;
use baler_loader::manifest::Hash;
use serde::{Deserialize, Serialize};

use crate::packs::Checked;

/// One start that never reports back may be a player who closed the window. After so many, it is the release.
const CHANCES: u32 = 2;

/// Releases are named by their manifests' hashes.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    shipped: String,
    good: String,
    /// The scripts that failed in the good release too, and so say nothing against another.
    known_faults: Vec<String>,
    on_trial: String,
    failed_starts: u32,
    checked: Checked,
}

pub(crate) struct Trials {
    path: PathBuf,
    record: Record,
    saved: Record,
}

impl Trials {
    /// A record that cannot be read, or is from before the store replaced the game, is started anew.
    pub fn read(folder: &Path, shipped: Hash) -> Self {
        let path = folder.join(".starts.json");
        let saved: Record =
            std::fs::read(&path).ok().and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default();
        let fresh = Record { shipped: shipped.to_string(), ..Record::default() };
        Self { path, record: if saved.shipped == fresh.shipped { saved.clone() } else { fresh }, saved }
    }

    pub fn good(&self) -> Option<Hash> {
        Hash::from_hex(&self.record.good)
    }

    pub fn checked(&mut self) -> &mut Checked {
        &mut self.record.checked
    }

    pub fn has_failed(&self, release: Hash) -> bool {
        self.record.on_trial == release.to_string() && self.record.failed_starts >= CHANCES
    }

    /// Counts the start as failed, until [`end`](Self::end) says otherwise.
    pub fn begin(&mut self, release: Hash) {
        if self.good() != Some(release) && release.to_string() != self.record.shipped {
            let is_new = std::mem::replace(&mut self.record.on_trial, release.to_string()) != release.to_string();
            self.record.failed_starts = if is_new { 1 } else { self.record.failed_starts + 1 };
        }
        self.save();
    }

    /// Returns whether the release may go on running. The build that shipped always may.
    pub fn end(&mut self, release: Hash, faults: Vec<String>) -> bool {
        let (record, name) = (&mut self.record, release.to_string());
        if record.good == name {
            return true;
        }
        let passes = name == record.shipped || faults.iter().all(|fault| record.known_faults.contains(fault));
        if record.on_trial == name {
            record.failed_starts = if passes { 0 } else { CHANCES };
        }
        if passes {
            (record.good, record.known_faults) = (name, faults);
        }
        self.save();
        passes
    }

    /// A game must start even if nothing can be written.
    fn save(&mut self) {
        if self.record == self.saved {
            return;
        }
        self.record.checked.retain(|path, _| Path::new(path).exists());
        let write = || {
            std::fs::create_dir_all(self.path.with_file_name(""))?;
            let staged = StagedFile::create_beside(&self.path)?;
            staged.file().write_all(&serde_json::to_vec(&self.record)?)?;
            staged.persist(&self.path)
        };
        _ = write();
        self.saved = self.record.clone();
    }
}
