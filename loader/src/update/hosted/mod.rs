//! The updater for a host that has the files and the network, and cannot block. `bindings/web` is such a host.
//!
//! An update installs only a release's manifest, and renews what had been fetched. All else is fetched on demand.
//! Dropping a future cancels it.
//!
//! **Internal:** games should not use this module. It may change in any release.

mod host;
mod mounts;
mod plain;
mod platform;
mod updater;

pub use super::core::GameNames;
pub use host::{Host, Reply};
pub use mounts::{Mounts, Plan, PlannedAsset};
pub use plain::PlainBuild;
pub use updater::{Goal, HostedRelease, HostedSettings, HostedUpdater, Outcome};
