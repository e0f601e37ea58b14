//! Buffs, debuffs and triggered abilities as data.
//!
//! Designers describe [`EffectDef`]s in sheets, which are read into a [`Catalogue`]. [`Effects`]
//! attaches them to the game's owners, runs their timers and sums their values. The game implements
//! [`Host`], and a [`Kind`] for each type of effect that does more than add to a sum.
//! `docs/kit/effects.md` is the guide.
//!
//! ```
//! use baler_kit::effects::{DEFAULT_TICKER, Effects, Host};
//!
//! struct Game;
//!
//! impl Host for Game {
//!     type Owner = u32;
//! }
//!
//! let (mut effects, hero) = (Effects::new(42), 1);
//! effects.load([("effects.csv", "id,type,value,maintainTime\nrage,Atk,50,10")])?;
//! effects.add(&mut Game, hero, "rage")?;
//! assert_eq!(effects.sum(hero, "Atk"), 50.0);
//! effects.tick(&mut Game, DEFAULT_TICKER, 10.0)?;
//! assert_eq!(effects.sum(hero, "Atk"), 0.0);
//! # Ok::<(), baler_kit::effects::EffectError>(())
//! ```

mod area;
#[cfg(feature = "assets")]
mod assets;
mod context;
mod data;
mod describe;
mod error;
mod model;
mod system;
mod trace;

pub use area::Area;
#[cfg(feature = "assets")]
pub use assets::{BundledCatalogue, CatalogueError, PooledViews};
pub use context::Context;
pub use data::{CatalogueBuilder, Table};
pub use describe::{Describer, TemplateError};
pub use error::{EffectError, Refusal};
pub use model::{
    Catalogue, Comparison, DEFAULT_TICKER, Definitions, EffectDef, EffectHandle, Fault, FaultKind, Faults, KindDef,
    Logic, Parameters, Requirement, Retrigger, ViewEntry,
};
pub use system::{Effect, EffectViews, Effects, Hook, Host, Kind, NewEffect, OwnerId, State, Sums};
pub use trace::{Gate, Step, TraceEntry, TraceEvent};
