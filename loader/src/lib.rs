//! Loads assets from a Baler build, in any engine and under any async runtime, or none.
//!
//! Its goals, in order: never give wrong bytes, never leak or wait for ever, never stall a frame, and read at the speed
//! of the disk.
//!
//! ```no_run
//! let loader = baler_loader::Loader::open("out")?;
//! let level = loader.load("levels/one.tmx")?;
//! println!("{} bytes, with {} direct dependencies", level.bytes().len(), level.dependencies().len());
//! # Ok::<(), baler_loader::Error>(())
//! ```
//!
//! - A [`Loader`] gives [`AssetHandle`]s, at once or through a [`Request`]. An asset, all that it needs and their
//!   bundles stay resident while a handle lives.
//! - A [`Build`] is one opened build. Tools read its bundles directly; a game mounts it, perhaps over another.
//!   [`Build::open_loose`] makes one of a plain folder.
//! - A [`Source`] says where a build's files come from.
//! - [`pool`] reuses game objects, and [`level`] switches between levels.

mod api;
mod build;
mod error;
pub mod internal;
pub mod level;
mod not_ready;
pub mod pool;
mod runtime;
mod source;
#[cfg(feature = "testing")]
pub mod testing;
pub mod trace;
#[cfg(feature = "update-core")]
pub mod update;

pub use api::{
    AssetGroup, AssetHandle, AssetSnapshot, BundleSnapshot, Decoded, Holder, Loader, LoaderBuilder, Request, Residency,
    Snapshot,
};
pub use baler_common::{CascadeLimit, Handle, Scope};
pub use baler_manifest as manifest;
pub use baler_manifest::ContentKey;
pub use build::{Build, BundleReader, Stream};
pub use bytes::Bytes;
pub use error::{BoxError, Error, ErrorKind};
pub use not_ready::{NeededRange, NotReady};
pub use runtime::{AssetInfo, Changes, Decoding, Event, MountId, Progress, Status, TimedEvent};
pub use source::{FolderSource, SingleFileSource, Source, SourceFile};
