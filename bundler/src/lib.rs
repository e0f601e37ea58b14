//! Builds a game's assets into bundles, for any engine.
//!
//! A [`Builder`] finds what refers to what in a project, stores each shared asset once, and writes bundles and a
//! manifest that `baler-loader` reads. In a `build.rs`, with `default-features = false`:
//!
//! ```no_run
//! let out = std::path::Path::new(&std::env::var("OUT_DIR")?).join("assets");
//! let report = baler::Builder::new("assets").build(out)?;
//! for warning in &report.warnings {
//!     println!("cargo::warning={warning}");
//! }
//! println!("cargo::rerun-if-changed=assets");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "some code serves only commands"))]

mod builder;
mod cache;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
#[cfg(feature = "cli")]
mod export;
mod extract;
mod graph;
#[cfg(feature = "cli")]
mod inspect;
mod notes;
mod pack;
mod pipeline;
mod plan;
mod project;
#[cfg(feature = "publish")]
pub mod publish;
mod reach;
#[allow(dead_code, reason = "the shared cache and publishing each use a part")]
mod remote;
mod report;
pub mod scan;
mod settings;
mod stamp;
mod warning;

pub use baler_manifest::Manifest;
pub use builder::Builder;
pub use error::Error;
pub use remote::{RemoteError, RemoteErrorKind};
pub use report::{Progress, Report};
pub use settings::{Profile, Strategy};
pub use warning::{Warning, WarningKind};
