//! Hot reload. It remembers what each path stood for when Bevy asked, and looks again at intervals. So one mechanism
//! sees new builds, overlays and variants, under whichever name an asset was loaded.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use async_channel::Sender;
use baler_loader::Loader;
use baler_loader::manifest::Hash;
use bevy_asset::io::{AssetSourceEvent, AssetWatcher};

use crate::gltf;
use crate::names::{children, file_of, meta_of};

/// The hashes of an asset, of its `.meta` and, for a model, of the path that its uris start from.
type Version = Option<(Hash, Option<Hash>, Option<Hash>)>;

fn version(loader: &Loader, name: &str) -> Version {
    let hash = |name: &str| Some(loader.find(name).ok()?.asset().hash());
    let model = file_of(loader, name).filter(|file| gltf::is_model(file)).map(|file| Hash::of(file.as_bytes()));
    Some((hash(name)?, meta_of(loader, name).and_then(|meta| hash(&meta)), model))
}

/// What Bevy has asked for since the watcher last looked. Without a watcher nothing is kept.
#[derive(Default)]
pub(crate) struct Served(OnceLock<Mutex<Vec<Sighting>>>);

/// Bevy's path, its name in the loader, and what that stood for.
type Sighting = (PathBuf, String, Seen);

enum Seen {
    Asset(Version),
    Folder(BTreeSet<String>),
}

impl Served {
    pub fn note_asset(&self, loader: &Loader, path: &Path, name: &str) {
        self.note(path, name, || Seen::Asset(version(loader, name)));
    }

    pub fn note_folder(&self, loader: &Loader, path: &Path, name: &str) {
        self.note(path, name, || Seen::Folder(children(loader, name)));
    }

    fn note(&self, path: &Path, name: &str, look: impl FnOnce() -> Seen) {
        if let Some(fresh) = self.0.get() {
            let sighting = (path.to_owned(), name.to_owned(), look());
            fresh.lock().unwrap_or_else(PoisonError::into_inner).push(sighting);
        }
    }

    fn take(&self) -> Vec<Sighting> {
        let take = |fresh: &Mutex<_>| std::mem::take(&mut *fresh.lock().unwrap_or_else(PoisonError::into_inner));
        self.0.get().map(take).unwrap_or_default()
    }
}

/// The watcher's own record, by Bevy's path, with each one's name in the loader.
#[derive(Default)]
struct Known {
    assets: HashMap<PathBuf, (String, Version)>,
    folders: HashMap<PathBuf, (String, BTreeSet<String>)>,
}

impl Known {
    /// The earliest sighting stays, because something may still hold what was read then.
    fn add(&mut self, (path, name, seen): Sighting) {
        match seen {
            Seen::Asset(version) => _ = self.assets.entry(path).or_insert((name, version)),
            Seen::Folder(children) => _ = self.folders.entry(path).or_insert((name, children)),
        }
    }

    fn changes(&mut self, loader: &Loader) -> Vec<AssetSourceEvent> {
        let mut events = Vec::new();
        for (path, (name, known)) in &mut self.assets {
            let now = version(loader, name);
            match (std::mem::replace(known, now), now) {
                (before, now) if before == now => {}
                (None, _) => events.push(AssetSourceEvent::AddedAsset(path.clone())),
                (_, None) => events.push(AssetSourceEvent::RemovedAsset(path.clone())),
                _ => events.push(AssetSourceEvent::ModifiedAsset(path.clone())),
            }
        }
        for (path, (name, known)) in &mut self.folders {
            let now = children(loader, name);
            // Bevy loads the whole folder again for any one entry, so one event is enough.
            events.extend(match (now.difference(known).next(), known.difference(&now).next()) {
                (Some(added), _) => Some(AssetSourceEvent::AddedAsset(path.join(added))),
                (_, removed) => removed.map(|removed| AssetSourceEvent::RemovedAsset(path.join(removed))),
            });
            *known = now;
        }
        events
    }
}

/// Dropping it ends the thread.
struct Watcher {
    _stop: mpsc::Sender<()>,
}

impl AssetWatcher for Watcher {}

pub(crate) fn start(
    loader: Loader,
    served: Arc<Served>,
    interval: Duration,
    events: Sender<AssetSourceEvent>,
) -> Option<Box<dyn AssetWatcher>> {
    served.0.get_or_init(Mutex::default);
    let (stop, stopped) = mpsc::channel();
    let watch = move || {
        let (mut known, mut last_failure) = (Known::default(), None);
        while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
            let failure = loader.reload().err().map(|error| error.to_string());
            if let Some(message) = failure.as_ref().filter(|_| failure != last_failure) {
                tracing::warn!("Baler keeps the build that it has, as the new one cannot be read: {message}");
            }
            last_failure = failure;
            served.take().into_iter().for_each(|sighting| known.add(sighting));
            // The channel is unbounded, and closes only as the asset server ends.
            known.changes(&loader).into_iter().for_each(|event| _ = events.try_send(event));
        }
    };
    let spawned = std::thread::Builder::new().name("baler-watcher".into()).spawn(watch);
    spawned.inspect_err(|error| tracing::warn!("Baler cannot watch for changes: {error}")).ok()?;
    Some(Box::new(Watcher { _stop: stop }))
}
