//! Answers the asset server. All that may wait for a disk or walk a manifest runs on the `blocking` crate's threads, as
//! Bevy's own file reader does, so that no task pool waits.
//!
//! Each asset is read alone, because Bevy asks for the dependencies itself and keeps what it decodes.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use baler_loader::{ErrorKind, Loader};
use bevy_asset::io::{AssetReader, AssetReaderError, AssetSourceId, PathStream, Reader, VecReader};

use crate::content::Content;
use crate::gltf;
use crate::meta::{ServerSlot, with_image_format};
use crate::names::{children, extension, file_of, folder, meta_of, name_of, typed_file_of};
use crate::watcher::Served;

#[derive(Clone)]
pub(crate) struct BuildReader {
    pub loader: Loader,
    pub served: Arc<Served>,
    pub source: AssetSourceId<'static>,
    pub server: ServerSlot,
}

impl BuildReader {
    async fn open(&self, path: &Path, name: Option<String>) -> Result<Content, AssetReaderError> {
        let not_found = || AssetReaderError::NotFound(path.to_owned());
        let (name, loader) = (name.ok_or_else(not_found)?, self.loader.clone());
        let opened = blocking::unblock(move || loader.stream(&name).map(Content::start)).await;
        match opened {
            Ok(content) => Ok(content?),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(not_found()),
            Err(error) => Err(io::Error::from(error).into()),
        }
    }

    async fn read_whole(&self, path: &Path, name: Option<String>) -> Result<Vec<u8>, AssetReaderError> {
        let mut bytes = Vec::new();
        self.open(path, name).await?.read_to_end(&mut bytes).await?;
        Ok(bytes)
    }

    /// Names an asset, and notes it before any read, so that a change in between is seen.
    fn name_asset(&self, path: &Path) -> Option<String> {
        name_of(path).inspect(|name| self.served.note_asset(&self.loader, path, name))
    }

    async fn entries(&self, path: &Path) -> Vec<PathBuf> {
        let (Self { loader, served, .. }, path) = (self.clone(), path.to_owned());
        let list = move || {
            let name = name_of(&path)?;
            served.note_folder(&loader, &path, &name);
            Some(children(&loader, &name).iter().map(|child| path.join(child)).collect())
        };
        blocking::unblock(list).await.unwrap_or_default()
    }
}

impl AssetReader for BuildReader {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<Box<dyn Reader>, AssetReaderError> {
        let name = self.name_asset(path);
        let Some(file) = name.as_deref().and_then(|name| file_of(&self.loader, name)).filter(|it| gltf::is_model(it))
        else {
            return Ok(Box::new(self.open(path, name).await?));
        };
        let lies_elsewhere = name.as_deref().is_some_and(|name| folder(name) != folder(&file));
        let model = self.read_whole(path, name).await?;
        let rewrite = move || gltf::rewritten(&model, lies_elsewhere.then(|| folder(&file))).unwrap_or(model);
        Ok(Box::new(VecReader::new(blocking::unblock(rewrite).await)))
    }

    /// `NotFound` makes Bevy use the default settings.
    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<VecReader, AssetReaderError> {
        let name = self.name_asset(path);
        let stored = self.read_whole(path, name.as_deref().and_then(|name| meta_of(&self.loader, name))).await;
        let hides_extension =
            |name: &str| typed_file_of(&self.loader, name).filter(|file| extension(file) != extension(name));
        let Some(file) = name.as_deref().and_then(hides_extension) else { return stored.map(VecReader::new) };
        let meta = match stored {
            Err(absent @ AssetReaderError::NotFound(_)) => {
                self.server.default_meta(&self.source, path, &file).await.ok_or(absent)?
            }
            stored => stored?,
        };
        Ok(VecReader::new(with_image_format(&meta, &file)))
    }

    async fn read_directory<'a>(&'a self, path: &'a Path) -> Result<Box<PathStream>, AssetReaderError> {
        match self.entries(path).await {
            entries if entries.is_empty() => Err(AssetReaderError::NotFound(path.to_owned())),
            entries => Ok(Box::new(futures_lite::stream::iter(entries))),
        }
    }

    async fn is_directory<'a>(&'a self, path: &'a Path) -> Result<bool, AssetReaderError> {
        // A folder may share its name with an address, or with a file in another letter case. The folder wins.
        let is_file = |name: String| self.loader.find(&name).is_ok_and(|found| found.asset().path() == name);
        if !name_of(path).is_some_and(is_file) && !self.entries(path).await.is_empty() {
            return Ok(true);
        }
        let exists = name_of(path).is_some_and(|name| self.loader.contains(&name));
        if exists { Ok(false) } else { Err(AssetReaderError::NotFound(path.to_owned())) }
    }
}
