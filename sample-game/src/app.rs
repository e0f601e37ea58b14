//! Puts Baler's managers together, and runs them one frame at a time.

use std::time::Duration;

use baler_kit::audio::AudioBackend;
use baler_kit::runner::{Flow, Priority};
use baler_kit::runtime::Runtime;
use baler_kit::saves::Storage;
use baler_kit::views::{InputOutcome, MenuInput};
use baler_loader::Loader;
use baler_loader::level::LevelManager;
use baler_loader::update::Updater;

use crate::actor::Stats;
use crate::dungeon::{Dungeon, LEVELS, State};
use crate::map::Map;
use crate::text::{LANGUAGES, Text};
use crate::{Action, Cx, Ink, Result, Screen, changes, draw, from_json, menus, play, progress};

/// How much game time one [`App::tick`] takes.
pub const FRAME: Duration = Duration::from_millis(50);

/// What the player can press.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Key {
    Up,
    Down,
    Left,
    Right,
    Shoot,
    Confirm,
    Pause,
    Bundles,
}

/// The running game.
pub struct App {
    runtime: Runtime<Dungeon>,
}

impl App {
    /// Starts at the main menu. With a loader that has no threads, even loading takes the same frames in each run.
    pub fn new(
        loader: &Loader,
        saves: impl Storage + 'static,
        audio: impl AudioBackend + 'static,
        seed: u64,
    ) -> Result<Self> {
        loader.register(&["tmx"], |asset| Map::parse(asset.bytes()));
        loader.register::<Text>(&[], |asset| from_json(asset.bytes()));
        loader.register::<Stats>(&[], |asset| from_json(asset.bytes()));
        loader.set_variants([LANGUAGES[0]]);

        let mut runtime = Runtime::new(loader, Dungeon::new(loader, seed)?, State::machine())
            .with_levels(LevelManager::open(loader, LEVELS)?)
            .with_saves(progress::open(saves)?)
            .with_audio(audio)
            .with_pools(|game| (&mut game.actors, &mut game.spawner))
            .with_effects(|game| (&mut game.effects, &mut game.hero));

        let cx = &mut runtime.cx;
        every_frame(cx, "changes", changes::follow)?;
        every_frame(cx, "play", play::frame)?;
        menus::listen(cx);
        progress::listen(cx);
        // A damaged save is worth a message, but must not keep the game from starting.
        cx.attempt(progress::restore_language);
        cx.attempt(progress::restore_achievement);
        cx.state.request(State::Menu)?;
        Ok(Self { runtime })
    }

    /// Adds "Check for updates" to the main menu. The game then follows releases in place of hot reloads.
    #[must_use]
    pub fn with_updater(mut self, updater: Updater) -> Self {
        self.runtime.cx.game.updater = Some(updater);
        self
    }

    /// Runs one frame. Whatever fails in it is shown on the screen, and the game goes on.
    pub fn tick(&mut self, key: Option<Key>) {
        self.runtime.cx.game.key = key.filter(|&key| !self.menu_takes(key));
        for error in self.runtime.update(self.runtime.cx.frame.now + FRAME, FRAME) {
            self.runtime.cx.game.tell(Ink::Error, error.to_string());
        }
        self.runtime.cx.game.age_notice();
    }

    /// What there is to see.
    pub fn screen(&self) -> Screen {
        draw::all(&self.runtime.cx)
    }

    /// Whether the player has chosen to quit.
    pub fn is_over(&self) -> bool {
        self.runtime.cx.state.current() == State::Quit
    }

    /// Writes the saves and releases every asset.
    pub fn shutdown(self) -> Result {
        let join = |errors: Vec<_>| errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
        Ok(self.runtime.shutdown().map_err(join)?)
    }

    fn menu_takes(&mut self, key: Key) -> bool {
        let input = match key {
            Key::Up => MenuInput::Previous,
            Key::Down => MenuInput::Next,
            Key::Confirm => MenuInput::Confirm,
            _ => return false,
        };
        self.runtime.input(&input) != Ok(InputOutcome::PassedThrough)
    }
}

fn every_frame(cx: &Cx, name: &str, code: Action) -> Result {
    let task = cx.tasks.add_fn(name, Priority::One, move |cx, _, _| {
        cx.attempt(code);
        Flow::Continue
    })?;
    task.detach();
    Ok(())
}
