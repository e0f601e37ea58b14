//! Baler's loader behind a C ABI. `include/baler.h` is made from this crate, and starts with the rules for callers.
//!
//! Each function checks its pointers for null in `boundary`, looks up its handles in `table`, and runs inside
//! `boundary::call`, which turns errors and panics into a status.
//!
//! The header is the interface. The Rust items are exported only for this crate's tests.

#![allow(unsafe_code, reason = "this crate is the C boundary")]
#![allow(clippy::missing_safety_doc, reason = "all functions share one contract, at the top of the header")]

mod assets;
mod authorize;
mod boundary;
mod loaders;
mod mounts;
mod names;
mod options;
mod release_info;
mod requests;
mod status;
mod streams;
mod table;
mod trials;
mod updates;

pub use assets::*;
pub use authorize::*;
pub use loaders::*;
pub use mounts::*;
pub use names::*;
pub use release_info::*;
pub use requests::*;
pub use status::{BalerStatus, baler_last_error};
pub use streams::*;
pub use table::baler_live_handles;
pub use trials::*;
pub use updates::*;
