//! The built npm package, whose files go into an upload.

use std::path::{Path, PathBuf};

use baler_manifest::format::Hasher;

use crate::Error;

const LAUNCHER: &str = "launcher.js";
const LOADED: [&str; 3] = ["boot.js", "baler.wasm", "THIRD-PARTY.txt"];

pub(crate) struct Package {
    /// The script that goes into each page.
    pub(super) launcher: String,
    pub(super) service_worker: Vec<u8>,
    loaded: Vec<Vec<u8>>,
}

impl Package {
    /// Reads the first of `places` that is the package, or its `dist` folder.
    pub fn find(places: impl IntoIterator<Item = PathBuf>) -> Result<Option<Self>, Error> {
        let mut folders = places.into_iter().flat_map(|place| [place.join("dist"), place]);
        folders.find(|folder| folder.join(LAUNCHER).is_file()).map(|folder| Self::read(&folder)).transpose()
    }

    fn read(folder: &Path) -> Result<Self, Error> {
        let read = |name: &str| std::fs::read(folder.join(name)).map_err(Error::at(&folder.join(name)));
        Ok(Self {
            launcher: String::from_utf8_lossy(&read(LAUNCHER)?).into_owned(),
            service_worker: read(super::SERVICE_WORKER)?,
            loaded: LOADED.into_iter().map(read).collect::<Result<_, _>>()?,
        })
    }

    /// The files that the page's script loads, and the notices that must go with them, each with its name.
    pub(super) fn loaded(&self) -> impl Iterator<Item = (&str, &[u8])> {
        LOADED.into_iter().zip(self.loaded.iter().map(Vec::as_slice))
    }

    /// Names the folder of those files, so that no cache can pair a page with another version's.
    pub(super) fn version(&self) -> String {
        let mut hasher = Hasher::default();
        self.loaded.iter().for_each(|bytes| _ = hasher.update(bytes));
        hasher.finish().to_string()[..16].to_owned()
    }
}
