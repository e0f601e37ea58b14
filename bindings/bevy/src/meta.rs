//! Bevy picks a loader, and an image's format, by the extension of the path that was asked for. An address or a
//! cooked asset has none, or another, so it is served a `.meta` that says what the real format's extension would have.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use async_channel::{Receiver, Sender};
use bevy_asset::io::AssetSourceId;
use bevy_asset::{AssetPath, AssetServer};

use crate::names::extension;

/// The asset server, which exists only after the source does.
#[derive(Clone)]
pub(crate) struct ServerSlot {
    server: Arc<Mutex<Option<AssetServer>>>,
    /// It carries nothing, and closes when the slot is filled or its owner is dropped.
    filled: Receiver<()>,
}

/// Lives in the app. The server owns the reader, so the slot is emptied with the app, or neither would be freed.
pub(crate) struct SlotOwner(ServerSlot, Sender<()>);

impl SlotOwner {
    pub fn new() -> Self {
        let (sender, filled) = async_channel::bounded(1);
        Self(ServerSlot { server: Arc::default(), filled }, sender)
    }

    pub fn slot(&self) -> ServerSlot {
        self.0.clone()
    }

    pub fn fill(&self, server: Option<AssetServer>) {
        *self.0.server.lock().unwrap_or_else(PoisonError::into_inner) = server;
        self.1.close();
    }
}

impl Drop for SlotOwner {
    fn drop(&mut self) {
        self.fill(None);
    }
}

impl ServerSlot {
    /// The default settings of the loader for `file`, which Bevy has asked for as `asked`.
    pub async fn default_meta(&self, source: &AssetSourceId<'static>, asked: &Path, file: &str) -> Option<Vec<u8>> {
        _ = self.filled.recv().await;
        let server = self.server.lock().unwrap_or_else(PoisonError::into_inner).clone()?;
        let loader = server.get_path_asset_loader(AssetPath::from_path(Path::new(&file.to_lowercase()))).await.ok()?;
        // Where loaders share an extension, Bevy goes by the type that the game has asked for.
        let handles = server.get_path_ids(AssetPath::from_path(asked).with_source(source.clone()));
        handles.iter().all(|id| id.type_id() == loader.asset_type_id()).then(|| loader.default_meta().serialize())
    }
}

/// Puts the format of the image `file` in place of `FromExtension`.
pub(crate) fn with_image_format(meta: &[u8], file: &str) -> Vec<u8> {
    let extension = extension(file);
    let format = match &*extension {
        "jpg" => "Jpeg".to_owned(),
        "webp" => "WebP".to_owned(),
        "tif" => "Tiff".to_owned(),
        "ff" => "Farbfeld".to_owned(),
        "pam" | "pbm" | "pgm" | "ppm" => "Pnm".to_owned(),
        other => other.chars().take(1).flat_map(char::to_uppercase).chain(other.chars().skip(1)).collect(),
    };
    match str::from_utf8(meta) {
        Ok(text) if text.contains("ImageLoader") => text.replace("FromExtension", &format!("Format({format})")).into(),
        _ => meta.to_vec(),
    }
}
