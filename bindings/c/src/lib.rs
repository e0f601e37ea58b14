//! Baler's loader behind a C ABI. `include/baler.h` is made from this crate, and starts with the rules for callers.
//!
//! Each function checks its pointers for null in `boundary`, looks up its handles in `table`, and runs inside
//! `boundary::call`, which turns errors and panics into a status.
//!
//! The header is the interface. The Rust items are exported only for this crate's tests.

#![allow(unsafe_code, reason = "this crate is the C boundary")]
#![allow(clippy::missing_safety_doc, reason = "all functions share one contract, at the top of the header")]
#![cfg_attr(
    target_os = "android",
    allow(clippy::missing_const_for_thread_local, reason = "it misreads the macro there")
)]

mod assets;
mod authorize;
mod boundary;
mod game_data;
mod levels;
mod loaders;
mod log;
mod mounts;
mod names;
mod options;
mod pools;
mod prefabs;
mod reentry;
mod release_info;
mod requests;
mod sources;
mod spawning;
mod status;
mod streams;
mod switches;
mod table;
mod transport;
mod trials;
mod updates;

pub use assets::*;
pub use authorize::*;
pub use levels::*;
pub use loaders::*;
pub use log::*;
pub use mounts::*;
pub use names::*;
pub use pools::*;
pub use prefabs::*;
pub use release_info::*;
pub use requests::*;
pub use sources::*;
pub use spawning::*;
pub use status::{BalerStatus, baler_last_error};
pub use streams::*;
pub use switches::*;
pub use table::baler_live_handles;
pub use transport::*;
pub use trials::*;
pub use updates::*;
