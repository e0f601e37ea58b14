//! Putting a runtime together, and taking it down.

use std::collections::VecDeque;
use std::fmt;
use std::mem;

use baler_loader::Loader;
use baler_loader::level::LevelManager;
use baler_loader::pool::{PoolManager, Prefab};

use super::{Context, Game, RuntimeError};
use crate::audio::{Audio, AudioBackend, SilentBackend};
use crate::controllers::{Router, Transport};
#[cfg(feature = "effects")]
use crate::effects::{Effects, Host};
use crate::events::EventBus;
use crate::runner::Runner;
use crate::services::{CommandFailed, ServiceError, Services, ServicesBuilder};
use crate::state::GameState;
use crate::views::ViewManager;
use crate::{BoxError, Frame};

/// Owns the managers and updates them in order. Its fields can be borrowed apart, as in
/// `runtime.events.emit(&mut runtime.cx, event)`. Dropping it releases everything and runs no hook.
pub struct Runtime<G: Game> {
    /// The game, and the managers that callbacks can reach.
    pub cx: Context<G>,
    /// The bus.
    pub events: EventBus<Context<G>>,
    /// The runner.
    pub runner: Runner<Context<G>>,
    /// The views.
    pub views: ViewManager<Context<G>>,
    /// The router, whose sends fail unless the runtime was given a transport.
    pub router: Router<Context<G>>,
    /// The services, once they are started.
    pub services: Option<Services>,
    /// How many steps a loader without threads may take in each update; 16 to begin with.
    pub loader_steps: usize,
    pub(super) inbox: VecDeque<(u32, Vec<u8>)>,
    pub(super) effects: Vec<Part<G>>,
    pub(super) pools: Vec<Part<G>>,
}

/// Runs a manager that lives in the game's own struct, because its type is the game's.
pub(super) type Part<G> = Box<dyn Fn(&mut Context<G>, Step)>;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Update,
    Shutdown,
}

struct NoTransport;

impl Transport for NoTransport {
    fn send(&mut self, _: u32, _: Vec<u8>) -> Result<(), BoxError> {
        Err("the runtime has no transport".into())
    }
}

impl<G: Game> Runtime<G> {
    /// A runtime with a bus, a runner, views, a router and silent audio.
    pub fn new(loader: &Loader, game: G, state: GameState<G::State>) -> Self {
        let (events, runner, views) = (EventBus::new(), Runner::new(), ViewManager::new(loader));
        let cx = Context {
            game,
            frame: Frame::default(),
            loader: loader.clone(),
            events: events.handle(),
            tasks: runner.handle(),
            views: views.handle(),
            state,
            audio: Audio::new(loader, SilentBackend::default()),
            levels: LevelManager::empty(loader),
            #[cfg(feature = "saves")]
            saves: crate::saves::Saves::without_storage(),
            errors: Vec::new(),
        };
        let (router, (inbox, effects, pools)) = (Router::new(NoTransport), Default::default());
        Self { cx, events, runner, views, router, services: None, loader_steps: 16, inbox, effects, pools }
    }

    /// Replaces the audio manager with one that plays through `backend`.
    #[must_use]
    pub fn with_audio(mut self, backend: impl AudioBackend + 'static) -> Self {
        self.cx.audio = Audio::new(&self.cx.loader, backend);
        self
    }

    /// Replaces the router with one that sends through `transport`.
    #[must_use]
    pub fn with_transport(mut self, transport: impl Transport + 'static) -> Self {
        self.router = Router::new(transport);
        self
    }

    /// Adds levels, whose [`LevelEvent`](baler_loader::level::LevelEvent)s are sent on the bus.
    #[must_use]
    pub fn with_levels(mut self, levels: LevelManager) -> Self {
        self.cx.levels = levels;
        self
    }

    /// Adds saves, which [`shutdown`](Self::shutdown) flushes.
    #[cfg(feature = "saves")]
    #[must_use]
    pub fn with_saves(mut self, saves: crate::saves::Saves) -> Self {
        self.cx.saves = saves;
        self
    }

    /// Keeps up a pool manager in the game's struct. `find` gives it and its context.
    #[must_use]
    pub fn with_pools<P: Prefab + 'static>(
        mut self,
        find: impl Fn(&mut G) -> (&mut PoolManager<P>, &mut P::Context) + 'static,
    ) -> Self {
        self.pools.push(Box::new(move |cx, step| {
            let (pools, context) = find(&mut cx.game);
            match step {
                Step::Update => cx.errors.extend(pools.update(context, cx.frame.now).into_iter().map(Into::into)),
                Step::Shutdown => pools.shutdown(context),
            }
        }));
        self
    }

    /// Ticks the default ticker of effects in the game's struct, in seconds. `find` gives them and
    /// their host.
    #[cfg(feature = "effects")]
    #[must_use]
    pub fn with_effects<H: Host + 'static>(
        mut self,
        find: impl Fn(&mut G) -> (&mut Effects<H>, &mut H) + 'static,
    ) -> Self {
        self.effects.push(Box::new(move |cx, step| {
            let (effects, host) = find(&mut cx.game);
            let outcome = match step {
                Step::Update if cx.state.is_paused() => effects.update(host, std::time::Duration::ZERO),
                Step::Update => effects.update(host, cx.frame.dt),
                Step::Shutdown => effects.shutdown(host),
            };
            cx.report(outcome.err());
        }));
        self
    }

    /// Builds and starts services, then stops any earlier ones. Updates report their failed commands.
    pub fn start_services(&mut self, services: ServicesBuilder) -> Result<(), ServiceError> {
        let mut services = services.build()?;
        let listen = self.events.listen().label("reports failed commands");
        services.hold(listen.subscribe(|cx, failed: &CommandFailed, _| cx.report([failed.clone()])));
        self.services.replace(services).into_iter().for_each(Services::shutdown);
        Ok(())
    }

    /// Keeps an incoming message for the next update.
    pub fn receive(&mut self, id: u32, bytes: impl Into<Vec<u8>>) {
        self.inbox.push_back((id, bytes.into()));
    }

    /// Closes the views, exits the level, ends effects, pools, sounds and services, and flushes the
    /// saves, in that order and whatever fails. Nothing that the runtime held stays resident.
    pub fn shutdown(mut self) -> Result<(), Vec<RuntimeError>> {
        self.settle();
        let closed = self.views.close_for_good(&mut self.cx);
        self.cx.report(closed.err());
        self.settle();
        LevelManager::shutdown_in(&mut self.cx);
        self.settle();
        for part in self.effects.iter().chain(&self.pools) {
            part(&mut self.cx, Step::Shutdown);
        }
        self.settle();
        self.cx.audio.stop_all();
        self.services.take().into_iter().for_each(Services::shutdown);
        self.settle();
        #[cfg(feature = "saves")]
        if let Err(error) = self.cx.saves.flush() {
            self.cx.report([error]);
        }
        let errors = mem::take(&mut self.cx.errors);
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}

impl<G: Game> fmt::Debug for Runtime<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("cx", &self.cx).finish_non_exhaustive()
    }
}
