//! Keeps a folder up to date from a site that `baler publish` wrote.
//!
//! Its goals, in order: never strand a player, trust nothing before its signature or hash is checked, and download
//! only what changed. Calls block, so a game makes them on a thread of its own, or starts a [`Job`] and polls it.
//!
//! ```no_run
//! use baler_loader::update::{Check, Monitor, Selection, Updater};
//! use baler_loader::{Build, Loader, MountId};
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
//!     // The game keeps its release until it chooses to switch. Any mods stay mounted over it.
//!     loader.switch(MountId::BASE, release)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "update")]
mod blocking;
mod core;
mod error;
#[cfg(feature = "update-hosted")]
pub mod hosted;
mod http;
mod monitor;
mod selection;

pub use self::core::Abandoned;
pub use baler_manifest::site::{AbandonReason, KeyError, PublicKey, ReleaseInfo, Share};
#[cfg(feature = "update")]
pub use blocking::{
    Check, Credentials, InstalledGame, Job, Layout, StagedBundle, Transport, Update, Updater, UpdaterBuilder,
};
pub use error::{Error, ErrorKind, Reason};
pub use http::{Request, Response};
pub use monitor::{Monitor, Progress};
pub use selection::Selection;

type Result<T, E = Error> = std::result::Result<T, E>;
