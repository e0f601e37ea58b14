//! Registers a loader as an asset source.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use baler_loader::{Build, ContentKey, Error, Loader};
use bevy_app::{App, Plugin, PreStartup};
use bevy_asset::io::file::FileAssetReader;
use bevy_asset::io::{AssetSourceBuilder, AssetSourceId, ErasedAssetReader};
use bevy_asset::{AssetApp, AssetServer};
use bevy_ecs::resource::Resource;
use bevy_ecs::system::Res;

use crate::meta::SlotOwner;
use crate::reader::BuildReader;
use crate::watcher;

/// Serves a build to the `AssetServer`. Add it before `AssetPlugin` or `DefaultPlugins`; it panics if added later,
/// since Bevy would go on reading loose files.
#[derive(Debug, Clone)]
#[must_use]
pub struct BalerPlugin {
    loader: Loader,
    source: AssetSourceId<'static>,
    poll_interval: Duration,
}

/// The [`Loader`] of the default source, for systems that mount overlays, choose variants or list labels.
#[derive(Resource, Debug, Clone)]
pub struct BalerLoader(Loader);

impl Deref for BalerLoader {
    type Target = Loader;

    fn deref(&self) -> &Loader {
        &self.0
    }
}

impl BalerPlugin {
    /// Opens an output folder or a single-file build. A relative path starts where Bevy's `assets` does: at
    /// `BEVY_ASSET_ROOT`, the package's folder under `cargo run`, or else the executable's folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with_keys(path, &[])
    }

    /// The same, for a build that may be encrypted with one of `keys`.
    pub fn open_with_keys(path: impl AsRef<Path>, keys: &[ContentKey]) -> Result<Self, Error> {
        Build::open_with_keys(FileAssetReader::get_base_path().join(path), keys).map(Loader::new).map(Self::new)
    }

    /// Serves whatever `loader` has mounted, now or later.
    pub fn new(loader: Loader) -> Self {
        Self { loader, source: AssetSourceId::Default, poll_interval: Duration::from_millis(300) }
    }

    /// Serves paths such as `NAME://levels/one.gltf`, and leaves the default source alone. An app may have many.
    pub fn source(self, name: impl Into<String>) -> Self {
        Self { source: name.into().into(), ..self }
    }

    /// How often to look for changes while Bevy watches for them: every 300 ms by default.
    pub fn poll_interval(self, poll_interval: Duration) -> Self {
        Self { poll_interval, ..self }
    }
}

impl Plugin for BalerPlugin {
    fn build(&self, app: &mut App) {
        assert!(
            !app.world().contains_resource::<AssetServer>(),
            "add `BalerPlugin` before `AssetPlugin`, which is part of `DefaultPlugins`"
        );
        let owner = SlotOwner::new();
        let (loader, source, server) = (self.loader.clone(), self.source.clone(), owner.slot());
        let reader = BuildReader { loader, served: Arc::default(), source, server };
        // Loads by address wait for this, by when every plugin has registered its loaders.
        app.add_systems(PreStartup, move |server: Res<AssetServer>| owner.fill(Some(server.clone())));
        let (watched, interval) = (reader.clone(), self.poll_interval);
        let watcher = move |events| watcher::start(watched.loader.clone(), watched.served.clone(), interval, events);
        let reader = move || Box::new(reader.clone()) as Box<dyn ErasedAssetReader>;
        // Bevy uses one pair or the other, by its `AssetMode`.
        let source = AssetSourceBuilder::new(reader.clone())
            .with_watcher(watcher.clone())
            .with_processed_reader(reader)
            .with_processed_watcher(watcher);
        app.register_asset_source(self.source.clone(), source);
        if self.source == AssetSourceId::Default {
            app.insert_resource(BalerLoader(self.loader.clone()));
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}
