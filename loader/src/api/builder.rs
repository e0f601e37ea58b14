//! A loader's settings.

use std::path::Path;
use std::sync::Arc;

use baler_manifest::ContentKey;

use crate::runtime::{BundleOrder, EventStream, Preferences, State, Tracer, View};
use crate::{Build, Error, Loader};

/// Settings for a [`Loader`], from [`Loader::builder`].
#[derive(Debug, Clone)]
#[must_use]
pub struct LoaderBuilder {
    threads: Option<usize>,
    verify: bool,
    decode_all: bool,
    memory_budget: u64,
    max_asset_size: u64,
    variants: Preferences,
    record_events: bool,
    event_capacity: usize,
    keys: Vec<ContentKey>,
}

impl Default for LoaderBuilder {
    fn default() -> Self {
        Self {
            threads: None,
            verify: true,
            decode_all: false,
            memory_budget: 0,
            max_asset_size: 2 << 30,
            variants: Preferences::default(),
            record_events: false,
            event_capacity: 1 << 18,
            keys: Vec::new(),
        }
    }
}

impl LoaderBuilder {
    /// How many workers serve background requests: 2 to 4 by default, by the machine's cores. They start when first
    /// needed. With 0 no thread is ever started, and [`Loader::update`] does the work.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Whether content is checked against its hash as it is read. It is by default.
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Makes every load and request run the registered decoder of each asset that it needs, with that work in its
    /// progress. Levels, labels and pools are then ready only when they can be drawn. Off by default.
    pub fn decode_all(self, decode_all: bool) -> Self {
        Self { decode_all, ..self }
    }

    /// Keeps released assets while all resident assets together fit in `bytes`, and then frees the least recently
    /// used. Held assets are never freed or refused for it. With 0, the default, an asset goes with its last handle.
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: bytes, ..self }
    }

    /// The largest asset to load whole, 2 GiB by default. Streams have no limit.
    pub fn max_asset_size(self, bytes: u64) -> Self {
        Self { max_asset_size: bytes, ..self }
    }

    /// As [`Loader::set_variants`].
    pub fn variants(self, preferences: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { variants: Preferences::new(preferences), ..self }
    }

    /// Whether to keep events until [`Loader::take_events`] or [`Loader::take_timeline`] collects them. Off by default.
    pub fn record_events(self, record_events: bool) -> Self {
        Self { record_events, ..self }
    }

    /// The most events to keep, 262,144 by default. Past it the oldest go, and [`Event::Lost`](crate::Event::Lost) says
    /// how many.
    pub fn event_capacity(self, events: usize) -> Self {
        Self { event_capacity: events, ..self }
    }

    /// Adds a key for [`open`](Self::open), whose build may be encrypted with it.
    pub fn content_key(mut self, key: ContentKey) -> Self {
        self.keys.push(key);
        self
    }

    /// Makes a loader on an output folder or a single-file build.
    pub fn open(self, path: impl AsRef<Path>) -> Result<Loader, Error> {
        Build::open_with_keys(path, &self.keys).map(|build| self.with_build(build))
    }

    /// Makes a loader on a build that is already open.
    pub fn with_build(self, build: Build) -> Loader {
        let mut view = View::default();
        view.preferences = self.variants;
        view.mount(build, 0);
        let mut state = State::default();
        state.view = Arc::new(view);
        state.threads = self.threads;
        state.max_asset_size = self.max_asset_size;
        state.requests.verify = self.verify;
        state.requests.decodes_all = self.decode_all;
        state.graph.budget = self.memory_budget;
        if self.record_events {
            state.graph.events = EventStream::recording(self.event_capacity);
            state.graph.bundles.reports = Some(BundleOrder::default());
        }
        state.graph.events.tracer = Tracer::from_environment(&state.view);
        Loader::start(state)
    }
}
