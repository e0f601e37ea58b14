//! Enemies and shots, which come from pools.

use std::collections::HashMap;

use baler_loader::AssetHandle;
use baler_loader::pool::{Commands, Prefab};
use fastrand::Rng;
use serde::Deserialize;

use crate::map::Tile;
use crate::{Result, from_json};

// The pools, and the assets that they spawn from.
pub const ENEMIES: &str = "enemies";
pub const SHOTS: &str = "shots";
pub const GOBLIN: &str = "actors/goblin.json";
pub const BOLT: &str = "actors/bolt.json";

/// The content of an actor's asset.
#[derive(Clone, Copy, Deserialize)]
pub struct Stats {
    pub glyph: char,
    pub health: f64,
    pub damage: f64,
}

pub struct Actor {
    pub stats: Stats,
    pub health: f64,
    pub at: Tile,
    pub heading: Tile,
    /// An enemy takes a turn each time this reaches 1.
    pub energy: f64,
}

/// What actors are made and moved with.
pub struct Spawner {
    pub dice: Rng,
    /// By path. A pool follows each hot reload, so these stand in while an edited file has a fault.
    last_good: HashMap<String, Stats>,
}

impl Spawner {
    pub fn new(seed: u64) -> Self {
        Self { dice: Rng::with_seed(seed), last_good: HashMap::new() }
    }
}

impl Prefab for Actor {
    type Context = Spawner;
    /// Where it is, and where it is heading.
    type Args = (Tile, Tile);

    fn create(spawner: &mut Spawner, asset: &AssetHandle) -> Result<Self> {
        let stats =
            from_json(asset.bytes()).or_else(|fault| spawner.last_good.get(asset.path()).copied().ok_or(fault))?;
        spawner.last_good.insert(asset.path().to_owned(), stats);
        Ok(Self { stats, health: 0.0, at: Tile::default(), heading: Tile::default(), energy: 0.0 })
    }

    fn on_spawn(&mut self, spawner: &mut Spawner, (at, heading): (Tile, Tile), _: &mut Commands<Self>) {
        // Random energy keeps enemies from marching in step.
        (self.health, self.at, self.heading, self.energy) = (self.stats.health, at, heading, spawner.dice.f64());
    }
}
