//! The game's own data, and what happens as its states and levels change.

use std::time::Duration;

use baler_kit::effects::{BundledCatalogue, Effects, Host};
use baler_kit::runtime::Game;
use baler_kit::saves::Progress;
use baler_kit::state::GameState;
use baler_kit::views::Declaration;
use baler_loader::level::CurrentLevel;
use baler_loader::pool::{PoolManager, PoolSettings, PrefabSettings};
use baler_loader::update::Updater;
use baler_loader::{Decoded, Loader};
use serde::{Deserialize, Serialize};

use crate::actor::{Actor, BOLT, ENEMIES, GOBLIN, SHOTS, Spawner};
use crate::map::{Map, Pickup, Tile};
use crate::text::{TEXT, Text};
use crate::updates::Download;
use crate::{Cx, FRAME, Ink, Key, Result, menus, progress};

pub const LEVELS: &str = "levels.json";
pub const MAX_HEALTH: u32 = 10;
const MAX_SHOTS: usize = 3;
const MUSIC_FADE: Duration = Duration::from_secs(1);

pub struct Dungeon {
    pub hero: Hero,
    /// The level that is being played.
    pub room: Option<Room>,
    pub actors: PoolManager<Actor>,
    pub effects: Effects<Hero>,
    pub sheets: BundledCatalogue,
    pub spawner: Spawner,
    pub text: Decoded<Text>,
    /// This frame's key, unless a menu took it.
    pub key: Option<Key>,
    /// Dropping it closes the menu.
    pub menu: Option<Declaration>,
    pub notice: Option<Notice>,
    pub slayer: Option<Progress>,
    pub shows_bundles: bool,
    pub updater: Option<Updater>,
    pub download: Option<Download>,
    /// Whether assets have changed since the level was last compared with them.
    pub level_may_be_stale: bool,
}

/// What the hero takes from level to level, and into a save.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Hero {
    pub health: u32,
    pub kills: u32,
}

pub struct Room {
    pub map: Decoded<Map>,
    pub hero_at: Tile,
    pub facing: Tile,
    pub pickups: Vec<Pickup>,
    /// Tiles a second.
    pub enemy_speed: f64,
}

pub struct Notice {
    pub ink: Ink,
    pub text: String,
    time_left: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum State {
    Starting,
    Menu,
    Playing,
    Paused,
    Won,
    Lost,
    Quit,
}

impl State {
    pub fn machine() -> GameState<Self> {
        GameState::new(Self::Starting)
            .allow(Self::Starting, [Self::Menu])
            .allow(Self::Menu, [Self::Playing, Self::Quit])
            .allow(Self::Playing, [Self::Paused, Self::Won, Self::Lost])
            .allow(Self::Paused, [Self::Playing, Self::Menu])
            .allow(Self::Won, [Self::Menu])
            .allow(Self::Lost, [Self::Menu])
            .paused_in(Self::Paused)
    }
}

impl Hero {
    pub const NEW: Self = Self { health: MAX_HEALTH, kills: 0 };
}

/// Only the hero has effects, so their owner needs no id.
impl Host for Hero {
    type Owner = ();
}

impl Dungeon {
    pub fn new(loader: &Loader, seed: u64) -> Result<Self> {
        // `Heal` does something, so it has code. The other kinds are only sums, which `play` asks for.
        let mut effects = Effects::<Hero>::new(seed);
        effects.set_strict(true).on_trigger("Heal", |hero, hook| {
            hero.health = (f64::from(hero.health) + hook.value()).min(MAX_HEALTH.into()) as u32;
        });
        Ok(Self {
            hero: Hero::NEW,
            room: None,
            actors: PoolManager::new(loader),
            sheets: BundledCatalogue::load(loader, ["data/effects.csv", "data/kinds.csv"], &mut effects)?,
            effects,
            spawner: Spawner::new(seed),
            text: loader.load_as(TEXT)?,
            key: None,
            menu: None,
            notice: None,
            slayer: None,
            shows_bundles: false,
            updater: None,
            download: None,
            level_may_be_stale: false,
        })
    }

    /// Shows a message for a while, in place of the last.
    pub fn tell(&mut self, ink: Ink, text: String) {
        let time_left = Duration::from_secs(if ink == Ink::Error { 30 } else { 5 });
        self.notice = Some(Notice { ink, text, time_left });
    }

    pub fn age_notice(&mut self) {
        self.notice =
            self.notice.take().and_then(|it| Some(Notice { time_left: it.time_left.checked_sub(FRAME)?, ..it }));
    }
}

impl Game for Dungeon {
    type State = State;

    fn enter_state(cx: &mut Cx, state: State) -> Result {
        if state == State::Menu {
            cx.levels.unload();
        }
        if state == State::Won {
            cx.attempt(progress::forget_run);
        }
        menus::show_for(cx, state)
    }

    fn enter_level(cx: &mut Cx, level: &mut CurrentLevel) -> Result {
        let game = &mut cx.game;
        // The level manager has loaded the scene, so this only decodes it.
        let map = cx.loader.load_as::<Map>(level.scene().path())?;

        // The level's scope holds the pools, so they go when it does.
        let few = PoolSettings::new().prefabs(PrefabSettings::new().max_active(MAX_SHOTS));
        level.scope().hold(game.actors.add_scoped_pool(SHOTS, few)?);
        level.scope().hold(game.actors.add_scoped_pool(ENEMIES, PoolSettings::new())?);
        game.actors.warm_up(SHOTS, BOLT, MAX_SHOTS)?;
        for &at in &map.enemies {
            game.actors.spawn(&mut game.spawner, ENEMIES, GOBLIN, (at, Tile::RIGHT))?;
        }

        // After a hot reload the hero stays put, unless that place is a wall now.
        let hero_at = Tile::deserialize(level.arg("hero_at")).ok().filter(|&at| map.is_floor(at)).unwrap_or(map.start);
        let enemy_speed = level.arg("enemy_speed").as_f64().unwrap_or(2.0);
        game.room = Some(Room { hero_at, facing: Tile::RIGHT, pickups: map.pickups.clone(), enemy_speed, map });

        if let Some(music) = level.assets().iter().find(|asset| asset.path().starts_with("music/")) {
            cx.audio.play_music(music.path(), MUSIC_FADE)?;
        }
        if matches!(cx.state.current(), State::Playing | State::Paused) {
            progress::save_run(cx, level.name())?;
        }
        Ok(())
    }

    fn exit_level(cx: &mut Cx, _: &mut CurrentLevel) -> Result {
        cx.game.room = None;
        if cx.state.current() == State::Menu {
            cx.audio.stop_music(MUSIC_FADE);
        }
        cx.game.effects.clear(&mut cx.game.hero, ())?;
        Ok(())
    }
}
