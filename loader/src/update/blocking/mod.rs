//! Drives the updater's core with blocking calls: over HTTP or a game's own transport, into a folder, on threads.

mod authorized;
mod background;
mod builder;
mod folder;
mod job;
mod layout;
mod native;
mod opening;
mod outcome;
mod plain_files;
mod playing;
mod rate_limit;
mod source;
mod sweep;
mod transport;
mod updater;

pub use authorized::Credentials;
pub use builder::UpdaterBuilder;
pub use job::Job;
pub use layout::{Layout, StagedBundle};
pub use outcome::{Check, Update};
pub use plain_files::InstalledGame;
pub use transport::Transport;
pub use updater::Updater;
