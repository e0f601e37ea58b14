//! Keeps a folder up to date from a site that `baler publish` wrote.
//!
//! Its goals, in order: never strand a player, trust nothing before its signature or hash is checked, and download
//! only what changed. Calls block, so a game makes them on a thread of its own.
//!
//! ```no_run
//! use baler_loader::update::{Check, Monitor, Selection, Updater};
//! use baler_loader::{Build, Loader};
//!
//! let key = std::fs::read_to_string("game.key.pub")?.parse()?;
//! let updater = Updater::builder("https://cdn.example.com/game", "content", key)
//!     .shipped(Build::open("assets")?)
//!     .game_version(3)
//!     .build()?;
//!
//! // Offline: the last good release, or else the build that shipped.
//! let loader = Loader::new(updater.open()?);
//!
//! let monitor = Monitor::new();
//! if let Check::Available(update) = updater.check(&Selection::everything(), &monitor)? {
//!     println!("{} bytes to download", update.size());
//!     let release = update.download(&monitor)?;
//!     // The game keeps its release until it chooses to switch.
//!     loader.switch(loader.mounts()[0].0, release)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assemble;
mod check;
mod demand;
mod download;
mod error;
mod hosts;
mod install;
mod monitor;
mod offer;
mod patching;
mod plan;
mod selection;
mod transfer;
mod updater;

pub use baler_manifest::site::{KeyError, PublicKey, ReleaseInfo};
pub use check::Check;
pub use download::Update;
pub use error::{Error, ErrorKind};
pub use monitor::{Monitor, Progress};
pub use selection::Selection;
pub use updater::{Updater, UpdaterBuilder};

type Result<T, E = Error> = std::result::Result<T, E>;
