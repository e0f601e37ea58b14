//! Phase 5: writes a plan's bundles to the staging folder, and makes its manifest.
//!
//! Nothing here changes what the output's pointer reaches.

mod manifest;
mod packed;
mod packer;
mod reuse;
mod schedule;
mod write;

pub(super) use packed::{Packed, State, staged_path};
pub(super) use packer::Packer;
