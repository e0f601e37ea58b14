//! Copies a build that was never published: an output folder, or a single file, on a web server.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use baler_manifest::format::{POINTER_FILE, Pointer};
use baler_manifest::{ContentKey, limits};
use foldhash::HashSet;

use super::host::{Host, HostSource};
use super::platform::{Hosted, hosts_at};
use crate::update::core::{Hosts, Storage, WholeFile, paths};
use crate::update::{Error, Monitor, Result};
use crate::{Build, SingleFileSource, Source};

/// The stored copy of a single file.
const SINGLE_FILE: &str = "single";
/// A plain build states no sizes, so this bounds what a server can make a page hold.
const MAX_FILE: u64 = limits::MANIFEST_SIZE;

/// Keeps a host's files in step with a plain build.
pub struct PlainBuild<H> {
    platform: Hosted<H>,
    hosts: Hosts,
    content_keys: Vec<ContentKey>,
    /// Its name on the server, if the build is a single file.
    single_file: Option<String>,
}

impl<H: Host> PlainBuild<H> {
    /// `url` is the folder that is the build, or that holds its `single_file`.
    pub fn new(host: Arc<H>, url: &str, single_file: Option<String>, content_keys: Vec<ContentKey>) -> Self {
        Self { platform: Hosted(host), hosts: hosts_at(url), content_keys, single_file }
    }

    /// Whether an update stores every bundle, so that none is fetched later.
    pub fn is_single_file(&self) -> bool {
        self.single_file.is_some()
    }

    /// The build that is stored. It needs no network.
    pub fn open(&self) -> Result<Build, crate::Error> {
        match &self.single_file {
            Some(name) => Build::from_source_with_keys(self.open_single(name, SINGLE_FILE)?, &self.content_keys),
            None => Build::from_source_with_keys(HostSource(self.platform.0.clone()), &self.content_keys),
        }
    }

    /// Stores the newest single file, or the newest manifest of a folder. `E` takes both the updater's errors and the loader's.
    pub async fn update<E: From<Error> + From<crate::Error>>(&self, monitor: &Monitor) -> Result<(), E> {
        let storage = &self.platform;
        if let Some(name) = &self.single_file {
            let staged = self.download(name, MAX_FILE, monitor).await?;
            self.open_single(name, &staged)?;
            return Ok(storage.place(&staged, SINGLE_FILE)?);
        }
        let staged = self.download(POINTER_FILE, Pointer::MAX_LEN, monitor).await?;
        let text = storage.read(&staged);
        let pointer = Pointer::parse(text.as_deref().unwrap_or_default()).map_err(Error::in_download(POINTER_FILE))?;
        if storage.read(POINTER_FILE) == text && self.open().is_ok() {
            storage.remove(&staged);
            return Ok(());
        }
        self.fetch(&pointer.manifest_file(), monitor).await?;
        storage.place(&staged, POINTER_FILE)?;
        let build = self.open()?;
        let mut kept: HashSet<String> = build.manifest().bundles().map(|it| build.bundle_file(it)).collect();
        kept.insert(pointer.manifest_file());
        let files = ["bundles", "manifests"].into_iter().flat_map(|folder| storage.list(folder));
        files.filter(|file| !kept.contains(file)).for_each(|file| storage.remove(&file));
        Ok(())
    }

    /// Stores one file of a folder.
    pub async fn fetch(&self, file: &str, monitor: &Monitor) -> Result<()> {
        self.platform.place(&self.download(file, MAX_FILE, monitor).await?, file)
    }

    fn open_single(&self, name: &str, path: &str) -> Result<SingleFileSource, crate::Error> {
        let file = HostSource(self.platform.0.clone()).open(path);
        SingleFileSource::new(name, file.map_err(|error| crate::Error::stored(name, error))?)
    }

    /// Returns the path of the unfinished file that holds it.
    async fn download(&self, file: &str, limit: u64, monitor: &Monitor) -> Result<String> {
        static DOWNLOADS: AtomicU32 = AtomicU32::new(0);
        let staged = format!("{}/{}", paths::DOWNLOADS, DOWNLOADS.fetch_add(1, Ordering::Relaxed));
        WholeFile { platform: &self.platform, hosts: &self.hosts, file, limit }
            .to_file(monitor, &staged)
            .await
            .map(|()| staged)
    }
}
